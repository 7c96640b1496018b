// Hosts that the tests do not run on: a hybrid CPU as Linux lists it, and a Core 2 as its model runs code.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <fstream>

#include "../planning/planned.h"
#include "analysis/planner.h"
#include "analysis/predict.h"
#include "model/load.h"
#include "native/core_choice.h"
#include "native/harness.h"
#include "support/process.h"
#include "targets/x86/target.h"

namespace pipescope::native {
namespace {

TEST(CoreChoice, PrefersAPerformanceCoreAndNamesItsPmu) {
  const TemporaryFolder devices;
  const auto add_pmu = [&](const char* name, int type, const char* cpus) {
    std::filesystem::create_directory(devices.path() / name);
    std::ofstream(devices.path() / name / "type") << type << "\n";
    std::ofstream(devices.path() / name / "cpus") << cpus << "\n";
  };
  EXPECT_EQ(choose_core({0, 1, 2}, 2, devices.path()), (CoreChoice{2, 0}));

  add_pmu("cpu_core", 4, "0-1,4,6-7");
  add_pmu("cpu_atom", 10, "2-3,5");
  EXPECT_EQ(choose_core({0, 1, 2, 3, 4, 5, 6, 7}, 7, devices.path()), (CoreChoice{7, 4}));
  EXPECT_EQ(choose_core({2, 3, 4, 5}, 3, devices.path()), (CoreChoice{4, 4}));
  EXPECT_EQ(choose_core({2, 5}, 5, devices.path()), (CoreChoice{5, 10}));
}

TEST(Sentinel, FillsACore2) {
  Harness harness({.target = &x86::target()});
  harness.sentinel({{"GenuineIntel", 6, 15}});
  program::Bytes loop = std::move(harness).finish().segments.front().bytes;
  loop.pop_back();  // its ret
  const model::Model core2 = model::load("core2");
  analysis::Planner planner(assembled(fmt::format(".byte {}", fmt::join(loop, ","))));
  const double cycles = analysis::predict(planner.plan_for(core2), core2).cycles_per_unit;
  EXPECT_NEAR(Harness::kSentinelSlots / cycles, 4, 4 * 0.025);
}

}  // namespace
}  // namespace pipescope::native
