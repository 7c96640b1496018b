#pragma once

#include "isa/instruction.h"

namespace pipescope::isa {

// Bit i is set if byte i of an operand is secret.
using ByteMask = uint64_t;
inline constexpr ByteMask kAllBytes = UINT64_MAX;

inline ByteMask first_bytes(unsigned count) {
  return count >= 64 ? kAllBytes : (ByteMask{1} << count) - 1;
}

// Why an instruction's time depends on its operands.
enum class Hazard : uint8_t { none, division, floating_division, subnormal, bit_deposit, rotate_count };

struct VariableTime {
  Hazard hazard = Hazard::none;
  std::vector<size_t> operands;  // the places of those that the time depends on
};

// How secrets pass from an instruction's inputs to its outputs.
struct Flow {
  enum class Kind : uint8_t {
    mixing,      // any secret input makes all outputs secret
    bytewise,    // each byte of the result comes from the same byte of the inputs, as in mov and xor
    flags_only,  // `sbb eax,eax`: the operands cancel
    constant,    // `xor eax,eax`, and call's return address
  };

  Kind kind = Kind::mixing;
  ByteMask passed_bytes = kAllBytes;  // of a bytewise result; a constant settles the others
  Flags constant_flags = 0;
  int mask_operand = -1;    // it chooses the lanes of memory that are touched
  int offset_operand = -1;  // it moves the address, as the number of a bit does
  VariableTime variable_time;
};

}  // namespace pipescope::isa
