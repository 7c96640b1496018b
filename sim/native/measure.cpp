#include "native/measure.h"

#include <fmt/core.h>

#include <deque>
#include <thread>

#include "native/bench.h"
#include "support/task.h"

namespace pipescope::native {
namespace {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

struct Effort {
  size_t batches;
  size_t samples_a_batch;
  Seconds pause;  // between batches, so that they meet the host in different moods
  Seconds longest_wait;
};

constexpr Effort kThorough{10, 40, Seconds(0.08), Seconds(9.5)};
constexpr Effort kQuick{3, 15, Seconds(0), Seconds(0.5)};

// One candidate's sandbox, and what has come of it so far.
struct Entrant {
  Bench bench;
  Measurement result;
  std::optional<Estimator> estimator;

  Entrant(const run::Candidate& candidate, const Effort& effort, const MeasureOptions& options,
          CoreChoice core)
      : bench(*candidate.plan, options.units, core) {
    result.is_checked = candidate.expected != nullptr && candidate.expected->is_repeatable;
    if (result.is_checked) result.mismatch = bench.compare_with(*candidate.expected);
    // A long sample is precise by itself.
    estimator.emplace(options.full_width, effort.batches,
                      std::min(effort.samples_a_batch, 5 * bench.samples_a_burst()));
  }

  // Returns true if that completed a batch.
  bool take_turn() {
    const std::vector<Sample> burst = bench.burst();
    std::vector<double> cycles(burst.size());
    std::ranges::transform(burst, cycles.begin(), &Sample::cycles_per_unit);
    std::ranges::sort(cycles);
    result.rounds.push_back(cycles[cycles.size() / 2]);
    return estimator->add(burst);
  }
};

void collect(std::deque<Entrant>& entrants, const std::string& name, const Effort& effort,
             const MeasureOptions& options) {
  const Clock::time_point start = Clock::now();
  const Seconds longest_wait = options.longest_wait ? Seconds(*options.longest_wait) : effort.longest_wait;
  while (true) {
    bool ended_batch = false;
    for (Entrant& entrant : entrants) ended_batch |= entrant.take_turn();
    const Seconds elapsed = Clock::now() - start;
    if (elapsed > longest_wait ||
        std::ranges::all_of(entrants, [](const Entrant& each) { return each.estimator->is_done(); }))
      return;
    stop_if_cancelled();
    report_progress({name, "quiet batches",
                     std::min(entrants.front().estimator->batches_done(), effort.batches), effort.batches,
                     elapsed.count()});
    if (ended_batch) std::this_thread::sleep_for(effort.pause);
  }
}

Diagnostics caveats(const program::Plan& plan, const MeasureOptions& options, const Measurement& result) {
  constexpr double kShortCall = 200;  // cycles
  Diagnostics warnings;
  const auto* function = std::get_if<program::Function>(&plan.program.kernel);
  if (function && !function->takes_units() && result.cycles_per_unit < kShortCall) {
    warnings.push_back({"call-overhead", plan.program.name,
                        "the measured time includes a few cycles for making each call; mark the body as a "
                        "region, or give the function an `n`, to leave them out"});
  }
  if (plan.depends_on_cpu) {
    warnings.push_back({"depends-on-cpu", plan.program.name,
                        "the kernel asks `cpuid`, so the host may take a path that the simulator does not"});
  }
  if (options.full_width == 0 && result.full_width > 0) {
    warnings.push_back(
        {"unknown-width", "",
         fmt::format("no model gives this core's width, so it is taken as {}; if the core is wider, a busy "
                     "sibling thread went unnoticed",
                     result.full_width)});
  }
  return warnings;
}

Measurement conclude(Entrant& entrant, const program::Plan& plan, const MeasureOptions& options) {
  auto& [bench, result, estimator] = entrant;
  static_cast<Estimate&>(result) = estimator->estimate();
  result.method = bench.counts_cycles() ? "perf" : "tsc";
  result.full_width = estimator->full_width();
  result.warnings = caveats(plan, options, result);
  if (bench.has_met_denormals()) {
    result.warnings.push_back(
        {"denormals", plan.program.name,
         "the kernel met denormal numbers, which slow some cores; the simulator leaves that out. "
         "In --args, `floats` and `doubles` hold none, and a factor of 1.0 keeps data that is scaled in "
         "place "
         "from shrinking"});
  }
  return result;
}

}  // namespace

std::vector<Measurement> measure(std::span<const run::Candidate> candidates, const MeasureOptions& options) {
  const Effort& effort = options.is_quick ? kQuick : kThorough;
  std::deque<Entrant> entrants;
  const CoreChoice core = choose_core();  // one for all, since each core has neighbours of its own
  for (const run::Candidate& candidate : candidates) entrants.emplace_back(candidate, effort, options, core);
  collect(entrants, candidates.front().plan->program.name, effort, options);
  std::vector<Measurement> results;
  results.reserve(candidates.size());
  for (size_t index = 0; index < candidates.size(); ++index)
    results.push_back(conclude(entrants[index], *candidates[index].plan, options));
  return results;
}

}  // namespace pipescope::native
