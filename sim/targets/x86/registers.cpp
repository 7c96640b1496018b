#include "targets/x86/registers.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace pipescope::x86 {
namespace {

std::string general_name(Register reg) {
  if (reg.number >= 8) {
    const char* suffix = reg.bytes == 1 ? "b" : reg.bytes == 2 ? "w" : reg.bytes == 4 ? "d" : "";
    return 'r' + std::to_string(reg.number) + suffix;
  }
  static constexpr std::array kWords{"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  std::string word = kWords.at(reg.number);
  if (reg.bytes == 2) return word;
  if (reg.bytes > 2) return (reg.bytes == 4 ? 'e' : 'r') + word;
  if (reg.number >= 4) return word + 'l';
  return {word[0], reg.is_high_byte ? 'h' : 'l'};
}

}  // namespace

std::string name_of(Register reg) {
  switch (reg.file) {
    case RegisterFile::general:
      return general_name(reg);
    case RegisterFile::vector:
      return (reg.bytes == 64 ? "zmm" : reg.bytes == 32 ? "ymm" : "xmm") + std::to_string(reg.number);
    case RegisterFile::mmx:
      return "mm" + std::to_string(reg.number);
    case RegisterFile::mask:
      return "k" + std::to_string(reg.number);
    case RegisterFile::none:
      break;
  }
  return "";
}

Register register_named(std::string_view name) {
  const std::string wanted = lower_case(name.substr(name.starts_with('%') ? 1 : 0));
  for (uint8_t number = 0; number < kVectorRegisters; ++number) {
    using enum RegisterFile;
    const uint8_t low = number % 16;
    const std::initializer_list<Register> views{{general, low, 1},
                                                {general, low, 2},
                                                {general, low, 4},
                                                {general, low, 8},
                                                {general, uint8_t(number % 4), 1, true},
                                                {vector, number, 16},
                                                {vector, number, 32},
                                                {vector, number, 64},
                                                {mmx, uint8_t(number % 8), 8},
                                                {mask, uint8_t(number % 8), 8}};
    for (const Register reg : views) {
      if (name_of(reg) == wanted) return reg;
    }
  }
  return {};
}

}  // namespace pipescope::x86
