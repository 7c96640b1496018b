#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "api/each_cpu.h"
#include "api/simulator.h"
#include "api/targets.h"
#include "isa/target.h"
#include "support/error.h"
#include "support/text.h"

namespace pipescope::api {
namespace {

using tune::Finalist;
using Finalists = std::vector<const Finalist*>;

constexpr double kLeastGain = 0.005;
constexpr double kTie = 0.005;  // between finalists, on the models as they are
constexpr double kDoubtOfHostModel =
    0.03;  // a version that it puts so far behind may still win on the hardware
constexpr size_t kMostWeighed = 4;
constexpr size_t kMostConfirmations = 2;
constexpr double kSecondsForEachVersion = 0.1;

std::optional<isa::RegisterSet> registers_named(const std::vector<std::string>& names,
                                                const isa::Target& target) {
  std::optional<isa::RegisterSet> set;
  for (const std::string& name : names) {
    const isa::Register reg = target.register_named(name);
    if (!reg) throw InputError("--result " + name + ": expected a register, such as rax or xmm0");
    set = set.value_or(0) | isa::bit_of(reg);
  }
  return set;
}

// Chooses among the finalists by the models, and checks the one that it chooses.
class Jury {
 public:
  Jury(const tune::Job& job, const KernelResult& original, const std::vector<std::string>& results)
      : models_(job.models), original_(*original.kernel), check_{results} {
    for (const CpuResult& result : original.results) {
      if (result.prediction) cycles_.push_back(result.prediction->cycles_per_unit);
    }
    if (!results.empty() || !std::holds_alternative<program::Snippet>(original.program().kernel)) return;
    isa::RegisterSet written = 0;
    const tune::Profile profile(original_.plan_for(*models_.front()), *models_.front());
    uint8_t vector_bytes = 32;
    for (const auto& [address, visits] : profile.visits()) {
      written |= isa::use_of(*visits.instruction).written;
      vector_bytes = std::max(vector_bytes, isa::vector_bytes_of(*visits.instruction));
    }
    for (const isa::Register reg :
         isa::registers_in(written, vector_bytes, original.program().image.target->address_bytes()))
      check_.results.push_back(original.program().image.target->name_of(reg));
  }

  double mean_ratio(const Finalist& finalist) const {
    return std::transform_reduce(finalist.cycles.begin(), finalist.cycles.end(), cycles_.begin(), 0.0,
                                 std::plus(), std::divides()) /
           static_cast<double>(cycles_.size());
  }

  // Those that are slower on no CPU, the fastest first. The hardware has the last word on `host`.
  Finalists shortlist(const std::vector<Finalist>& all, const model::Model* host) const {
    Finalists kept;
    for (const Finalist& finalist : all) {
      bool is_slower = false;
      for (size_t i = 0; i < models_.size(); ++i)
        is_slower |= finalist.cycles[i] > cycles_[i] * (models_[i] == host ? 1 + kDoubtOfHostModel : 1.0005);
      if (!is_slower && (host != nullptr || mean_ratio(finalist) < 1 - kLeastGain)) kept.push_back(&finalist);
    }
    std::ranges::stable_sort(kept, {},
                             [&](const Finalist* each) { return std::round(1000 * mean_ratio(*each)); });
    return kept;
  }

  // Of those that tie for first place, the one that loses least under other assumptions goes to the front.
  void prefer_sturdy(Finalists& finalists) const {
    const auto ties = std::ranges::count_if(finalists, [&](const Finalist* each) {
      return mean_ratio(*each) < mean_ratio(*finalists.front()) + kTie;
    });
    if (ties < 2) return;
    std::vector<double> worst(std::min<size_t>(ties, kMostWeighed));
    for (size_t i = 0; i < worst.size(); ++i) worst[i] = std::round(worst_change(*finalists[i]));
    const auto sturdiest = finalists.begin() + (std::ranges::min_element(worst) - worst.begin());
    std::rotate(finalists.begin(), sturdiest, sturdiest + 1);
  }

  run::Agreement compare(analysis::Planner& kernel) const {
    return run::compare_outputs(original_.plan_for(*models_.front()), kernel.plan_for(*models_.front()),
                                check_);
  }

 private:
  double worst_change(const Finalist& finalist) const {
    double sum = 0;
    for (size_t i = 0; i < models_.size(); ++i) {
      const model::Model& model = *models_[i];
      sum += analysis::weigh_change(model, 100 * (finalist.cycles[i] / cycles_[i] - 1), {},
                                    analysis::timer_of(original_.plan_for(model)),
                                    analysis::timer_of(finalist.kernel->plan_for(model)))
                 .high;
    }
    return sum;
  }

