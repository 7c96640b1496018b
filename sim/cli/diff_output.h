#pragma once

#include "api/results.h"
#include "cli/output.h"

namespace pipescope::cli {

// A table for each CPU, which version is faster, and whether their outputs agree.
std::string diff_text(const api::Diff& diff, const Paint& paint);

}  // namespace pipescope::cli
