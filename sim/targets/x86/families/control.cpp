// Branches, and the instructions that test a condition.
#include "targets/x86/families/integers.h"
#include "targets/x86/families/stack.h"

namespace pipescope::x86 {
namespace {

using F = const StatusFlags&;

// Adds jcc, setcc and cmovcc for the condition.
template <bool Wanted, class Test>
void add_conditionals(Catalogue& c, const std::string& condition) {
  c.add('j' + condition, [](Prepared& s) {
    if (Test{}(s.cpu.flags) == Wanted) s.branch_to(s.immediate);
  });
  c.add("set" + condition, [](Prepared& s) { s.set<uint8_t>(0, Test{}(s.cpu.flags) == Wanted); });
  c.add("cmov" + condition, sized([](auto x) { x.set(0, Test{}(x.flags) == Wanted ? x[1] : x[0]); }));
}

template <class Test>
void add_condition(Catalogue& c, const std::string& condition, Test /*unused*/) {
  add_conditionals<true, Test>(c, condition);
  add_conditionals<false, Test>(c, 'n' + condition);
}

void loop_if(Prepared& op, bool condition) {
  uint64_t& counter = op.cpu.general[rcx];
  counter = (counter - 1) & op.address_mask;
  if (counter != 0 && condition) op.branch_to(op.immediate);
}

void jump_if_no_count(Prepared& op) {
  if ((op.cpu.general[rcx] & op.address_mask) == 0) op.branch_to(op.immediate);
}

void call(Prepared& op) {
  const Address target = op.value(0);
  push_word(op, op.cpu.rip);
  op.branch_to(target);
}

void ret(Prepared& op) {
  op.branch_to(pop_word(op));
  op.cpu.general[rsp] += uint16_t(op.immediate);
}

}  // namespace

void add_control(Catalogue& c) {
  add_condition(c, "o", [](F f) { return f.overflow; });
  add_condition(c, "b", [](F f) { return f.carry; });
  add_condition(c, "z", [](F f) { return f.zero; });
  add_condition(c, "be", [](F f) { return f.carry || f.zero; });
  add_condition(c, "s", [](F f) { return f.sign; });
  add_condition(c, "p", [](F f) { return f.parity(); });
  add_condition(c, "l", [](F f) { return f.sign != f.overflow; });
  add_condition(c, "le", [](F f) { return f.zero || f.sign != f.overflow; });

  c.add("jmp", [](Prepared& s) { s.branch_to(s.value(0)); });
  c.add("call", call);
  c.add("ret", ret);
  c.add("jrcxz jecxz", jump_if_no_count);
  c.add("loop", [](Prepared& s) { loop_if(s, true); });
  c.add("loope", [](Prepared& s) { loop_if(s, s.cpu.flags.zero); });
  c.add("loopne", [](Prepared& s) { loop_if(s, !s.cpu.flags.zero); });
}

}  // namespace pipescope::x86
