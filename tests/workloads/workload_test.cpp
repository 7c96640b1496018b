// Every built-in workload, checked three ways: against its standard, another implementation and the host.
#include <gtest/gtest.h>

#include <algorithm>

#include "built_in.h"
#include "cases.h"
#include "program/catalog.h"
#include "run/trace.h"

#ifdef PIPESCOPE_NATIVE
#include "native/evaluate.h"
#include "native/host.h"
#endif

namespace pipescope::workloads {
namespace {

using program::KnownAnswer;

std::vector<std::string> covered_names() {
  std::vector<std::string> names;
  for (const auto& [name, maker] : case_makers()) names.push_back(name);
  return names;
}

TEST(Workloads, EveryManifestHasRandomCases) {
  EXPECT_EQ(program::built_in_workload_names(), covered_names());
}

std::map<std::string, size_t> expected_sizes(const KnownAnswer& answer) {
  std::map<std::string, size_t> sizes;
  for (const auto& [name, bytes] : answer.expected) sizes[name] = bytes.size();
  return sizes;
}

class Workload : public testing::TestWithParam<std::string> {
 protected:
  const program::Program& program() const { return built_in(GetParam()); }
  const program::Function& function() const { return std::get<program::Function>(program().kernel); }

  KnownAnswer random_case(uint64_t batches) {
    return case_makers().at(GetParam())(random_, batches * function().batch);
  }

  program::BufferContents simulate(const KnownAnswer& answer) const {
    return run::evaluate(program(), answer.given, answer.units, expected_sizes(answer));
  }

 private:
  Random random_{1};
};

TEST_P(Workload, GivesTheStandardsAnswers) {
  ASSERT_FALSE(function().known_answers.empty());
  for (const KnownAnswer& answer : function().known_answers) {
    EXPECT_EQ(simulate(answer), answer.expected) << answer.source;
  }
}

TEST_P(Workload, AgreesWithAnIndependentImplementation) {
  for (const uint64_t batches : {1, 2, 3}) {
    const KnownAnswer answer = random_case(batches);
    EXPECT_EQ(simulate(answer), answer.expected) << batches << " batches";
  }
}

#ifdef PIPESCOPE_NATIVE
bool host_can_run(const std::string& workload) {
  static const std::map<std::string, std::string> needs = {{"aes-ni", "aes"},
                                                           {"aes-ni-x8", "aes"},
                                                           {"chacha20-x4", "ssse3"},
                                                           {"sha256-ni", "sha"},
                                                           {"aes-bitslice512", "avx512f"},
                                                           {"chacha20-x16", "avx512f"},
                                                           {"aes-vaes", "avx512vbmi2"},
                                                           {"camellia-gfni", "avx512vbmi2"}};
  if (workload.starts_with("alpha-")) return false;
  return !needs.contains(workload) || native::host().has(needs.at(workload));
}

TEST_P(Workload, AgreesWithTheHost) {
  if (!host_can_run(GetParam())) GTEST_SKIP() << "the host lacks its instructions";
  const KnownAnswer answer = random_case(2);
  EXPECT_EQ(simulate(answer),
            native::evaluate(program(), answer.given, answer.units, expected_sizes(answer)));
}
#endif

INSTANTIATE_TEST_SUITE_P(BuiltIn, Workload, testing::ValuesIn(covered_names()), [](const auto& test) {
  std::string name = test.param;
  std::ranges::replace(name, '-', '_');
  return name;
});

// Known answers look at the first schedule only.
TEST(Workloads, KeySchedulesFollowOneAnother) {
  for (const auto& [name, size] : std::map<std::string, size_t>{{"kasumi-key", 256}, {"misty1-key", 96}}) {
    Random random(1);
    program::Bytes keys;
    program::Bytes schedules;
    for (int i = 0; i < 3; ++i) {
      const program::Bytes key = random_bytes(random, 16);
      const program::Bytes one =
          run::evaluate(built_in(name), {{"key", key}}, 1, {{"subkeys", size}})["subkeys"];
      keys.insert(keys.end(), key.begin(), key.end());
      schedules.insert(schedules.end(), one.begin(), one.end());
    }
    EXPECT_EQ(run::evaluate(built_in(name), {{"key", keys}}, 3, {{"subkeys", 3 * size}})["subkeys"],
              schedules);
  }
}

}  // namespace
}  // namespace pipescope::workloads
