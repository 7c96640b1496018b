#pragma once

#include "targets/x86/text/statements.h"
#include "targets/x86/text/syntax.h"

namespace pipescope::x86::text {

// Rewrites what people and compilers write into what llvm-mc takes, and warns where it could mean otherwise.
std::vector<Statement> tidy(std::vector<Statement> statements, const std::vector<Line>& lines, Syntax syntax,
                            Translation& translation);

}  // namespace pipescope::x86::text
