// What the methods of Simulator share.
#pragma once

#include <functional>

#include "api/results.h"

namespace pipescope::api {

// Fills in the results, side by side; `work` is given a model's index. A CPU that lacks an instruction is
// skipped; if all are, that is an InputError unless `may_skip_all`.
void on_each_cpu(KernelResult& result, const std::function<analysis::Prediction(size_t)>& work,
                 bool may_skip_all = false);

void predict_on_each(KernelResult& result, const analysis::PredictOptions& options = {},
                     bool may_skip_all = false);

void explain_on_each(ExplainedKernel& result, const analysis::PredictOptions& options,
                     Diagnostics& diagnostics);

// Explains both sides, and weighs the change on each CPU.
void compare_on_each(Diff& diff, Diagnostics& diagnostics);

// The warnings of each result, and why a CPU was skipped.
Diagnostics diagnostics_of(const std::vector<CpuResult>& results);

}  // namespace pipescope::api
