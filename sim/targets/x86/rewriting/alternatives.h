#pragma once

#include "isa/rewriter.h"

namespace pipescope::x86 {

std::vector<isa::Alternative> alternatives_to(isa::Rewriter::Code code);

}  // namespace pipescope::x86
