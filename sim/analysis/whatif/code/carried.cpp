#include "analysis/whatif/code/carried.h"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <unordered_map>

namespace pipescope::analysis {
namespace {

uint32_t bytes_of(const isa::Instruction& instruction, bool isa::Operand::* is_accessed) {
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.kind == isa::Operand::Kind::memory && operand.*is_accessed) return operand.bytes;
  }
  return 0;
}

// Data is whatever comes from memory outside the stack, or from more than counting.
class DataFlow {
 public:
  explicit DataFlow(const program::Segment& stack) : stack_(stack) {}

  // Returns whether the instruction loads data that another block stored.
  bool follow(const isa::Executed& executed, size_t block) {
    const isa::Instruction& instruction = *executed.instruction;
    const RegisterUse use = use_of(instruction);
    bool is_data = !could_be_counting(instruction) || (use.read & data_registers_) != 0;
    for (uint32_t byte = 0; byte < bytes_of(instruction, &isa::Operand::is_read); ++byte) {
      const auto store = stored_data_.find(executed.load_address + byte);
      if (store != stored_data_.end() && store->second != block) return true;
      is_data |= store != stored_data_.end() || executed.load_address - stack_.address >= stack_.size;
    }
    for (uint32_t byte = 0; byte < bytes_of(instruction, &isa::Operand::is_written); ++byte) {
      if (is_data) {
        stored_data_[executed.store_address + byte] = block;
      } else {
        stored_data_.erase(executed.store_address + byte);
      }
    }
    data_registers_ =
        (is_data ? data_registers_ | use.written : data_registers_ & ~use.written) & ~kStackPointerBit;
    return false;
  }

 private:
  const program::Segment& stack_;
  RegisterSet data_registers_ = 0;
  std::unordered_map<uint32_t, size_t> stored_data_;  // for each byte, the block that stored it
};

// Follows the registers' first values while they are only copied between registers and the stack.
class Copies {
 public:
  explicit Copies(const program::Segment& stack) : stack_(stack) {
    for (size_t bit = 0; bit < held_.size(); ++bit) held_[bit] = RegisterSet{1} << bit;
  }

  void follow(const isa::Executed& executed) {
    const isa::Instruction& instruction = *executed.instruction;
    const RegisterUse use = use_of(instruction);
    const RegisterSet value =
        (instruction.action == isa::Action::leave_frame ? 0 : held_in(use.read & ~kStackPointerBit)) |
        saved_in(executed.load_address, bytes_of(instruction, &isa::Operand::is_read));
    const bool leaves_stack = executed.store_address != 0 && (use.in_addresses & kStackPointerBit) == 0 &&
                              executed.store_address - stack_.address >= stack_.size;
    const bool is_copy = copies_whole_register(instruction) && !leaves_stack && isa::count_of(value) == 1;
    used_ |= held_in(use.in_addresses) | (is_copy ? 0 : value);

    for (RegisterSet rest = use.written; rest != 0; rest &= rest - 1)
      held_[isa::lowest_bit(rest)] = is_copy ? value : 0;
    held_[isa::kStackPointer] = 0;
    const uint32_t stored = bytes_of(instruction, &isa::Operand::is_written);
    saved_.erase(saved_.lower_bound(executed.store_address),
                 saved_.lower_bound(executed.store_address + stored));
    for (uint32_t byte = 0; is_copy && byte < stored; ++byte) saved_[executed.store_address + byte] = value;
  }

  IncomingValues result() const {
    IncomingValues values{.used = used_};
    for (size_t bit = 0; bit < held_.size(); ++bit)
      (held_[bit] == RegisterSet{1} << bit ? values.preserved : values.used) |= held_[bit];
    return values;
  }

 private:
  static bool copies_whole_register(const isa::Instruction& instruction) {
    using enum isa::Action;
    return std::ranges::count(std::array{push, pop, leave_frame, copy}, instruction.action) != 0 &&
           instruction.operands[0].bytes >= instruction.target->address_bytes();
  }

  RegisterSet held_in(RegisterSet registers) const {
    RegisterSet values = 0;
    for (; registers != 0; registers &= registers - 1) values |= held_[isa::lowest_bit(registers)];
    return values;
  }

  RegisterSet saved_in(uint32_t address, uint32_t bytes) const {
    RegisterSet values = 0;
    for (auto byte = saved_.lower_bound(address); byte != saved_.end() && byte->first < address + bytes;
         ++byte)
      values |= byte->second;
    return values;
  }

  const program::Segment& stack_;
  std::array<RegisterSet, isa::kRegisterBits>
      held_{};                             // for each register, whose first value it holds, if any
  std::map<uint32_t, RegisterSet> saved_;  // the same for each byte of the stack
  RegisterSet used_ = 0;
};

const program::Segment& stack_of(const program::Image& image) {
  static const program::Segment kNoStack;
  const program::Segment* stack = image.segment_at(image.stack_top - 1);
  return stack != nullptr ? *stack : kNoStack;
}

}  // namespace

IncomingValues follow_incoming_values(std::span<const Visit> block, const program::Image& image) {
  Copies copies(stack_of(image));
  for (const Visit& visit : block) copies.follow(visit.executed);
  return copies.result();
}

bool carries_data_in_memory(std::span<const Visit> visits, std::span<const Trip> blocks,
                            const program::Image& image) {
  DataFlow flow(stack_of(image));
  for (size_t block = 0; block < blocks.size(); ++block) {
    for (const Visit& visit : visits.subspan(blocks[block].begin, blocks[block].size())) {
      if (flow.follow(visit.executed, block)) return true;
    }
  }
  return false;
}

}  // namespace pipescope::analysis
