// Which registers an instruction reads and writes.
#pragma once

#include <bit>

#include "isa/instruction.h"

namespace pipescope::isa {

// A bit for each general register, then for each vector, MMX and mask register.
__extension__ using RegisterSet = unsigned __int128;
inline constexpr int kBitsForEachFile = 32;
inline constexpr int kRegisterBits = 4 * kBitsForEachFile;
inline constexpr RegisterSet kAllGeneral = UINT32_MAX;
inline constexpr RegisterSet kAllVector = kAllGeneral << kBitsForEachFile;
inline constexpr RegisterSet kAllMmx = kAllVector << kBitsForEachFile;
inline constexpr RegisterSet kAllMasks = kAllMmx << kBitsForEachFile;
inline constexpr RegisterSet kStackPointerBit = 1 << kStackPointer;

inline int lowest_bit(RegisterSet set) {
  const auto low = static_cast<uint64_t>(set);
  return low != 0 ? std::countr_zero(low) : 64 + std::countr_zero(static_cast<uint64_t>(set >> 64));
}

inline int count_of(RegisterSet set) {
  return std::popcount(static_cast<uint64_t>(set)) + std::popcount(static_cast<uint64_t>(set >> 64));
}

inline RegisterSet bit_of(Register reg) {
  return reg ? RegisterSet{1} << (kBitsForEachFile * (static_cast<int>(reg.file) - 1) + reg.number) : 0;
}

// The first so many registers of a file.
inline RegisterSet first_registers(RegisterFile file, int count) {
  return ((RegisterSet{1} << count) - 1) * bit_of({file});
}

inline std::vector<Register> registers_in(RegisterSet set, uint8_t vector_bytes = kVectorBytes,
                                          uint8_t general_bytes = 8) {
  std::vector<Register> registers;
  for (; set != 0; set &= set - 1) {
    const int bit = lowest_bit(set);
    const auto file = static_cast<RegisterFile>(1 + bit / kBitsForEachFile);
    const uint8_t bytes = file == RegisterFile::general  ? general_bytes
                          : file == RegisterFile::vector ? vector_bytes
                                                         : 8;
    registers.push_back({file, static_cast<uint8_t>(bit % kBitsForEachFile), bytes});
  }
  return registers;
}

// Whether all its sources are one register, as in `xor eax,eax`.
inline bool has_same_sources(const Instruction& instruction) {
  std::vector<Register> sources;
  for (const Operand& operand : instruction.operands) {
    if (operand.kind == Operand::Kind::memory) return false;
    if (operand.kind == Operand::Kind::reg && operand.is_read) sources.push_back(operand.reg);
  }
  return sources.size() == 2 && sources[0] == sources[1];
}

// The bytes of its widest vector register; 0 if it has none.
inline uint8_t vector_bytes_of(const Instruction& instruction) {
  uint8_t bytes = 0;
  for (const Operand& operand : instruction.operands) {
    for (const Register reg : {operand.reg, operand.index}) {
      if (reg.file == RegisterFile::vector) bytes = std::max(bytes, reg.bytes);
    }
  }
  return bytes;
}

// Whether it is a push, pop, call or ret.
inline bool moves_stack_pointer(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.kind == Operand::Kind::memory && operand.is_implicit &&
           bit_of(operand.base) == kStackPointerBit;
  });
}

struct RegisterUse {
  RegisterSet read = 0;  // as values
  RegisterSet in_addresses = 0;
  RegisterSet written = 0;
  bool touches_memory = false;
};

inline RegisterUse use_of(const Instruction& instruction) {
  RegisterUse use;
  if (instruction.action == Action::nop) return use;
  const bool zeroes = instruction.action == Action::bit_xor && has_same_sources(instruction);
  for (const Operand& operand : instruction.operands) {
    const RegisterSet address = bit_of(operand.base) | bit_of(operand.index);
    if (operand.kind == Operand::Kind::memory) {
      use.in_addresses |= address;
      use.touches_memory = true;
    }
    if (operand.kind == Operand::Kind::address) use.read |= address;
    if (operand.kind != Operand::Kind::reg) continue;
    if (operand.is_read && !zeroes) use.read |= bit_of(operand.reg);
    if (operand.is_written) use.written |= bit_of(operand.reg);
  }
  return use;
}

}  // namespace pipescope::isa
