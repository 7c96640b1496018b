#pragma once

#include "support/process.h"
#include "targets/x86/target.h"
#include "targets/x86/text/statements.h"

namespace pipescope::x86::text {

Tool llvm_mc();
std::string triple_option(Mode mode);

// Runs llvm-mc on statements of GNU assembly, and fills in the translation's object file and lines.
// A line mark is a relocation that does nothing, with the line's index as its addend: unlike a label it may
// be repeated by a macro, and so tells the line within the macro.
void assemble(const std::vector<Statement>& statements, const std::vector<Line>& lines, bool starts_in_intel,
              Translation& translation);

}  // namespace pipescope::x86::text
