#include "analysis/tune/profile.h"

#include <algorithm>
#include <array>

namespace pipescope::tune {
namespace {

// Whole calls or iterations are recorded, until there are so many instructions and so many of them.
constexpr size_t kFewestInstructions = 16'000;
constexpr size_t kFewestRuns = 8;
constexpr size_t kEnoughInstructions = 100'000;
constexpr size_t kMostInstructions = 2'000'000;

}  // namespace

Profile::Profile(const program::Plan& plan, const model::Model& model)
    : plan_(&plan), model_(&model), trace_(std::make_unique<run::Trace>(plan, model.cpu.as_seen())) {
  const auto* calls = std::get_if<program::CallPlan>(&plan.steps);
  std::array<isa::Executed, 256> batch;
  for (size_t runs = 0; executed_.size() < (runs < kFewestRuns ? kEnoughInstructions : kFewestInstructions);
       ++runs) {
    trace_->start(calls != nullptr ? calls->many_units : 1);
    for (size_t filled = 0; executed_.size() < kMostInstructions && (filled = trace_->fill(batch)) != 0;)
      executed_.insert(executed_.end(), batch.begin(), batch.begin() + filled);
  }

  std::vector<Visits*> by_id;
  for (const isa::Executed& each : executed_) {
    const isa::Instruction& instruction = *each.instruction;
    by_id.resize(std::max<size_t>(by_id.size(), instruction.id + 1));
    Visits*& visits = by_id[instruction.id];
    if (visits == nullptr) {
      const Visits first{&instruction, 0, std::max(each.load_address, each.store_address)};
      visits = &visits_.try_emplace(original(instruction.address), first).first->second;
    }
    visits->share += 1 / static_cast<double>(executed_.size());
  }
  ids_ = by_id.size();
}

isa::Address Profile::original(isa::Address address) const {
  const auto* snippet = std::get_if<program::SnippetPlan>(&plan_->steps);
  return snippet == nullptr ? address : snippet->original(address);
}

}  // namespace pipescope::tune
