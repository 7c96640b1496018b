#pragma once

#include "isa/rewriter.h"
#include "targets/x86/registers.h"

namespace pipescope::x86 {

std::vector<isa::Alternative> alternatives_to(isa::Rewriter::Code code, Mode mode);

}  // namespace pipescope::x86
