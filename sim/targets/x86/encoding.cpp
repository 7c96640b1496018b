#include "targets/x86/encoding.h"

#include <cstring>
#include <utility>

#include "targets/x86/scan.h"

namespace pipescope::x86 {
namespace {

bool has_short_immediate_form(const Instruction& instruction) {
  constexpr std::array<std::string_view, 10> kMnemonics = {"add", "adc", "sub", "sbb",  "and",
                                                           "or",  "xor", "cmp", "imul", "push"};
  return std::ranges::count(kMnemonics, instruction.mnemonic) != 0;
}

void shorten_immediate(Instruction& instruction, Operand& immediate) {
  if (immediate.bytes == 4 && std::in_range<int8_t>(immediate.value) &&
      has_short_immediate_form(instruction)) {
    // The accumulator's long form has no ModRM byte, and the short form needs one.
    const bool lacks_modrm = instruction.length == instruction.prefixes + 5 && instruction.mnemonic != "push";
    instruction.length -= lacks_modrm ? 2 : 3;
    immediate.bytes = 1;
  } else if (immediate.bytes == 8 && std::in_range<int32_t>(immediate.value)) {
    instruction.length -= 3;
    immediate.bytes = 4;
  }
}

}  // namespace

void shorten_encoding(Instruction& instruction) {
  for (Operand& operand : instruction.operands) {
    if (operand.kind == Operand::Kind::immediate) shorten_immediate(instruction, operand);
    // The displacement of a lea is a value, and no other base can stand in for it.
    if (operand.kind != Operand::Kind::memory || operand.is_implicit || instruction.displacement_bytes != 4)
      continue;
    instruction.length -= 3;
    instruction.displacement_bytes = 1;
    operand.value = (operand.value & 0xff) - 128;
  }
}

void aim(std::span<uint8_t> bytes, Address address, Address destination, Mode mode) {
  const program::Scanned instruction =
      *scan({reinterpret_cast<const char*>(bytes.data()), bytes.size()}, address, mode);
  const uint64_t distance = destination - instruction.end();
  std::memcpy(&bytes[instruction.field_offset], &distance, instruction.field_bytes);
}

}  // namespace pipescope::x86
