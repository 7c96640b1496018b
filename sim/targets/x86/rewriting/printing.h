#pragma once

#include "isa/rewriter.h"
#include "targets/x86/registers.h"

namespace pipescope::x86 {

// Runs llvm-mc, since what it prints is what it and GNU as read.
std::vector<std::string> print_instructions(std::span<const isa::SymbolicInstruction> instructions,
                                            isa::Dialect dialect, Mode mode);

}  // namespace pipescope::x86