  const std::vector<const model::Model*>& models_;
  analysis::Planner& original_;
  run::ComparisonOptions check_;
  std::vector<double> cycles_;
};

// In each round the two met much the same noise, so the median ratio holds on a busy host too.
double time_ratio(const run::Measurement& version, const run::Measurement& original) {
  if (!version.is_noisy() && !original.is_noisy()) return version.cycles_per_unit / original.cycles_per_unit;
  std::vector<double> ratios(version.rounds.size());
  std::ranges::transform(version.rounds, original.rounds, ratios.begin(),
                         [](double own, double other) { return other > 0 ? own / other : 1; });
  std::ranges::sort(ratios);
  return ratios[ratios.size() / 2];
}

size_t region_of(const TuneRequest& request, const std::vector<Kernel>& regions) {
  if (regions.size() > 1 && !request.region)
    throw InputError(fmt::format("{} has {} marked regions; choose one with --region",
                                 request.kernels.names.front(), regions.size()));
  if (request.region.value_or(1) > regions.size())
    throw InputError(
        fmt::format("--region {}: the last region is number {}", *request.region, regions.size()));
  return request.region.value_or(1) - 1;
}

}  // namespace

const Finalist* Simulator::pick_on_host(const Finalists& finalists, const TuneRequest& request,
                                        Answer<Tuned>& answer) {
  Tuned& tuned = answer.value;
  std::vector<const program::Program*> programs = {&tuned.first.program()};
  for (const Finalist* finalist : finalists) programs.push_back(&finalist->kernel->program());
  MeasureRequest heat = request;
  heat.is_quick = true;
  heat.longest_wait = kSecondsForEachVersion * static_cast<double>(programs.size());
  const std::vector<run::Measurement> times = measure_on_host(programs, heat);
  tuned.timed_versions = finalists.size();

  // The fastest of many owes something to luck, so it has to win again.
  std::vector<size_t> order(finalists.size());
  std::iota(order.begin(), order.end(), 1);
  std::ranges::stable_sort(order, {}, [&](size_t i) { return time_ratio(times[i], times[0]); });
  order.resize(std::min(order.size(), kMostConfirmations));
  for (const size_t i : order) {
    if (time_ratio(times[i], times[0]) > 1 - kLeastGain) break;
    Diff duel{{{tuned.first.kernel}}, {{finalists[i - 1]->kernel}}};
    Diagnostics diagnostics;
    race(duel, request, diagnostics);
    if (duel.comparisons.back().faster != analysis::Closeness::Faster::second ||
        !duel.measured[1].mismatch.empty())
      continue;
    tuned.measured = duel.measured;
    tuned.comparisons = duel.comparisons;
    add_new(answer.diagnostics, diagnostics);
    return finalists[i - 1];
  }
  return nullptr;
}

Answer<Tuned> Simulator::tune(const TuneRequest& request) {
  const Task task(&request.control);
  Answer<Tuned> answer;
  Tuned& tuned = answer.value;
  const Models cpus = models(request.cpus, answer.diagnostics,
                             native_host() != nullptr ? std::vector<std::string>{"host"} : classic_cpus());
  Kernels wanted = request.kernels;
  wanted.options.reads_types = true;
  // The kernel is read more than once.
  if (wanted.names.front() == "-" && !wanted.options.input)
    wanted.options.input = read_standard_input([](std::string_view) { return kFileLimit; });
  const std::vector<Kernel> regions = kernels(wanted);
  tune::Job job{wanted.names.front(), wanted.options, region_of(request, regions), request.output};
  KernelResult original{regions[job.region], cpus};
  predict_on_each(original);
  tuned.first = tuned.second = {{original.kernel, cpus}};

  const model::Model* own = nullptr;
  for (size_t i = 0; i < cpus->size(); ++i) {
    if (!original.results[i].prediction) continue;
    job.models.push_back(&(*cpus)[i]);
    if (request.measures && request.cpus.settings.empty() && native_host() != nullptr &&
        is_of_host((*cpus)[i]))
      own = job.models.back();
  }
  job.promises = {registers_named(request.results, *original.program().image.target),
                  request.has_separate_buffers};
  job.budget = request.budget;
  const tune::Tuning tuning = tune::find_finalists(job, *original.kernel);
  add_new(answer.diagnostics, tuning.diagnostics);

  const Jury jury(job, original, request.results);
  const auto pick = [&](const Finalists& finalists) -> const Finalist* {
    if (finalists.empty()) return nullptr;
    return own != nullptr ? pick_on_host(finalists, request, answer) : finalists.front();
  };
  const auto shortlist = [&] {
    Finalists finalists = jury.shortlist(tuning.finalists, own);
    if (own == nullptr) jury.prefer_sturdy(finalists);
    return finalists;
  };
  const Finalist* winner = nullptr;
  try {
    winner = pick(shortlist());
  } catch (const InputError& refusal) {
    answer.diagnostics.push_back({"not-measured", "", std::string(refusal.what()) + "; so the model chose"});
    own = nullptr;
    winner = pick(shortlist());
  }

  if (winner != nullptr) tuned.agreement = jury.compare(*winner->kernel);
  if (tuned.agreement.outcome == run::Agreement::Outcome::different) {
    answer.diagnostics.push_back(
        {"version-rejected", "",
         "the fastest version was dropped, since its outputs differ: " + tuned.agreement.detail});
    winner = nullptr;
    tuned.measured.clear();
    tuned.comparisons.clear();
  }
  if (winner == nullptr) tuned.agreement = jury.compare(*original.kernel);

  const std::vector<analysis::Closeness> as_measured = std::exchange(tuned.comparisons, {});
  if (winner != nullptr) tuned.second.kernel = winner->kernel;
  compare_on_each(tuned, answer.diagnostics);
  tuned.comparisons.insert(tuned.comparisons.end(), as_measured.begin(), as_measured.end());
  tuned.source = winner != nullptr ? winner->text : tuning.unchanged;
  if (winner != nullptr) tuned.changes = winner->changes;
  tuned.replaces = tuning.object;
  tuned.origin = tuning.origin;
  tuned.loop = tuning.loop;
  tuned.expanded_macros = winner != nullptr ? tuning.expanded_macros : 0;
  tuned.trials = tuning.trials;
  tuned.was_interrupted = request.budget.is_interrupted();
  return answer;
}

}  // namespace pipescope::api
