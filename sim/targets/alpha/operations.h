#pragma once

#include <span>

#include "isa/instruction.h"

namespace pipescope::alpha {

// An instruction of the operate format, as the Alpha Architecture Handbook defines it.
struct Operation {
  std::string_view mnemonic;
  uint8_t opcode = 0;
  uint8_t function = 0;
  uint64_t (*result)(uint64_t a, uint64_t b) = nullptr;
  isa::Action action = isa::Action::other;
  std::string_view extension;
  bool (*moves_if)(uint64_t a) = nullptr;  // of a conditional move
};

// A load or a store.
struct Transfer {
  std::string_view mnemonic;
  uint8_t opcode = 0;
  uint8_t bytes = 0;
  bool is_store = false;
  std::string_view extension;
};

// A conditional branch.
struct Condition {
  std::string_view mnemonic;
  uint8_t opcode = 0;
  bool (*holds)(uint64_t a) = nullptr;
};

std::span<const Operation> operations();
std::span<const Transfer> transfers();
std::span<const Condition> conditions();

}  // namespace pipescope::alpha
