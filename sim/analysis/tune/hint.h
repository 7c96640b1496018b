#pragma once

#include <optional>

#include "analysis/explain/explanation.h"

namespace pipescope::tune {

// About how many cycles a unit takes in a better order, if a brief search finds one that saves enough to
// tell.
std::optional<double> cycles_when_reordered(const program::Plan& plan, const model::Model& model,
                                            const analysis::Explanation& explanation);

}  // namespace pipescope::tune
