#include "lowering/group_finder.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "model/forms.h"

namespace pipescope::lowering {
namespace {

using model::class_named;
using Kind = isa::Operand::Kind;

uint32_t register_classes(isa::Register reg) {
  if (reg.file == isa::RegisterFile::mmx) return class_named("mm");
  if (reg.file == isa::RegisterFile::mask) return class_named("k");
  if (reg.file == isa::RegisterFile::vector)
    return class_named(reg.bytes >= 32 ? "ymm" : "xmm") | (reg.bytes == 64 ? class_named("zmm") : 0);
  const bool is_low_byte = reg.bytes == 1 && !reg.is_high_byte;
  return class_named("r") | class_named("r" + std::to_string(8 * reg.bytes)) |
         (reg.is_high_byte ? class_named("r8h") : 0) |
         (is_low_byte && reg.number == 0 ? class_named("al") : 0) |
         (is_low_byte && reg.number == 1 ? class_named("cl") : 0);
}

uint32_t address_classes(const isa::Operand& operand, const isa::Instruction& instruction) {
  uint32_t classes = class_named("m");
  if (operand.kind == Kind::memory) classes |= class_named("m" + std::to_string(8 * operand.bytes));
  if (operand.kind == Kind::memory && operand.bytes == 64) classes |= class_named("m256");
  if (!operand.index) return classes;
  if (operand.scale > 1) classes |= class_named("scaled");
  if (operand.base && instruction.displacement_bytes != 0) classes |= class_named("three-part");
  return classes | class_named("indexed");
}

std::vector<uint32_t> operand_classes(const isa::Instruction& instruction) {
  std::vector<uint32_t> classes;
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.is_implicit) continue;
    if (operand.kind == Kind::reg) {
      const bool repeats = !classes.empty() && operand.reg == (&operand - 1)->reg;
      classes.push_back(register_classes(operand.reg) | (repeats ? class_named("same") : 0));
    } else if (operand.kind == Kind::memory || operand.kind == Kind::address) {
      classes.push_back(address_classes(operand, instruction));
    } else {
      const bool is_implied = operand.kind == Kind::immediate && operand.bytes == 0;
      const bool is_long = operand.kind == Kind::immediate && operand.bytes == 8;
      const bool is_zero = operand.kind == Kind::immediate && operand.bytes == 1 && operand.value == 0;
      classes.push_back(class_named("imm") | (is_zero ? class_named("0") : 0) |
                        (is_implied ? class_named("1") : 0) | (is_long ? class_named("imm64") : 0));
    }
  }
  if (instruction.is_masked()) classes.front() |= class_named("masked");
  return classes;
}

}  // namespace

std::string form_of(const isa::Instruction& instruction) {
  std::string form = instruction.mnemonic;
  const char* separator = " ";
  for (const uint32_t classes : operand_classes(instruction)) {
    form.append(std::exchange(separator, ", ")).append(model::kOperandClasses.at(std::countr_zero(classes)));
  }
  return form;
}

const model::InstructionGroup* group_of(const isa::Instruction& instruction, const model::Model& model) {
  // A form without the v also names the VEX instruction.
  const std::string& mnemonic = instruction.mnemonic;
  const std::string legacy = mnemonic.substr(instruction.is_vex && mnemonic.starts_with('v') ? 1 : 0);
  const std::optional<size_t> group =
      model.forms->group_for({mnemonic, legacy}, operand_classes(instruction));
  return group ? &model.groups[*group] : nullptr;
}

}  // namespace pipescope::lowering
