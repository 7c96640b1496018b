#pragma once

#include <Zydis/Decoder.h>

#include <array>
#include <span>

#include "targets/x86/registers.h"

namespace pipescope::x86 {

struct Meaning;

// An instruction as Zydis has it.
struct ZydisInstruction : ZydisDecodedInstruction {
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  bool has(ZydisInstructionAttributes attribute) const { return attributes & attribute; }
  Mode mode() const { return machine_mode == ZYDIS_MACHINE_MODE_LONG_64 ? Mode::bits64 : Mode::bits32; }
  // The one that leads to thread-local data.
  ZydisRegister thread_segment() const {
    return mode() == Mode::bits64 ? ZYDIS_REGISTER_FS : ZYDIS_REGISTER_GS;
  }
};

// An Instruction, and what else it takes to execute it.
struct Decoded {
  Instruction instruction;
  const Meaning* meaning = nullptr;
  uint8_t operand_bytes = 0;
  bool has_short_addresses = false;
  bool has_repne = false;
};

ZydisDecoder zydis_decoder(Mode mode);

class Decoder {
 public:
  explicit Decoder(const CpuIdentity& cpu, Mode mode = Mode::bits64);

  // Throws Trap if there is no instruction or the executor lacks it.
  Decoded decode(std::span<const uint8_t> bytes, Address address) const;

  // Whether `bytes` start with an instruction at all.
  bool parse(std::span<const uint8_t> bytes, ZydisInstruction& parsed) const;

 private:
  ZydisDecoder zydis_{};
};

// What the executor does for an instruction; null if it lacks it.
const Meaning* meaning_of(const ZydisInstruction& parsed);

// "x87", "XOP" or "AVX-512" for instructions of the sets that the executor leaves out whole; else empty.
std::string_view excluded_set(const ZydisInstruction& parsed);

}  // namespace pipescope::x86
