#pragma once

#include <Zydis/Zydis.h>

#include <span>
#include <string_view>

#include "targets/x86/registers.h"

namespace pipescope::x86 {

inline constexpr uint32_t kExtendedLeaves = 0x80000000;

struct Extension {
  const char* name;
  uint32_t leaf;  // where `cpuid` tells of it
  GeneralRegister reg;
  uint32_t bits;
  std::array<ZydisISASet, 2> sets;
  bool needs_ymm_state = false;  // the operating system must save those registers
  std::string_view avx512_sets;  // the start of the names of further sets, one for each vector length
};

// All that the executor runs beyond what every x86-64 CPU has.
std::span<const Extension> extensions();
// Only in 32 bits is SSE2 an extension.
const CpuIdentity& universal_cpu(Mode mode = Mode::bits64);

// As in Instruction::extension.
const char* extension_of(const ZydisDecodedInstruction& parsed);

// As in Instruction::encoding_extension.
std::string_view encoding_extension_of(const ZydisDecodedInstruction& parsed);

}  // namespace pipescope::x86
