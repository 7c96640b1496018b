#include "targets/x86/execution/masking.h"

#include <bit>

#include "targets/x86/decoding/decoder.h"
#include "targets/x86/families/catalogue.h"

namespace pipescope::x86 {

namespace {

uint64_t first_lanes(int count) {
  return count >= 64 ? UINT64_MAX : (uint64_t{1} << count) - 1;
}

// Calls `action` with the offset and size of each piece of the memory operand that an active lane needs.
template <class Action>
void for_each_piece(const Prepared& op, const Operand& memory, uint64_t active, Action action) {
  const int piece = op.origin->evex.skippable_bytes;
  if (piece == 0) return action(0, memory.bytes);
  uint64_t needed = 0;  // a broadcast has fewer pieces than lanes
  for (; active != 0; active &= active - 1)
    needed |= uint64_t{1} << std::countr_zero(active) % (memory.bytes / piece);
  for (; needed != 0; needed &= needed - 1) action(std::countr_zero(needed) * piece, piece);
}

void load_operand(Prepared& op, const Operand& memory, Address address, uint64_t active,
                  Cpu::Vector& staged) {
  for_each_piece(op, memory, active, [&](int offset, int bytes) {
    std::memcpy(&staged[offset], op.load_from(address + offset, bytes), bytes);
  });
  for (int copy = 1; copy < op.origin->evex.broadcast_count; ++copy)
    std::memcpy(&staged[copy * memory.bytes], staged.data(), memory.bytes);
  op.cpu.record->load_address = address & Prepared::kGuestAddressMask;
}

void store_operand(Prepared& op, const Operand& memory, Address address, uint64_t active,
                   const Cpu::Vector& staged) {
  const int bytes = op.origin->evex.lane_bytes;
  for (; active != 0; active &= active - 1) {
    const int offset = std::countr_zero(active) * bytes;
    if (offset < memory.bytes) std::memcpy(op.store_to(address + offset, bytes), &staged[offset], bytes);
  }
  op.cpu.record->store_address = address & Prepared::kGuestAddressMask;
}

void run_handler(Prepared& op) {
  constexpr int kRoundingShift = 13;
  const uint32_t mxcsr = op.cpu.mxcsr;
  if (const auto rounding = op.origin->evex.rounding)
    op.cpu.mxcsr = (mxcsr & ~(3U << kRoundingShift)) | *rounding << kRoundingShift;
  op.origin->meaning->handlers[0](op);
  op.cpu.mxcsr = mxcsr;
}

void restore_inactive_lanes(Prepared& op, uint64_t active, const Cpu::Vector& kept) {
  const EvexFeatures& evex = op.origin->evex;
  if (op.instruction.operands[0].reg.file == RegisterFile::mask) return op.set(0, op.value(0) & active);
  for (uint64_t rest = ~active & first_lanes(evex.lanes); rest != 0; rest &= rest - 1) {
    const int offset = std::countr_zero(rest) * evex.lane_bytes;
    std::memcpy(op.operands[0] + offset, &kept[offset], evex.lane_bytes);
  }
}

// The handler works on a copy of any memory operand, so that what is masked off is never touched.
void run_with_features(Prepared& op) {
  const Masking masking = op.origin->meaning->masking;
  const uint64_t active = op.active_lanes() & first_lanes(op.mask != nullptr ? op.origin->evex.lanes : 64);
  const uint64_t packed = first_lanes(std::popcount(active));
  const uint64_t written = masking == Masking::compresses ? packed : active;
  const auto memory = std::ranges::find(op.instruction.operands, Operand::Kind::memory, &Operand::kind);
  const Address address = op.effective_address();
  if (address % op.alignment != 0 && active != 0) op.cpu.memory.report_misaligned(address, op.alignment);

  Cpu::Vector staged{};
  if (op.loads) load_operand(op, *memory, address, masking == Masking::expands ? packed : active, staged);
  if (op.loads) op.operands[2] = staged.data();
  if (op.stores) op.operands[0] = op.operands[1] = staged.data();
  const Cpu::Vector kept = op.origin->evex.zeroes
                               ? Cpu::Vector{}
                               : read_as<Cpu::Vector>(op.operands[masking == Masking::blends ? 1 : 0]);
  run_handler(op);
  if (op.stores) return store_operand(op, *memory, address, written, staged);
  if (op.mask != nullptr) restore_inactive_lanes(op, written, kept);
}

}  // namespace

void add_evex_features(Prepared& op) {
  const EvexFeatures& evex = op.origin->evex;
  const bool has_any = op.mask != nullptr || evex.broadcast_count != 0 || evex.rounding;
  if (!has_any || op.origin->meaning->accesses_memory_itself) return;
  if (evex.broadcast_count != 0) op.sizes[2] *= evex.broadcast_count;
  op.vector_bytes = std::max(op.vector_bytes, op.sizes[2]);
  op.memory_slot = Prepared::kNoSlot;
  op.handler = run_with_features;
}

}  // namespace pipescope::x86
