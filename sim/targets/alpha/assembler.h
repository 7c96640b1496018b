#pragma once

#include "program/load.h"
#include "program/text/translation.h"
#include "support/process.h"

namespace pipescope::alpha {

// One of the GNU cross tools: "as" or "gcc".
Tool cross_tool(const std::string& name);

// Assembly, with or without the preprocessor, or C.
program::Translation translate(const program::SourceText& source, const program::LoadOptions& options);

}  // namespace pipescope::alpha
