#include <gmock/gmock.h>

#include "kernel.h"

namespace pipescope::analysis {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Ranking ranking_of(const Kernel& kernel) {
  return rank_cpu_changes(kernel.plan, kernel.model, kernel.explanation());
}

TEST(Ranking, NamesTheLatencyOfAChain) {
  const Ranking ranking = ranking_of({"imul rax,rbx", "k8"});
  ASSERT_FALSE(ranking.helpful.empty());
  EXPECT_THAT(ranking.helpful[0].change, HasSubstr("latency 4 → 2"));
  EXPECT_EQ(ranking.helpful[0].saving, 2);
}

TEST(Ranking, FindsTwoLimitsThatHideEachOther) {
  // Two chains of 4 cycles: a multiplication, and a load and an add. Shortening either alone saves nothing.
  const Ranking ranking = ranking_of({"imul rax,rbx | mov rsi,[rsi] | add rsi,0", "k8"});
  ASSERT_EQ(ranking.helpful.size(), 1);
  EXPECT_THAT(ranking.helpful[0].options, Contains("memory.load_latency=2"));
  EXPECT_THAT(ranking.helpful[0].change, HasSubstr("latency 4 → 2"));
  EXPECT_EQ(ranking.helpful[0].cycles_per_unit, 3);
}

TEST(Ranking, WidensSplitVectors) {
  const Ranking ranking =
      ranking_of({"pxor xmm0,xmm8 | pand xmm1,xmm8 | por xmm2,xmm8 | pxor xmm3,xmm8", "k8"});
  const auto wide = std::ranges::find(ranking.helpful, "vector units 64 → 128 bits", &Trial::change);
  ASSERT_NE(wide, ranking.helpful.end());
  EXPECT_THAT(wide->options, ElementsAre("--set", "issue.vector_bits=128"));
  EXPECT_NEAR(wide->cycles_per_unit, 2, 0.05);
}

TEST(Ranking, EachRowIsReproducedByItsSettingsOnEveryModel) {
  for (const std::string& cpu : model::builtin_names()) {
    if (model::builtin_identity(cpu).target->name() != "x86-64") continue;
    const Kernel kernel("top: mov rax,[rsi] | mul rbx | add [rdi],rdx | add rsi,8 | dec rcx | jnz top", cpu);
    const Ranking ranking = ranking_of(kernel);
    EXPECT_FALSE(ranking.helpful.empty() && ranking.useless.empty()) << cpu;
    EXPECT_TRUE(std::ranges::is_sorted(ranking.helpful, std::greater{}, &Trial::saving)) << cpu;
    for (const Trial& trial : ranking.helpful) {
      std::vector<std::string> settings = trial.options;
      std::erase(settings, "--set");
      EXPECT_EQ(predict(kernel.plan, model::with_settings(kernel.model, settings)).cycles_per_unit,
                trial.cycles_per_unit)
          << cpu << ": " << trial.change;
    }
  }
}

TEST(Ranking, SaysWhyAChangeToTheCodeWasNotTried) {
  const Kernel kernel("adc rax,rbx", "k8");
  EXPECT_THAT(rank_code_changes(kernel.plan, kernel.model, kernel.explanation()).not_tried,
              ElementsAre(HasSubstr("a flag is carried")));
}

}  // namespace
}  // namespace pipescope::analysis
