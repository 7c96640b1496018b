#include "cli/diff_output.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cli/host_run.h"
#include "support/wording.h"

namespace pipescope::cli {
namespace {

using analysis::Explanation;
using run::Agreement;

std::string cpu_text(const Explanation& first, const Explanation& second, const std::string& unit,
                     const Paint& paint) {
  Table table({first.prediction.cpu, "A", "B", "change", ""}, "lrrrr");
  const auto add = [&](const std::string& name, double before, double after, bool has_share) {
    const double change = after - before;
    const bool is_same = figure_text(std::abs(change)) == figure_text(0);
    table.add({name, figure_text(before), figure_text(after),
               is_same ? "" : (change > 0 ? "+" : "") + figure_text(change),
               has_share && !is_same ? fmt::format("{:+.1f}%", 100 * change / before) : ""});
  };
  const double total = std::max(first.prediction.cycles_per_unit, second.prediction.cycles_per_unit);
  add("cycles/" + unit, first.prediction.cycles_per_unit, second.prediction.cycles_per_unit, true);
  analysis::CauseCycles greater;
  for (size_t cause = 0; cause < greater.cycles.size(); ++cause)
    greater.cycles[cause] = std::max(first.causes.cycles[cause], second.causes.cycles[cause]);
  for (const model::Cause cause : greater.ranked()) {
    if (greater[cause] >= total / 200)
      add(fmt::format("  {}", model::name_of(cause)), first.causes[cause], second.causes[cause], false);
  }
  add("instructions", first.prediction.instructions_per_unit, second.prediction.instructions_per_unit, true);
  add("µops", first.prediction.uops_per_unit, second.prediction.uops_per_unit, true);
  return table.text(paint) + (first.verdict.limit == second.verdict.limit
                                  ? fmt::format("Both are limited by {}.\n", first.verdict.limit)
                                  : fmt::format("A is limited by {}.\nB is limited by {}.\n",
                                                first.verdict.limit, second.verdict.limit));
}

std::string closeness_text(const analysis::Closeness& closeness, const std::string& doubt,
                           const Paint& paint) {
  const std::string low = fmt::format("{:+.1f}%", closeness.low);
  const std::string high = fmt::format("{:+.1f}%", closeness.high);
  const std::string range =
      fmt::format("{}, the change is {}.\n", doubt, low == high ? low : low + " to " + high);
  if (closeness.faster == analysis::Closeness::Faster::too_close)
    return paint.with("33", "It is too close to call") + ". " + range;
  return paint.bold(closeness.faster == analysis::Closeness::Faster::first ? "A is faster" : "B is faster") +
         ". " + range;
}

std::string inputs_text(const Agreement& agreement) {
  constexpr size_t kShownBytes = 64;
  if (agreement.inputs.empty()) return "";
  std::string text = "These inputs show it:\n";
  for (const run::KernelInput& input : agreement.inputs)
    text += fmt::format("  {}: {}\n", input.name, input.text(kShownBytes));
  return text;
}

std::string convention_text(const Agreement& agreement, const Paint& paint) {
  if (!agreement.has_checked_convention) return "";
  if (agreement.first_destroys.empty() && agreement.second_destroys.empty())
    return "Both preserve the callee-saved registers and the stack pointer.\n";
  std::string text;
  for (const auto& [side, names] :
       {std::pair{"A", &agreement.first_destroys}, {"B", &agreement.second_destroys}}) {
    if (names->empty()) continue;
    text +=
        fmt::format("{}: it does not preserve {}.\n",
                    paint.with("33", fmt::format("{} breaks the calling convention", side)), listed(*names));
  }
  return text;
}

std::string agreement_text(const Agreement& agreement, const Paint& paint) {
  if (agreement.outcome == Agreement::Outcome::different)
    return paint.with("1;31", "The outputs differ") + ": " + agreement.detail + ".\n" +
           inputs_text(agreement);
  if (agreement.outcome == Agreement::Outcome::not_compared) {
    return paint.with("33", "The outputs were not compared") + ": " + agreement.detail + ".\n" +
           inputs_text(agreement) + convention_text(agreement, paint);
  }
  std::string text = fmt::format(
      "{} in {} random trials: {}{}.\n", paint.with("32", "The outputs are the same"), agreement.trials,
      listed(agreement.compared), agreement.detail.empty() ? "" : " (" + agreement.detail + ")");
  if (agreement.tolerance > 0)
    text += fmt::format("Floating-point numbers count as the same within a fraction of {}.\n",
                        agreement.tolerance);
  text += agreement.edge_trials == 0
              ? "No edge values were tried.\n"
              : fmt::format("They are also the same in {} trials with edge values.\n", agreement.edge_trials);
  if (agreement.skipped_trials != 0) {
    text += fmt::format("Trials that could not run were skipped, {} in all. The first ended at {}.\n",
                        agreement.skipped_trials, agreement.skipped_because);
  }
  return text + convention_text(agreement, paint);
}

}  // namespace

std::string diff_text(const api::Diff& diff, const Paint& paint) {
  const auto& [first, second, agreement, comparisons, measured] = diff;
  auto comparison = comparisons.begin();
  std::string text;
  for (size_t index = 0; index < first.results.size(); ++index) {
    if (!first.results[index].prediction || !second.results[index].prediction) continue;
    text +=
        "\n" + cpu_text(first.explanations[index], second.explanations[index], first.program().unit, paint);
    if (comparison != comparisons.end())
      text += closeness_text(*comparison++, "With other alignments, tie-breaks and unchecked figures", paint);
  }
  if (!measured.empty()) {
    text += fmt::format("\nOn this machine, A takes {} cycles, and B {}.\n", measured_text(measured[0]),
                        measured_text(measured[1]));
    if (comparison != comparisons.end()) text += closeness_text(*comparison, "Timed in turns", paint);
  }
  return text + "\n" + agreement_text(agreement, paint);
}

}  // namespace pipescope::cli
