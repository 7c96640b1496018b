#include "api/each_cpu.h"

#include <fmt/format.h>

#include "analysis/explain/explain.h"
#include "api/cpus.h"
#include "model/load.h"
#include "support/parallel.h"

namespace pipescope::api {
namespace {

// " (core2 has it)": the first built-in model that has the extension, classic ones first.
std::string who_has(const std::string& extension) {
  for (const std::string& name : every_cpu()) {
    const model::Identity cpu = model::builtin_identity(name);
    if (cpu.is_real() && cpu.target->name() == extension) return fmt::format(" ({} does)", name);
    if (!cpu.models.empty() && std::ranges::count(cpu.extensions, extension) != 0)
      return fmt::format(" ({} has it)", name);
  }
  return "";
}

}  // namespace

void on_each_cpu(KernelResult& result, const std::function<analysis::Prediction(size_t)>& work,
                 bool may_skip_all) {
  const std::vector<model::Model>& models = *result.models;
  std::vector<CpuResult>& results = result.results;
  results.resize(models.size());
  std::vector<std::string> missing(models.size());
  parallel_for(models.size(), [&](size_t index) {
    results[index].cpu = models[index].name;
    try {
      results[index].prediction = work(index);
    } catch (const lowering::MissingExtension& lack) {
      results[index].skipped = lack.what();
      missing[index] = lack.extension;
    }
  });
  if (!may_skip_all &&
      std::ranges::none_of(results, [](const CpuResult& each) { return each.prediction.has_value(); })) {
    std::vector<std::string> reasons;
    std::ranges::transform(results, std::back_inserter(reasons), &CpuResult::skipped);
    throw InputError(fmt::format("{}{}", fmt::join(reasons, "\n"), who_has(missing.back())));
  }
}

void predict_on_each(KernelResult& result, const analysis::PredictOptions& options, bool may_skip_all) {
  const auto predict = [&](size_t index) {
    const model::Model& model = (*result.models)[index];
    return analysis::predict(result.kernel->plan_for(model), model, options);
  };
  on_each_cpu(result, predict, may_skip_all);
}

Diagnostics diagnostics_of(const std::vector<CpuResult>& results) {
  Diagnostics all;
  for (const CpuResult& result : results) {
    Diagnostics own = result.prediction ? result.prediction->warnings
                                        : Diagnostics{{"skipped", "", result.skipped + "; skipped"}};
    // A plan does not know which CPU it is for.
    for (Diagnostic& each : own) each.place += each.code == "dispatched" ? " on " + result.cpu : "";
    add_new(all, own);
  }
  return all;
}

void explain_on_each(ExplainedKernel& result, const analysis::PredictOptions& options,
                     Diagnostics& diagnostics) {
  result.explanations.resize(result.models->size());
  const auto explain = [&](size_t index) {
    const model::Model& model = (*result.models)[index];
    result.explanations[index] =
        analysis::explain(result.kernel->plan_for(model), model, {.predict = options});
    return result.explanations[index].prediction;
  };
  on_each_cpu(result, explain, result.secrets.has_value());
  add_new(diagnostics, diagnostics_of(result.results));
}

}  // namespace pipescope::api
