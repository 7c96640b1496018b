#pragma once

#include "isa/rewriter.h"

namespace pipescope::x86 {

// Runs llvm-mc, since what it prints is what it and GNU as read.
std::vector<std::string> print_instructions(std::span<const isa::SymbolicInstruction> instructions,
                                            isa::Dialect dialect);

}  // namespace pipescope::x86
