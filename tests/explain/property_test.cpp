// What holds of every explanation, tried on seeded random kernels and all the built-in models.
#include <fmt/core.h>
#include <gtest/gtest.h>

#include <random>

#include "analysis/explain/critical_path.h"
#include "tests/explain/explained.h"

namespace pipescope {
namespace {

using pipeline::Stage;
using pipeline::UopRecord;

std::string random_kernel(std::mt19937& random) {
  // {0} and {1} are registers, {2} a displacement, {3} and {4} vector registers.
  constexpr std::array kForms = {"add r{0}x,r{1}x",
                                 "xor e{0}x,e{1}x",
                                 "imul r{0}x,r{1}x",
                                 "mov r{0}x,r{1}x",
                                 "adc r{0}x,r{1}x",
                                 "ror r{0}x,7",
                                 "shl e{0}x,cl",
                                 "inc r{0}x",
                                 "mov {0}l,{1}l",
                                 "add {0}x,0x1234",
                                 "mov r{0}x,0x123456789a",
                                 "lea r{0}x,[r{1}x+r8*4+8]",
                                 "mul r{0}x",
                                 "cmovz r{0}x,r{1}x",
                                 "bswap r{0}x",
                                 "nop",
                                 "mov [rsi+{2}],{0}l",
                                 "mov [rsi+{2}],r{0}x",
                                 "mov r{0}x,[rsi+{2}]",
                                 "add r{0}x,[rdi+8*{2}]",
                                 "add [rsi+{2}],e{0}x",
                                 "push r{0}x | pop r{1}x",
                                 "pxor xmm{3},xmm{4}",
                                 "mulpd xmm{3},xmm{4}",
                                 "movq r{0}x,xmm{3}",
                                 "movdqu xmm{3},[rsi+{2}]",
                                 "pshufd xmm{3},xmm{4},1",
                                 "test {0}l,4 | jz 1f | nop | 1:"};
  const auto below = [&](size_t count) { return random() % count; };
  std::string code = "nop";
  for (size_t count = 1 + below(24); count > 0; --count) {
    const std::array<size_t, 6> picks = {
        below(kForms.size()), below(4), below(4), below(16), below(4), below(4)};
    code += " | " + fmt::format(fmt::runtime(kForms.at(picks[0])), "abcd"[picks[1]], "abcd"[picks[2]],
                                4 * picks[3], picks[4], picks[5]);
  }
  return below(3) == 0 ? "top: " + code + " | dec r9 | jnz top" : code;
}

const std::vector<model::Model>& all_models() {
  static const std::vector<model::Model> models = [] {
    std::vector<model::Model> list;
    for (const std::string& name : model::builtin_names()) list.push_back(model::load(name));
    std::erase_if(list, [](const model::Model& model) { return model.cpu.target->name() != "x86-64"; });
    return list;
  }();
  return models;
}

void expect_sound(const analysis::Explanation& explanation) {
  const double total = explanation.prediction.cycles_per_unit;
  EXPECT_NEAR(sum_of(explanation.causes), total, 1e-7);
  EXPECT_EQ(explanation.residue, 0);  // so the sum was not made to fit
  double cycles = 0;
  double executions = 0;
  for (const analysis::Row& row : explanation.rows) {
    EXPECT_GE(std::ranges::min(row.causes.cycles), 0);
    cycles += row.cycles;
    executions += row.executions;
  }
  EXPECT_NEAR(cycles, total, 1e-6);
  EXPECT_NEAR(executions, explanation.prediction.instructions_per_unit, 1e-6);

  for (const analysis::Bound& bound : explanation.bounds)
    EXPECT_LE(bound.cycles, total) << bound.name << ": " << bound.reason;
}

TEST(Property, CausesSumToTheTotalAndNoBoundExceedsIt) {
  std::mt19937 random(6);
  for (int trial = 0; trial < 12; ++trial) {
    const std::string code = random_kernel(random);
    const program::Plan plan = planned(code);
    for (const model::Model& model : all_models()) {
      SCOPED_TRACE(model.name + ": " + code);
      if (trial % 2 == 0) expect_sound(analysis::explain(plan, model, {.tries_remedies = false}));
      expect_sound(analysis::explain(plan, model, {.predict = {.units = 50}, .tries_remedies = false}));
    }
  }
}

// Far more is twice as much, and a tenth of the total besides.
void expect_no_far_greater_saving(const program::Plan& plan, const model::Model& model) {
  const analysis::Explanation explanation = analysis::explain(plan, model);
  const double total = explanation.prediction.cycles_per_unit;
  const double limit = 2 * std::max(explanation.verdict.remedies.at(0).saving, 0.0) + total / 10;
  for (const std::string_view cause : model::kCauseNames) {
    const model::Model lifted = model::with_settings(model, {fmt::format("ideal.{}=true", cause)});
    EXPECT_LE(total - analysis::predict(plan, lifted, {.is_brief = true}).cycles_per_unit, limit)
        << cause << " against: " << explanation.verdict.text;
  }
}

TEST(Property, NoCauseSavesFarMoreThanTheOneThatTheVerdictLeadsWith) {
  std::mt19937 random(8);
  const std::array models = {model::load("k8"), model::load("prescott"), model::load("core2")};
  for (size_t trial = 0; trial < 15; ++trial) {
    const std::string code = random_kernel(random);
    const model::Model& model = models.at(trial % models.size());
    SCOPED_TRACE(model.name + ": " + code);
    expect_no_far_greater_saving(planned(code), model);
  }
}

class Keeper final : public pipeline::Observer {
 public:
  void retired(const UopRecord& record) override { records.push_back(record); }

