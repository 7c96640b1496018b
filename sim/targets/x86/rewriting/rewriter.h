// rewriting/ encodes and prints the instructions that `tune` changes.
#pragma once

#include "isa/rewriter.h"

namespace pipescope::x86 {

const isa::Rewriter& rewriter();

}  // namespace pipescope::x86
