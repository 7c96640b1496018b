#pragma once

#include "targets/x86/text/statements.h"

namespace pipescope::x86::text {

// Rewrites MASM as GNU assembly in Intel syntax. llvm-ml would give a COFF file without lines, and takes
// neither a bare snippet nor several instructions on a line. Throws InputError for what it does not know.
std::vector<Statement> masm_to_gnu(std::vector<Line>& lines, bool is_32_bit);

}  // namespace pipescope::x86::text