  std::vector<UopRecord> records;
};

// The first event that is out of order or released by a later one; empty if there is none.
std::string fault_in(std::span<const UopRecord> records) {
  for (const UopRecord& record : records) {
    for (size_t stage = 0; stage < pipeline::kStages; ++stage) {
      const pipeline::Event& event = record.events.at(stage);
      const UopRecord* releaser = analysis::find_record(records, event.by);
      const bool is_in_order = event.cycle >= (stage == 0 ? 0 : record.events.at(stage - 1).cycle);
      const pipeline::Cycle released = releaser == nullptr ? -1 : releaser->at(event.by_stage).cycle;
      const bool is_released =
          releaser == nullptr ? record.sequence - record.index == 1 : released <= event.cycle;
      const bool is_prompt = event.wait != pipeline::Wait::nothing || released == event.cycle;
      if (is_in_order && is_released && is_prompt) continue;
      return fmt::format("µop {}, stage {}, wait {}: at {}, released at {}", record.sequence, stage,
                         static_cast<int>(event.wait), event.cycle, released);
    }
  }
  return "";
}

TEST(Property, EachEventFollowsWhatReleasedItAndThePathLeavesNoCycleOut) {
  std::mt19937 random(7);
  for (int trial = 0; trial < 40; ++trial) {
    const std::string code = random_kernel(random);
    const program::Plan plan = planned(code);
    for (const model::Model& model : all_models()) {
      SCOPED_TRACE(model.name + ": " + code);
      Keeper keeper;
      analysis::Simulation simulation(plan, model, &keeper);
      simulation.feed(60);
      simulation.drain();
      ASSERT_EQ(fault_in(keeper.records), "");

      const std::vector<analysis::PathStep> path = analysis::critical_path(keeper.records);
      EXPECT_LE(path.front().stage, Stage::rename);
      pipeline::Cycle reached = 0;
      for (const analysis::Charge& charge : analysis::charges_of(path, keeper.records)) {
        ASSERT_EQ(charge.from, reached);
        reached = charge.to;
      }
      EXPECT_EQ(reached, keeper.records.back().at(Stage::retire).cycle);
    }
  }
}

}  // namespace
}  // namespace pipescope
