#include "analysis/tune/renaming.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "isa/target.h"

namespace pipescope::tune {
namespace {

RegisterSet whole_file(isa::RegisterFile file, const Form& user) {
  if (file == isa::RegisterFile::none) return 0;
  const isa::Target& target = *user.instruction.target;
  const RegisterSet nameable = user.instruction.is_evex ? target.extended_registers() : target.registers();
  return isa::first_registers(file, isa::kBitsForEachFile) & nameable & ~isa::kStackPointerBit;
}

// Whether the register that it writes has to be the one that it reads, as in `add eax,1` but not `mov
// eax,[rax]`.
bool carries_on(const Form& form, isa::Register reg) {
  const RegisterSet bit = isa::bit_of(reg);
  return (form.effects.read & bit) != 0 &&
         std::ranges::any_of(form.instruction.operands, [&](const isa::Operand& operand) {
           const bool may_keep_part =
               reg.file == isa::RegisterFile::vector ? form.effects.keeps_upper_parts : operand.reg.bytes < 4;
           return isa::bit_of(operand.reg) == bit && operand.is_written && (operand.is_read || may_keep_part);
         });
}

size_t bytes_in(const Code& code, const LiveRange& range) {
  return std::accumulate(code.begin() + range.first, code.begin() + range.last + 1, size_t{0},
                         [](size_t sum, const Form* form) { return sum + form->bytes.size(); });
}

void for_each_range(Code& code, const Block& block, const std::function<bool(const LiveRange&)>& renames) {
  std::vector<Live> after = live_after_each(code, block.live_out());
  for (size_t i = 0; i < code.size(); ++i) {
    const auto range = range_from(code, after, i);
    if (range && renames(*range)) after = live_after_each(code, block.live_out());
  }
}

}  // namespace

std::optional<LiveRange> range_from(const Code& code, const std::vector<Live>& after, size_t first) {
  const Form& setter = *code[first];
  if (setter.instruction.operands.empty()) return std::nullopt;
  const isa::Operand& destination = setter.instruction.operands[0];
  const RegisterSet bit = isa::bit_of(destination.reg);
  if (!destination.is_written || (bit & whole_file(destination.reg.file, setter)) == 0 ||
      carries_on(setter, destination.reg))
    return std::nullopt;

  LiveRange range{
      first, first, destination.reg,
      whole_file(destination.reg.file, setter) & ~after[first].registers & ~setter.effects.written};
  for (bool is_alive = (after[first].registers & bit) != 0; is_alive;) {
    if (++range.last == code.size()) return std::nullopt;
    const Form& form = *code[range.last];
    const bool overwrites = (form.effects.written & bit) != 0 && !carries_on(form, destination.reg);
    is_alive = !overwrites && (after[range.last].registers & bit) != 0;
    // The last reader may overwrite the new register, unless it also writes the value's own.
    if (is_alive || ((form.effects.written & bit) != 0 && !overwrites)) range.free &= ~form.effects.written;
  }
  return range;
}

bool rename(Code& code, const Block& block, const LiveRange& range, uint8_t number) {
  const RegisterSet bit = isa::bit_of(range.reg);
  Code renamed(code.begin() + range.first, code.begin() + range.last + 1);
  for (const Form*& form : renamed) {
    const bool is_first = &form == &renamed.front();
    const bool updates = !is_first && carries_on(*form, range.reg);
    // Both operands of `xor eax,eax` name the new value.
    const bool ignores_sources = (form->effects.read & bit) == 0;
    std::vector<isa::Operand> operands = form->instruction.operands;
    for (isa::Operand& operand : operands) {
      const bool is_new_value = operand.is_written || ignores_sources;
      if (isa::bit_of(operand.reg) == bit && (updates || is_new_value == is_first))
        operand.reg.number = number;
      for (isa::Register* part : {&operand.base, &operand.index}) {
        if (isa::bit_of(*part) == bit && !is_first) part->number = number;
      }
    }
    if (operands != form->instruction.operands) form = block.with_operands(*form, operands);
    if (form == nullptr) return false;
  }
  std::ranges::copy(renamed, code.begin() + range.first);
  return true;
}

void spread_registers(Code& code, const Block& block) {
  for_each_range(code, block, [&](const LiveRange& range) {
    const auto rest = [&](isa::Register reg) {
      size_t i = range.first;
      while (i > 0 && ((code[i - 1]->effects.read | code[i - 1]->effects.written) & isa::bit_of(reg)) == 0)
        --i;
      return i == 0 ? code.size() : range.first - i;
    };
    std::vector<isa::Register> choices = isa::registers_in(range.free);
    std::erase_if(choices, [&](isa::Register reg) { return rest(reg) <= rest(range.reg); });
    std::ranges::stable_sort(choices, std::greater(), rest);
    return std::ranges::any_of(choices,
                               [&](isa::Register reg) { return rename(code, block, range, reg.number); });
  });
}

void pack_registers(Code& code, const Block& block) {
  for_each_range(code, block, [&](const LiveRange& range) {
    return std::ranges::any_of(isa::registers_in(range.free), [&](isa::Register reg) {
      Code other = code;
      if (reg.number > range.reg.number || !rename(other, block, range, reg.number) ||
          bytes_in(other, range) >= bytes_in(code, range))
        return false;
      code = std::move(other);
      return true;
    });
  });
}

void restore_registers(Code& code, const Block& block) {
  for_each_range(code, block, [&](const LiveRange& range) {
    const uint32_t origin = code[range.first]->origin;
    if (origin == Form::kAdded) return false;
    const isa::Register written = block.as_written()[origin]->instruction.operands[0].reg;
    return (range.free & isa::bit_of(written)) != 0 && rename(code, block, range, written.number);
  });
}

}  // namespace pipescope::tune
