#include <fmt/core.h>

#include "api/each_cpu.h"
#include "api/simulator.h"

namespace pipescope::api {

void compare_on_each(Diff& diff, Diagnostics& diagnostics) {
  const Models& cpus = diff.first.models;
  explain_on_each(diff.first, {}, diagnostics);
  explain_on_each(diff.second, {}, diagnostics);
  const std::string& first_unit = diff.first.program().unit;
  const std::string& second_unit = diff.second.program().unit;
  if (first_unit != second_unit)
    diagnostics.push_back(
        {"different-units", "", fmt::format("A is timed per {}, and B per {}", first_unit, second_unit)});
  for (size_t index = 0; index < cpus->size() && first_unit == second_unit; ++index) {
    const auto& before = diff.first.results[index].prediction;
    const auto& after = diff.second.results[index].prediction;
    if (!before || !after) continue;
    const model::Model& model = (*cpus)[index];
    diff.comparisons.push_back(analysis::weigh_change(
        model, 100 * (after->cycles_per_unit / before->cycles_per_unit - 1),
        analysis::margin_of(model, diff.first.explanations[index], diff.second.explanations[index]),
        analysis::timer_of(diff.first.kernel->plan_for(model)),
        analysis::timer_of(diff.second.kernel->plan_for(model))));
  }
}

Answer<Diff> Simulator::diff(const DiffRequest& request) {
  const Task task(&request.control);
  Answer<Diff> answer;
  const Models cpus = models(request.cpus, answer.diagnostics);
  std::vector<Kernel> sides;
  for (Kernels side : {request.kernels, request.second.value_or(Kernels{})}) {
    side.options.reads_types = true;
    std::ranges::copy(kernels(side), std::back_inserter(sides));
  }
  if (sides.size() != 2) {
    throw InputError(
        sides.size() == 1
            ? "diff needs a second kernel, two marked regions, or an option such as --cflags-b"
            : fmt::format("diff compares two kernels, but the marked regions make {}", sides.size()));
  }
  Diff& diff = answer.value = {{{sides[0], cpus}}, {{sides[1], cpus}}, {.detail = "--no-check was given"}};
  compare_on_each(diff, answer.diagnostics);
  if (request.measures) race(diff, request, answer.diagnostics);
  // Cycles for different units of work cannot be ranked.
  if (diff.first.program().unit != diff.second.program().unit) diff.comparisons.clear();
  if (request.check)
    diff.agreement = run::compare_outputs(sides[0]->plan_for(cpus->front()),
                                          sides[1]->plan_for(cpus->front()), *request.check);
  return answer;
}

}  // namespace pipescope::api
