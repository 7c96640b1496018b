#include "analysis/whatif/closeness.h"

#include <fmt/format.h>

#include <random>
#include <unordered_map>

#include "model/figures.h"
#include "model/load.h"
#include "support/parallel.h"

namespace pipescope::analysis {
namespace {

constexpr size_t kAssumptions = 8;
// On a real CPU, what no model has moves a kernel by about so many percent.
constexpr Margin kRealMargin{.change = 2, .throughout = 2};
constexpr Margin kScheduleMargin{.change = 6, .throughout = 1};
constexpr Margin kImaginaryMargin{.change = 0.5, .throughout = 0.5};

// The same instructions, some bytes further on in memory.
class ShiftedCode final : public InstructionSource {
 public:
  ShiftedCode(std::unique_ptr<InstructionSource> source, uint32_t bytes)
      : source_(std::move(source)), bytes_(bytes) {}

  void start(uint64_t units) override { source_->start(units); }
  size_t fill(std::span<isa::Executed> out) override { return source_->fill(out); }

  void adjust(std::span<pipeline::Step> steps) override {
    for (pipeline::Step& step : steps) {
      const auto [entry, is_new] = shifted_.try_emplace(step.operation, *step.operation);
      if (is_new) entry->second.address += bytes_;
      step.operation = &entry->second;
      step.next_address += bytes_;
    }
  }

 private:
  std::unique_ptr<InstructionSource> source_;
  uint32_t bytes_;
  std::unordered_map<const pipeline::Operation*, pipeline::Operation> shifted_;
};

// Each doubtful queue is up to an eighth larger or smaller, and each doubtful latency of memory or a
// misprediction up to a fifth. The figures that settle ties between ports move whatever their status.
std::vector<std::string> other_figures(model::Model model, uint32_t seed) {
  std::minstd_rand random(seed);
  std::vector<std::string> settings;
  const auto move = [&](const std::string& key, int value, int reach, int least, int most) {
    const int step = static_cast<int>(random() % 3) - 1;
    if (reach != 0 && model.status_of(key) != model::Status::kChosen)
      settings.push_back(fmt::format("{}={}", key, std::clamp(value + step * reach, least, most)));
  };
  for (const model::Figure& figure : model::figures(model)) {
    const int* const* value = std::get_if<int*>(&figure.value);
    if (value == nullptr) continue;
    const bool is_doubtful = model::is_doubtful(model.status_of(figure.key()));
    int reach = 0;
    if (is_doubtful && figure.kind == model::Figure::Kind::size && figure.cause == model::Cause::window)
      reach = **value / 8;
    if (is_doubtful && figure.kind == model::Figure::Kind::latency) reach = **value / 5;
    if (figure.section == "rename" && figure.kind == model::Figure::Kind::shape &&
        figure.cause == model::Cause::port)
      reach = 1 + **value / 4;
    move(figure.key(), **value, reach, figure.least, figure.most);
  }
  if (model.status_of("rename.slot_ranks") != model::Status::kChosen) {
    std::ranges::rotate(model.rename.slot_ranks, model.rename.slot_ranks.begin() + seed / 2 % 4);
    settings.push_back(fmt::format("rename.slot_ranks=[{}]", fmt::join(model.rename.slot_ranks, ",")));
  }
  for (const model::Scheduler& scheduler : model.schedulers) {
    const std::string key = "scheduler." + scheduler.name + ".size";
    if (model::is_doubtful(model.status_of(key)))
      move(key, scheduler.size, scheduler.size / 8, 1, model::kMaxSize);
  }
  return settings;
}

}  // namespace

Closeness call_between(std::string cpu, double change, double low, double high, Margin margin) {
  Closeness result{std::move(cpu), rounded(change), rounded(std::min(low, change)),
                   rounded(std::max(high, change))};
  if (std::abs(change) < margin.change) return result;
  if (result.low >= margin.throughout) result.faster = Closeness::Faster::first;
  if (result.high <= -margin.throughout) result.faster = Closeness::Faster::second;
  return result;
}

Closeness weigh_change(const model::Model& model, double change, Margin margin, const VersionTimer& first,
                       const VersionTimer& second) {
  std::vector<double> changes(kAssumptions);
  parallel_for(kAssumptions, [&](size_t index) {
    const auto seed = static_cast<uint32_t>(index + 1);
    const model::Model other =
        model.cpu.is_real() ? model::with_settings(model, other_figures(model, seed)) : model;
    // Linkers keep functions on 16-byte boundaries.
    const SourceMaker shifted = [&](const program::Plan& plan, const isa::CpuIdentity& cpu) {
      return std::make_unique<ShiftedCode>(make_trace(plan, cpu), 16 * (seed % 4));
    };
    changes[index] = 100 * (second(other, shifted) / first(other, shifted) - 1);
  });
  const auto [low, high] = std::ranges::minmax(changes);
  return call_between(model.name, change, low, high, margin);
}

Margin margin_of(const model::Model& model) {
  return model.cpu.is_real() ? kRealMargin : kImaginaryMargin;
}

Margin margin_of(const model::Model& model, const Explanation& first, const Explanation& second) {
  const double greater_bound = std::max(first.bounds.front().cycles, second.bounds.front().cycles);
  const double lesser_time = std::min(first.prediction.cycles_per_unit, second.prediction.cycles_per_unit);
  const bool differ_in_schedule = first.prediction.uops_per_unit == second.prediction.uops_per_unit &&
                                  greater_bound <= lesser_time * (1 + kRealMargin.change / 100);
  return model.cpu.is_real() && differ_in_schedule ? kScheduleMargin : margin_of(model);
}

VersionTimer timer_of(const program::Plan& plan) {
  return [&plan](const model::Model& model, const SourceMaker& source) {
    return predict(plan, model, {.make_source = source, .is_brief = true}).cycles_per_unit;
  };
}

}  // namespace pipescope::analysis
