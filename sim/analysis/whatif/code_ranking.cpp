// Which changes to the code a plain `whatif` tries.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/whatif/closeness.h"
#include "analysis/whatif/code_changes.h"
#include "support/parallel.h"

namespace pipescope::analysis {
namespace {

constexpr double kSmallLoop = 128;  // instructions; in a longer one, the branch and the alignment cost little
// Beyond so many instructions simulated, or written, only one way of interleaving is tried.
constexpr uint64_t kCheapRun = 400'000;
constexpr size_t kCheapCode = 2'500;

bool has_small_loop(const CodeProfile& profile) {
  const std::optional<Loop> loop = profile.busiest_loop();
  return loop && loop->closing - loop->head < kSmallLoop;
}

bool can_shorten(const Site& site) {
  isa::Instruction instruction = site.instruction;
  instruction.target->shorten(instruction);
  return site.executions > 0 && instruction.length < site.instruction.length;
}

bool is_cheap(const CodeChanger& changer, const Explanation& explanation) {
  return explanation.prediction.simulated_instructions <= kCheapRun &&
         changer.profile().sites.size() <= kCheapCode;
}

// Each list holds the variants of one kind of change.
std::vector<std::vector<CodeChange>> kinds_of_change(const CodeChanger& changer,
                                                     const Explanation& explanation) {
  std::vector<std::vector<CodeChange>> kinds = {
      {{.streams = 2, .turn = is_cheap(changer, explanation) ? 0 : 4}}};
  if (is_cheap(changer, explanation)) kinds.push_back({{.streams = 4}});
  if (std::ranges::any_of(changer.profile().sites, can_shorten))
    kinds.push_back({{.has_short_encodings = true}});
  if (!has_small_loop(changer.profile())) return kinds;

  kinds.push_back({{.unroll = 2}, {.unroll = 4}});
  const double front_end = explanation.causes[model::Cause::fetch] + explanation.causes[model::Cause::decode];
  if (is_cheap(changer, explanation) && front_end >= kLeastSaving * explanation.prediction.cycles_per_unit) {
    kinds.emplace_back();
    for (const int alignment : {0, 32, 16, 8, 4, 12, 24, 48})
      kinds.back().push_back({.alignment = alignment});
  }
  return kinds;
}

// A saving of more than a tenth outlasts other assumptions, so it is not worth the time to try them.
void doubt_small_saving(Trial& trial, const CodeChange& change, double before, const program::Plan& plan,
                        const model::Model& model) {
  const double saving = 1 - trial.cycles_per_unit / before;
  if (saving < kLeastSaving || saving > 0.1 || !model.cpu.is_real()) return;
  const Closeness closeness = weigh_change(
      model, -100 * saving, margin_of(model),
      [&](const model::Model& assumed, const SourceMaker&) { return timer_of(plan)(assumed, make_trace); },
      [&](const model::Model& assumed, const SourceMaker&) {
        return CodeChanger(plan, assumed).simulate(change).cycles_per_unit;
      });
  if (closeness.faster == Closeness::Faster::second) return;
  trial.notes.push_back(fmt::format(
      "too close to call: with other tie-breaks and unchecked figures, the change is {:+.1f}% to {:+.1f}%",
      closeness.low, closeness.high));
}

}  // namespace

CodeRanking rank_code_changes(const program::Plan& plan, const model::Model& model,
                              const Explanation& explanation) {
  CodeRanking ranking{{.cycles_per_unit = explanation.prediction.cycles_per_unit}};
  const auto unless_refused = [&](const auto& attempt) {
    try {
      attempt();
    } catch (const InputError& refusal) {
      if (std::ranges::count(ranking.not_tried, refusal.what()) == 0)
        ranking.not_tried.emplace_back(refusal.what());
    }
  };
  unless_refused([&] {
    const CodeChanger changer(plan, model);
    for (const std::vector<CodeChange>& variants : kinds_of_change(changer, explanation)) {
      unless_refused([&] {
        std::vector<Trial> trials(variants.size());
        parallel_for(trials.size(), [&](size_t index) { trials[index] = changer.simulate(variants[index]); });
        const auto best = std::ranges::min_element(trials, {}, &Trial::cycles_per_unit);
        if (is_cheap(changer, explanation))
          doubt_small_saving(*best, variants[best - trials.begin()], ranking.cycles_per_unit, plan, model);
        ranking.add(*best);
      });
    }
  });
  return ranking;
}

}  // namespace pipescope::analysis
