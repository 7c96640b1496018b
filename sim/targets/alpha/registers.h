#pragma once

#include <string>

#include "isa/instruction.h"

namespace pipescope::alpha {

using namespace isa;

inline constexpr uint8_t kReturnAddress = 26;
inline constexpr uint8_t kProcedureValue = 27;  // a function finds its own address here
inline constexpr uint8_t kZeroRegister = 31;

// The rest of pipescope knows the stack and frame pointers under fixed numbers, so $30 and $15 trade places
// with $4 and $5. This maps either way.
constexpr uint8_t renumbered(uint8_t number) {
  switch (number) {
    case 30:
      return kStackPointer;
    case kStackPointer:
      return 30;
    case 15:
      return kFramePointer;
    case kFramePointer:
      return 15;
    default:
      return number;
  }
}

// By its number in an instruction. $31 is no register.
constexpr Register register_numbered(uint8_t number) {
  return number == kZeroRegister ? Register{} : Register{RegisterFile::general, renumbered(number), 8};
}

std::string name_of(Register reg);
// "$16", "r16" or "a0".
Register register_named(std::string_view name);

}  // namespace pipescope::alpha
