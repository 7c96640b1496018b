// Masked moves, gathers and scatters. A lane whose mask is clear touches no memory, so it cannot fault.
#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {
namespace {

template <class T>
void store_lanes(Prepared& op, Address address, const Lanes<T, 32>& lanes, const Lanes<T, 32>& mask) {
  for (unsigned i = 0; i < op.vector_bytes / sizeof(T); ++i) {
    if (top_bit(mask[i])) write_as(op.store_to(address + i * sizeof(T), sizeof(T)), lanes[i]);
  }
  op.cpu.record->store_address = address & Prepared::kGuestAddressMask;
}

template <class T>
void vmaskmov(Prepared& op) {
  const Sources<T, 32> x(op);
  const Address address = op.effective_address();
  if (op.stores) return store_lanes<T>(op, address, x.b, x.a);
  Lanes<T, 32> result{};
  for (unsigned i = 0; i < x.count(); ++i) {
    if (top_bit(x.a[i])) result[i] = read_as<T>(op.load_from(address + i * sizeof(T), sizeof(T)));
  }
  op.cpu.record->load_address = address & Prepared::kGuestAddressMask;
  set_vector(op, result);
}

void store_bytes_at_rdi(Prepared& op) {
  const Sources<uint8_t, 32> x(op);
  store_lanes<uint8_t>(op, (op.cpu.general[rdi] & op.address_mask) + op.segment_base, x.a, x.b);
}

// Calls `access` with the number and the address of each active element, and logs the addresses. Returns the
// first.
template <class Index, class Access>
uint32_t for_each_element(Prepared& op, uint64_t active, Access access) {
  const Register index_register = op.instruction.operands[op.stores ? 0 : 1].index;
  const auto indices = read_as<Lanes<Index, kVectorBytes>>(op.cpu.vector[index_register.number].data());
  ElementLog::Addresses addresses{};
  uint32_t first = 0;
  for (unsigned i = 0; i < op.instruction.elements; ++i) {
    if ((active >> i & 1) == 0) continue;
    const Address address =
        ((op.offset() + uint64_t(indices[i]) * op.scale) & op.address_mask) + op.segment_base;
    access(i, address);
    addresses[i] = address & Prepared::kGuestAddressMask;
    if (first == 0) first = addresses[i];
  }
  op.cpu.record->log_entry = op.instruction.element_log->add(addresses);
  if (op.mask != nullptr) *op.mask = 0;
  return first;
}

// With VEX, the mask is a vector register.
template <class T, class Index>
void gather(Prepared& op) {
  Lanes<T, kVectorBytes> result{};
  uint64_t active = op.active_lanes();
  for (unsigned i = 0; i < op.instruction.elements; ++i) {
    result[i] = read_as<T>(op.operands[0] + i * sizeof(T));
    if (op.mask == nullptr && !top_bit(read_as<T>(op.operands[2] + i * sizeof(T))))
      active &= ~(uint64_t{1} << i);
  }
  op.cpu.record->load_address = for_each_element<Index>(op, active, [&](unsigned i, Address address) {
    result[i] = read_as<T>(op.load_from(address, sizeof(T)));
  });
  write_as(op.operands[0], result);
  if (op.mask == nullptr) write_as(op.operands[2], Cpu::Vector{});
}

template <class T, class Index>
void scatter(Prepared& op) {
  const auto data = read_as<Lanes<T, kVectorBytes>>(op.operands[2]);
  op.cpu.record->store_address = for_each_element<Index>(
      op, op.active_lanes(),
      [&](unsigned i, Address address) { write_as(op.store_to(address, sizeof(T)), data[i]); });
}

Meaning masked(Handler handler) {
  return {
      .handlers = {handler, handler, handler, handler}, .is_vector = true, .accesses_memory_itself = true};
}

}  // namespace

void add_masked_moves(Catalogue& c) {
  c.add("maskmovq maskmovdqu", masked(store_bytes_at_rdi));
  c.add("vmaskmovps vpmaskmovd", masked(vmaskmov<uint32_t>));
  c.add("vmaskmovpd vpmaskmovq", masked(vmaskmov<uint64_t>));
  c.add("vpgatherdd vgatherdps", masked(gather<uint32_t, int32_t>));
  c.add("vpgatherqd vgatherqps", masked(gather<uint32_t, int64_t>));
  c.add("vpgatherdq vgatherdpd", masked(gather<uint64_t, int32_t>));
  c.add("vpgatherqq vgatherqpd", masked(gather<uint64_t, int64_t>));
  c.add("vpscatterdd vscatterdps", masked(scatter<uint32_t, int32_t>));
  c.add("vpscatterqd vscatterqps", masked(scatter<uint32_t, int64_t>));
  c.add("vpscatterdq vscatterdpd", masked(scatter<uint64_t, int32_t>));
  c.add("vpscatterqq vscatterqpd", masked(scatter<uint64_t, int64_t>));
}

}  // namespace pipescope::x86
