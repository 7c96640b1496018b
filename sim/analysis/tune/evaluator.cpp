#include "analysis/tune/evaluator.h"

#include <algorithm>
#include <utility>

#include "pipeline/core.h"

namespace pipescope::tune {
namespace {

constexpr size_t kBriefInstructions = 800;  // and as many as the window holds
constexpr size_t kFullLengthFactor = 8;
constexpr size_t kMostPlacedOperations = 20'000;

// A replay is too short to warm a cache.
model::Model with_data_in_cache(model::Model model) {
  model.l1d.kilobytes = model.l2.kilobytes = 0;
  return model;
}

// By least squares, which evens out retirement's bursts.
double slope_of(const std::vector<pipeline::Cycle>& cycles) {
  const double middle = static_cast<double>(cycles.size() - 1) / 2;
  double product = 0;
  double square = 0;
  for (size_t i = 0; i < cycles.size(); ++i) {
    const double distance = static_cast<double>(i) - middle;
    product += distance * static_cast<double>(cycles[i]);
    square += distance * distance;
  }
  return square == 0 ? 0 : product / square;
}

}  // namespace

Evaluator::Evaluator(const Profile& profile, const Block& block)
    : profile_(profile),
      block_(block),
      model_(with_data_in_cache(profile.model())),
      lowering_(model_, [&profile](Address address) { return profile.plan().place(address); }) {
  const std::vector<isa::Executed>& executed = profile.executed();
  for (size_t i = 0; i + block.as_written().size() <= executed.size(); ++i) {
    const Address address = executed[i].instruction->address;
    if (profile.original(address) != block.begin()) continue;
    starts_.push_back(i);
    copies_.push_back(address);
  }
  std::ranges::sort(copies_);
  copies_.erase(std::ranges::unique(copies_).begin(), copies_.end());
  placed_.resize(copies_.size());
}

size_t Evaluator::executions_for(Length length) const {
  const size_t factor = length == Length::full ? kFullLengthFactor : 1;
  const size_t wanted = factor * (kBriefInstructions + std::min(model_.window.size, 512));
  const size_t within = std::ranges::lower_bound(starts_, starts_.front() + wanted) - starts_.begin();
  return std::min(std::max<size_t>(within, length == Length::full ? 6 : 3), starts_.size());
}

// What follows a copy of the block moves with its end.
uint32_t Evaluator::moved(uint32_t address, int growth) const {
  return growth == 0 ? address
                     : address + growth * (std::ranges::lower_bound(copies_, address) - copies_.begin());
}

void Evaluator::replay(const Code& code, size_t executions) {
  const std::vector<isa::Executed>& recorded = profile_.executed();
  const size_t length = block_.as_written().size();
  int growth = static_cast<int>(block_.begin() - block_.end());
  for (const Form* form : code) growth += form->instruction.length;

  executed_.clear();
  places_.clear();
  for (size_t execution = 0; execution < executions; ++execution) {
    const size_t start = starts_[execution];
    for (size_t i = execution == 0 ? start : starts_[execution - 1] + length; i < start; ++i) {
      executed_.push_back(recorded[i]);
      executed_.back().next_address = moved(recorded[i].next_address, growth);
      places_.push_back({moved(recorded[i].instruction->address, growth)});
    }
    const uint32_t copy =
        std::ranges::lower_bound(copies_, recorded[start].instruction->address) - copies_.begin();
    uint32_t address = moved(copies_[copy], growth);
    for (const Form* form : code) {
      const isa::Executed own =
          form->origin == Form::kAdded ? isa::Executed{} : recorded[start + form->origin];
      places_.push_back({address, copy});
      address += form->instruction.length;
      executed_.push_back({&form->instruction, own.load_address, own.store_address, address, false, false,
                           own.quotient_bits, own.log_entry});
    }
    const isa::Executed& last = recorded[start + length - 1];
    executed_.back().next_address = moved(last.next_address, growth);
    executed_.back().ends_unit = last.ends_unit || execution + 1 == executions;
    places_.back().is_timed = execution + 1 >= (executions + 2) / 3;
  }
}

// Lowering knows each form at one address only.
void Evaluator::lay_out() {
  size_t next = 0;
  bool follows_call = false;
  for (pipeline::Step& step : steps_) {
    // Of a repeated copy or fill, several elements make one step.
    while (next + 1 < executed_.size() && executed_[next].instruction->id != step.operation->id) ++next;
    const Place& place = places_[next];
    next += step.operation->instructions;
    step.restarts = std::exchange(follows_call, step.marked && step.operation->branch == isa::Branch::ret);
    step.marked = place.is_timed || places_[next - 1].is_timed;
    if (step.operation->address == place.address) continue;
    auto& placed = placed_[place.copy];
    pipeline::Operation& operation = placed.try_emplace(step.operation, *step.operation).first->second;
    operation.address = place.address;
    step.operation = &operation;
  }
}

double Evaluator::cycles(const Code& code, Length length) {
  for (auto& placed : placed_) {
    if (placed.size() * placed_.size() > kMostPlacedOperations + 4 * executed_.size()) placed.clear();
  }
  replay(code, executions_for(length));
  lowering_.lower(executed_, steps_);
  lay_out();
  pipeline::Core core(model_);
  core.run(steps_);
  core.drain();
  return std::max(slope_of(core.marks()), 1e-3);
}

Timing Evaluator::timing() {
  cycles(block_.as_written(), Length::brief);
  Timing timing{.width = std::clamp(model_.rename.width, 1, 8)};
  for (const Form* form : block_.as_written()) {
    int latency = 1;
    for (const model::UopTiming& uop : lowering_.group(form->instruction.id).uops)
      latency = std::max(latency, uop.latency);
    const bool only_loads =
        form->instruction.action == isa::Action::copy || form->instruction.action == isa::Action::extend;
    timing.latencies.push_back(form->effects.loads ? model_.memory.load_latency + (only_loads ? 0 : latency)
                                                   : latency);
  }
  return timing;
}

}  // namespace pipescope::tune
