// targets/x86/ decodes instructions with Zydis, computes what they compute, and assembles and links them. It
// knows nothing of timing.
#pragma once

#include "isa/target.h"
#include "targets/guest/memory.h"
#include "targets/guest/trap.h"

namespace pipescope::x86 {

using namespace isa;
using guest::Access;
using guest::Memory;
using guest::Trap;

enum class Mode : uint8_t { bits64, bits32 };

// General registers, numbered as they are encoded.
enum GeneralRegister : uint8_t {
  rax,
  rcx,
  rdx,
  rbx,
  rsp,
  rbp,
  rsi,
  rdi,
  r8,
  r9,
  r10,
  r11,
  r12,
  r13,
  r14,
  r15
};

std::string name_of(Register reg);
Register register_named(std::string_view name);

}  // namespace pipescope::x86
