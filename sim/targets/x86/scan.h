#pragma once

#include "program/scan.h"
#include "targets/x86/registers.h"

namespace pipescope::x86 {

// The instruction at the start of `code`, if it is one.
std::optional<program::Scanned> scan(std::string_view code, isa::Address address, Mode mode = Mode::bits64);

}  // namespace pipescope::x86
