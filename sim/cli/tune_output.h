#pragma once

#include "api/results.h"
#include "cli/output.h"

namespace pipescope::cli {

// What was changed and why that helps, then the two versions side by side.
std::string tuned_text(const api::Tuned& tuned, const std::string& output, const Paint& paint);

// What reordering would save on one CPU, and the command that does it. Empty if there is no saving.
std::string reordering_text(const Arguments& arguments, const api::CpuResult& result,
                            std::optional<double> reordered);

}  // namespace pipescope::cli
