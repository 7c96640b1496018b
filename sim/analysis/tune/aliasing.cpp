#include "analysis/tune/aliasing.h"

#include <algorithm>

#include "isa/target.h"

namespace pipescope::tune {
namespace {

using OperandKind = isa::Operand::Kind;

}  // namespace

Aliasing::Aliasing(const program::Image& image, Assumptions assumptions)
    : image_(image), assumptions_(assumptions) {
  for (Value& value : values_) value.root = ++roots_;
}

Aliasing::Value Aliasing::value_of(isa::Register reg) {
  if (!reg) return {};
  return reg.file == isa::RegisterFile::general && reg.bytes == image_.target->address_bytes()
             ? values_[reg.number]
             : Value{++roots_};
}

Aliasing::Access Aliasing::access_of(const isa::Operand& operand) {
  const Value base = operand.is_fs_relative ? Value{++roots_} : value_of(operand.base);
  const Value index = value_of(operand.index);
  Access access{base.root,     index.root,
                operand.scale, base.offset + index.offset * operand.scale + operand.value,
                operand.bytes, isa::bit_of(operand.base) == isa::kStackPointerBit};
  // A large constant beside a base may be a field's offset, and only look like an address.
  if (access.base == 0) access.named = image_.segment_at(access.offset);
  return access;
}

// Of its first operand, if that is a register plus a constant.
std::optional<Aliasing::Value> Aliasing::result_of(const isa::Instruction& instruction) {
  using isa::Action;
  if (instruction.operands.size() != 2 || instruction.operands[0].reg.bytes != image_.target->address_bytes())
    return std::nullopt;
  const isa::Operand& source = instruction.operands[1];
  if (instruction.action == Action::copy && source.kind == OperandKind::reg) return value_of(source.reg);
  if (instruction.action == Action::address && !source.index) {
    const Value base = value_of(source.base);
    return Value{base.root, base.offset + source.value};
  }
  if ((instruction.action != Action::add && instruction.action != Action::subtract) ||
      source.kind != OperandKind::immediate)
    return std::nullopt;
  const Value old = value_of(instruction.operands[0].reg);
  return Value{old.root, old.offset + (instruction.action == Action::add ? source.value : -source.value)};
}

void Aliasing::add(const isa::Instruction& instruction, Address accessed) {
  const auto& operands = instruction.operands;
  const auto memory = std::ranges::find(operands, OperandKind::memory, &isa::Operand::kind);
  const bool has_one = std::ranges::count(operands, OperandKind::memory, &isa::Operand::kind) == 1;
  accesses_.push_back(has_one
                          ? access_of(*memory)
                          : Access{.base = ++roots_, .is_on_stack = isa::moves_stack_pointer(instruction)});
  if (has_one) accesses_.back().seen = image_.segment_at(accessed);

  const auto result = result_of(instruction);
  for (const isa::Register reg : isa::registers_in(isa::use_of(instruction).written & isa::kAllGeneral))
    values_[reg.number] = result.value_or(Value{++roots_});
}

bool Aliasing::may_overlap(size_t first, size_t second) const {
  const Access& a = accesses_[first];
  const Access& b = accesses_[second];
  if (a.base == b.base && a.index == b.index && a.scale == b.scale)
    return a.offset < b.offset + b.bytes && b.offset < a.offset + a.bytes;
  if (a.bytes == 0 || b.bytes == 0) return true;

  const auto is_apart = [&](const Access& one, const Access& other) {
    const bool is_constant = one.named != nullptr && !one.named->writable;
    return is_constant || (one.is_on_stack && !other.is_on_stack &&
                           (other.named != nullptr || assumptions_.has_private_frame));
  };
  const bool are_in_other_buffers = a.seen != nullptr && b.seen != nullptr && a.seen != b.seen;
  return !is_apart(a, b) && !is_apart(b, a) && !(assumptions_.has_separate_buffers && are_in_other_buffers);
}

}  // namespace pipescope::tune
