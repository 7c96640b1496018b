#pragma once

#include <array>

#include "program/plan.h"
#include "support/random.h"
#include "targets/guest/memory.h"
#include "targets/x86/execution/flags.h"
#include "targets/x86/registers.h"

namespace pipescope::x86 {

// All that an instruction can read or change.
struct Cpu {
  using Vector = std::array<uint8_t, kVectorBytes>;

  std::array<uint64_t, 16> general{};
  std::array<uint64_t, 8> mask{};
  alignas(32) std::array<Vector, kVectorRegisters> vector{};
  std::array<Vector, 8> mmx{};  // only 8 bytes count; the rest lets SSE's handlers serve MMX too
  StatusFlags flags;
  uint64_t control_flags = 0;  // the rest of rflags
  uint32_t mxcsr = 0x1f80;
  Address rip = 0;             // while an instruction executes, the address after it
  Executed* record = nullptr;  // of the instruction that is executing

  Memory memory;
  Address thread_block = 0;
  CpuIdentity identity;
  Mode mode = Mode::bits64;
  bool has_executed_cpuid = false;
  uint64_t time_stamp = 0;
  Random entropy{0};
};

}  // namespace pipescope::x86
