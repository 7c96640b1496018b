#pragma once

#include "isa/target.h"
#include "targets/x86/registers.h"

namespace pipescope::x86 {

const isa::Target& target(Mode mode = Mode::bits64);
const program::Toolchain& toolchain(Mode mode);

inline Mode mode_of(const isa::Target& target) {
  return target.address_bytes() == 4 ? Mode::bits32 : Mode::bits64;
}

}  // namespace pipescope::x86
