// Moves, extensions, exchanges and the stack.
#include "targets/x86/families/integers.h"
#include "targets/x86/families/stack.h"

namespace pipescope::x86 {
namespace {

template <class T>
T reverse_bytes(T value) {
  return __builtin_bswap64(value) >> (64 - kBits<T>);
}

template <class T>
void xchg(Integers<T> x) {
  const T first = x[0];
  x.set(0, x[1]);
  x.set(1, first);
}

template <class T>
void cmpxchg(Integers<T> x) {
  x.flags.subtract(x.get(rax), x[0]);
  x.flags.zero ? x.set(0, x[1]) : x.put(rax, x[0]);
}

template <class T>
void cmpxchg_pair(Prepared& op) {
  const Integers<T> x(op);
  const auto found = read_as<std::array<T, 2>>(op.operands[0]);
  x.flags.zero = found == std::array{x.get(rax), x.get(rdx)};
  if (x.flags.zero) return write_as(op.operands[0], std::array{x.get(rbx), x.get(rcx)});
  x.put(rax, found[0]);
  x.put(rdx, found[1]);
}

template <class From, class To>
void extend_accumulator(Prepared& op) {
  Integers<To>(op).put(rax, as_signed(From(op.cpu.general[rax])));
}

template <class T>
void extend_into_rdx(Prepared& op) {
  const Integers<T> x(op);
  x.put(rdx, top_bit(x.get(rax)) ? -1 : 0);
}

// A destination in memory is addressed with rsp as the pop leaves it.
template <class T>
void pop_into(Integers<T> x) {
  const T value = pop<T>(x.op);
  x.op.stores ? write_as(x.op.store_to(x.op.effective_address(), sizeof value), value) : x.set(0, value);
}

void enter(Prepared& op) {
  auto& general = op.cpu.general;
  push_word(op, general[rbp]);
  general[rbp] = general[rsp];
  general[rsp] -= uint16_t(op.instruction.operands[0].value);
}

void leave(Prepared& op) {
  auto& general = op.cpu.general;
  general[rsp] = general[rbp];
  general[rbp] = pop_word(op);
}

void xlat(Prepared& op) {
  const Integers<uint8_t> x(op);
  const Address entry = (op.cpu.general[rbx] + x.get(rax)) & op.address_mask;
  x.put(rax, *op.load_from(entry + op.segment_base, 1));
}

constexpr uint64_t kAlwaysSet = 1 << 1;
constexpr uint64_t kInterruptFlag = 1 << 9;
constexpr uint64_t kIdentificationFlag = 1 << 21;

template <class T>
void pushf(Prepared& op) {
  push<T>(op, op.cpu.flags.bits() | op.cpu.control_flags | kAlwaysSet | kInterruptFlag);
}

template <class T>
void popf(Prepared& op) {
  constexpr T kChangeable = T(kDirectionFlag | kIdentificationFlag);
  const T bits = pop<T>(op);
  op.cpu.flags.set_bits(bits);
  op.cpu.control_flags = (op.cpu.control_flags & ~uint64_t{kChangeable}) | (bits & kChangeable);
}

uint8_t& ah(Prepared& op) {
  return reinterpret_cast<uint8_t*>(&op.cpu.general[rax])[1];
}

}  // namespace

void add_moves(Catalogue& c) {
  c.add("mov movnti", sized([](auto x) { x.set(0, x[1]); }));
  c.add("movzx", sized([](auto x) { x.set(0, x.op.value(1)); }));
  c.add("movsx movsxd", sized([](auto x) { x.set(0, x.op.signed_value(1)); }));
  c.add("lea", sized([](auto x) { x.set(0, x.op.offset()); }));
  c.add("movbe", sized([](auto x) { x.set(0, reverse_bytes(x[1])); }));
  c.add("bswap", sized([](auto x) { x.set(0, sizeof x[0] == 2 ? 0 : reverse_bytes(x[0])); }));
  c.add("xlat", xlat);

  c.add("cbw", extend_accumulator<uint8_t, uint16_t>);
  c.add("cwde", extend_accumulator<uint16_t, uint32_t>);
  c.add("cdqe", extend_accumulator<uint32_t, uint64_t>);
  c.add("cwd", extend_into_rdx<uint16_t>);
  c.add("cdq", extend_into_rdx<uint32_t>);
  c.add("cqo", extend_into_rdx<uint64_t>);

  c.add("xchg", sized([](auto x) { xchg(x); }));
  c.add("cmpxchg", sized([](auto x) { cmpxchg(x); }));
  c.add("cmpxchg8b", cmpxchg_pair<uint32_t>);
  c.add("cmpxchg16b", cmpxchg_pair<uint64_t>);

  c.add("push", sized([](auto x) { push(x.op, x[0]); }));
  c.add("pop", sized([](auto x) { pop_into(x); })).accesses_memory_itself = true;
  c.add("enter", enter);
  c.add("leave", leave);
  c.add("pushf", pushf<uint16_t>);
  c.add("pushfq", pushf<uint64_t>);
  c.add("popf", popf<uint16_t>);
  c.add("popfq", popf<uint64_t>);
  c.add("pushfd", pushf<uint32_t>);
  c.add("popfd", popf<uint32_t>);
  c.add("lahf", [](Prepared& s) { ah(s) = s.cpu.flags.bits() | kAlwaysSet; });
  c.add("sahf", [](Prepared& s) { s.cpu.flags.set_bits((s.cpu.flags.bits() & kOverflow) | ah(s)); });
}

}  // namespace pipescope::x86
