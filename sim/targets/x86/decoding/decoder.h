#pragma once

#include <Zydis/Decoder.h>

#include <array>
#include <optional>
#include <span>

#include "targets/x86/registers.h"

namespace pipescope::x86 {

struct Meaning;

// An instruction as Zydis has it.
struct ZydisInstruction : ZydisDecodedInstruction {
  std::array<ZydisDecodedOperand, ZYDIS_MAX_OPERAND_COUNT> operands;

  bool has(ZydisInstructionAttributes attribute) const { return attributes & attribute; }
  bool is_evex() const { return encoding == ZYDIS_INSTRUCTION_ENCODING_EVEX; }
  bool is_vex() const { return encoding == ZYDIS_INSTRUCTION_ENCODING_VEX || is_evex(); }
  Mode mode() const { return machine_mode == ZYDIS_MACHINE_MODE_LONG_64 ? Mode::bits64 : Mode::bits32; }
  // The one that leads to thread-local data.
  ZydisRegister thread_segment() const {
    return mode() == Mode::bits64 ? ZYDIS_REGISTER_FS : ZYDIS_REGISTER_GS;
  }
};

// What an EVEX prefix adds to an instruction, besides the mask that is among its operands.
struct EvexFeatures {
  bool zeroes = false;     // the lanes that are masked off
  uint8_t lanes = 0;       // that the mask has bits for
  uint8_t lane_bytes = 0;  // in the destination
  uint8_t broadcast_count = 0;
  uint8_t skippable_bytes =
      0;  // a masked access skips pieces of this size; 0 if it touches all of its operand
  std::optional<uint8_t> rounding;  // as MXCSR has it
};

// An Instruction, and what else it takes to execute it.
struct Decoded {
  Instruction instruction;
  const Meaning* meaning = nullptr;
  uint8_t operand_bytes = 0;
  bool has_short_addresses = false;
  bool has_repne = false;
  EvexFeatures evex;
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

}  // namespace pipescope::x86
