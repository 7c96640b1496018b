#pragma once

#include "targets/alpha/operations.h"
#include "targets/alpha/registers.h"

namespace pipescope::alpha {

inline constexpr uint8_t kInstructionBytes = 4;

// The fields of an instruction. Each format uses some of them.
struct Fields {
  uint32_t bits = 0;

  // `code` must have four bytes.
  static Fields at(std::span<const uint8_t> code);

  uint8_t opcode() const { return bits >> 26; }
  uint8_t ra() const { return bits >> 21 & 31; }
  uint8_t rb() const { return bits >> 16 & 31; }
  uint8_t rc() const { return bits & 31; }
  uint8_t function() const { return bits >> 5 & 127; }
  bool has_literal() const { return (bits >> 12 & 1) != 0; }
  uint8_t literal() const { return bits >> 13; }
  int64_t displacement() const { return static_cast<int16_t>(bits); }
  int64_t branch_distance() const {
    return kInstructionBytes * (1 + int64_t{static_cast<int32_t>(bits << 11) >> 11});
  }

  bool is_branch() const { return opcode() >= 0x30; }
  bool is_jump() const { return opcode() == 0x1a; }
};

// An Instruction, and what else it takes to execute it.
struct Decoded {
  enum class Kind : uint8_t {
    nothing,
    operate,
    address,
    transfer,
    branch,
    jump,
    feature_mask,
    version,
    cycle_count
  };

  Instruction instruction;
  Fields word;
  Kind kind = Kind::nothing;
  const Operation* operation = nullptr;
  const Transfer* transfer = nullptr;
  const Condition* condition = nullptr;  // null for a branch that is always taken
  int64_t displacement = 0;
};

// Throws Trap if there is no instruction or the executor lacks it.
Decoded decode(std::span<const uint8_t> code, Address address);

Branch branch_of(Fields word);
bool is_padding(Fields word);
std::vector<std::string> mnemonics();

}  // namespace pipescope::alpha
