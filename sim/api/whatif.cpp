#include "analysis/explain/explain.h"
#include "analysis/tune/hint.h"
#include "api/each_cpu.h"
#include "api/simulator.h"
#include "model/load.h"

namespace pipescope::api {
namespace {

analysis::Closeness weigh(analysis::Planner& planner, const model::Model& shipped,
                          const WhatIfRequest& question, double change) {
  const auto changed = [&](const model::Model& assumed, const analysis::SourceMaker& source) {
    const model::Model model = model::with_settings(assumed, question.cpus.settings);
    const program::Plan& plan = planner.plan_for(model);
    return question.code ? analysis::CodeChanger(plan, model).simulate(*question.code).cycles_per_unit
                         : analysis::timer_of(plan)(model, source);
  };
  // Changed code is laid out anew, so the code as written stays where it is too.
  const auto original = [&](const model::Model& assumed, const analysis::SourceMaker& source) {
    return analysis::timer_of(planner.plan_for(assumed))(assumed,
                                                         question.code ? analysis::make_trace : source);
  };
  return analysis::weigh_change(shipped, change, analysis::margin_of(shipped), original, changed);
}

WhatIf rank(const program::Plan& plan, const model::Model& model) {
  const analysis::Explanation explanation = analysis::explain(plan, model);
  return {.limit = explanation.verdict.limit,
          .cpu_changes = analysis::rank_cpu_changes(plan, model, explanation),
          .code_changes = analysis::rank_code_changes(plan, model, explanation),
          .reordered = tune::cycles_when_reordered(plan, model, explanation)};
}

WhatIf try_change(analysis::Planner& planner, const model::Model& shipped, double before,
                  const WhatIfRequest& question, Diagnostics& diagnostics) {
  const model::Model model = model::with_settings(shipped, question.cpus.settings);
  const program::Plan& plan = planner.plan_for(model);
  WhatIf answer;
  if (!question.code) {
    const analysis::Prediction after = analysis::predict(plan, model, {.checks_lifted_limits = true});
    add_new(diagnostics, after.warnings);
    answer.asked = {.cycles_per_unit = after.cycles_per_unit};
  } else if (const analysis::CodeChanger changer(plan, model); question.tries_every_alignment) {
    answer.alignment = changer.alignment();
    answer.alignments = changer.simulate_alignments(*question.code);
    answer.asked = std::ranges::min(answer.alignments, {}, &analysis::Trial::cycles_per_unit);
  } else {
    answer.asked = changer.simulate(*question.code);
  }

  analysis::Trial& trial = *answer.asked;
  for (const std::string& setting : question.cpus.settings) {
    trial.change += (trial.change.empty() ? "" : ", ") + setting;
    trial.options.insert(trial.options.end(), {"--set", setting});
  }
  trial.saving = analysis::rounded(before - trial.cycles_per_unit);
  if (!question.tries_every_alignment)
    answer.closeness = weigh(planner, shipped, question, -100 * trial.saving / before);
  for (analysis::Trial& aligned : answer.alignments)
    aligned.saving = analysis::rounded(before - aligned.cycles_per_unit);
  return answer;
}

}  // namespace

Answer<std::vector<ChangedKernel>> Simulator::whatif(const WhatIfRequest& request) {
  const Task task(&request.control);
  Answer<std::vector<ChangedKernel>> answer;
  const Models shipped = models({request.cpus.names}, answer.diagnostics);
  for (const Kernel& kernel : kernels(request.kernels)) {
    ChangedKernel& result = answer.value.emplace_back(ChangedKernel{{kernel, shipped}});
    predict_on_each(result);
    add_new(answer.diagnostics, diagnostics_of(result.results));
    result.answers.resize(shipped->size());
    for (size_t index = 0; index < shipped->size(); ++index) {
      const model::Model& model = (*shipped)[index];
      const std::optional<analysis::Prediction>& before = result.results[index].prediction;
      if (!before) continue;
      result.answers[index] =
          request.code || !request.cpus.settings.empty()
              ? try_change(*kernel, model, before->cycles_per_unit, request, answer.diagnostics)
              : rank(kernel->plan_for(model), model);
    }
  }
  return answer;
}

}  // namespace pipescope::api
