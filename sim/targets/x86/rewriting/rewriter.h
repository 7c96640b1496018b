// rewriting/ encodes and prints the instructions that `tune` changes.
#pragma once

#include "isa/rewriter.h"
#include "targets/x86/registers.h"

namespace pipescope::x86 {

const isa::Rewriter& rewriter(Mode mode);

}  // namespace pipescope::x86
