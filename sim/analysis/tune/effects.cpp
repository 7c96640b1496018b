#include "analysis/tune/effects.h"

namespace pipescope::tune {

Effects effects_of(const isa::Instruction& instruction, bool has_wide_vectors) {
  const isa::RegisterUse use = isa::use_of(instruction);
  Effects effects{.read = use.read | use.in_addresses,
                  .written = use.written,
                  .flags_read = isa::Flags(instruction.flags_read & ~instruction.flags_passed_on),
                  .flags_written = instruction.flags_written,
                  .flags_passed_on = instruction.flags_passed_on,
                  .keeps_upper_parts = has_wide_vectors && !instruction.is_vex};
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.kind == isa::Operand::Kind::memory) {
      effects.loads |= operand.is_read;
      effects.stores |= operand.is_written;
    }
    const bool keeps_rest =
        operand.reg.file == isa::RegisterFile::vector ? effects.keeps_upper_parts : operand.reg.bytes < 4;
    if (operand.is_written && keeps_rest) effects.read |= isa::bit_of(operand.reg);
  }
  return effects;
}

}  // namespace pipescope::tune
