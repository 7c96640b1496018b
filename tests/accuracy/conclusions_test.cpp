// What the five papers conclude, on our kernels and models.
#include <gtest/gtest.h>

#include <map>

#include "predicted.h"

namespace pipescope {
namespace {

// Cycles a byte.
double cost(const std::string& workload, const std::string& cpu) {
  static std::map<std::pair<std::string, std::string>, double> known;
  const auto [entry, is_new] = known.try_emplace({workload, cpu});
  if (is_new) {
    entry->second = predicted(program::load(workload).front(), model::load(cpu)).cycles_per_byte.value_or(0);
    EXPECT_GT(entry->second, 0) << workload;
  }
  return entry->second;
}

// How many times as fast `workload` is as `other`.
double speedup(const std::string& workload, const std::string& other, const std::string& cpu) {
  return cost(other, cpu) / cost(workload, cpu);
}

TEST(Conclusions, Bitslice128AesBeatsTablesOnCore2Only) {
  EXPECT_GT(speedup("aes-bitslice128", "aes-ttable", "core2"), 1);
  EXPECT_LT(speedup("aes-bitslice128", "aes-ttable", "k8"), 1);
  EXPECT_LT(speedup("aes-bitslice128", "aes-ttable", "prescott"), 1);
}

TEST(Conclusions, SlicesOf128BitsAreSlowerThan64OnK8) {
  EXPECT_LT(speedup("aes-bitslice128", "aes-bitslice64", "k8"), 1);
  EXPECT_LT(speedup("camellia-bitslice128", "camellia-bitslice64", "k8"), 1);
}

TEST(Conclusions, TwoBlockCamelliaBeatsOneBlock) {
  for (const char* cpu : {"k8", "prescott", "core2"})
    EXPECT_GT(speedup("camellia-x2", "camellia", cpu), 1) << cpu;
}

TEST(Conclusions, BitsliceKasumiIsAboutFourTimesAsFastOnCore2) {
  EXPECT_NEAR(speedup("kasumi-bitslice128", "kasumi", "core2"), 4, 1);  // 290 / 74 in the paper
}

TEST(Conclusions, Sha512CollapsesOnPrescott) {
  // The paper has 2.6 times K8's cycles, against 1.4 for SHA-256.
  EXPECT_GT(cost("sha512", "prescott"), 2 * cost("sha512", "k8"));
  EXPECT_LT(speedup("sha512", "sha256", "prescott"), 1);
}

TEST(Conclusions, TwoWaySha512LosesOnK8) {
  EXPECT_LT(speedup("sha512-x2", "sha512", "k8"), 1);
}

TEST(Conclusions, Sha512BeatsSha256OnK8) {
  EXPECT_GT(speedup("sha512", "sha256", "k8"), 1);
}

TEST(Conclusions, BitsliceAesWithItsConversionBeatsTablesOnCore2) {
  EXPECT_GT(speedup("aes-bitslice128-ctr", "aes-ttable", "core2"), 1);
}

TEST(Conclusions, PartialRoundKeysBeatPlainTablesOnCore2) {
  EXPECT_GT(speedup("aes-partial-key", "aes-ttable", "core2"), 1);
}

TEST(Conclusions, FourWaySerpentIsFarFasterOnCore2) {
  EXPECT_GT(speedup("serpent-x4", "serpent", "core2"), 2);  // 749 / 243 in the paper
}

// The slides' conclusions on 32-bit code.

TEST(Conclusions, SerpentForThePentium3CollapsesOnNorthwoodAndRecoversOnPrescott) {
  EXPECT_GT(cost("serpent-32", "northwood"), 1.3 * cost("serpent-32", "pentium3"));
  EXPECT_LT(cost("serpent-32", "prescott"), 1.15 * cost("serpent-32", "pentium3"));
}

TEST(Conclusions, MmxSerpentWinsOnThePentium3AndLosesOnPrescott) {
  EXPECT_GT(speedup("serpent-32-x2", "serpent-32", "pentium3"), 1);
  EXPECT_LT(speedup("serpent-32-x2", "serpent-32", "prescott"), 1);
}

// The slides also have Prescott slower than Northwood, and the models have them within 2%.
TEST(Conclusions, Aes32IsSlowerOnPrescottThanOnThePentium3AndThanX64) {
  EXPECT_GT(cost("aes-ttable-32", "prescott"), cost("aes-ttable-32", "pentium3"));
  EXPECT_GT(speedup("aes-ttable", "aes-ttable-32", "prescott"), 1);
}

// The Alpha paper's conclusions.

TEST(Conclusions, EveryCipherIsFasterOnThe21264) {
  for (const char* cipher : {"alpha-mars", "alpha-rc6", "alpha-aes", "alpha-serpent", "alpha-twofish"})
    EXPECT_LT(cost(cipher, "ev6"), cost(cipher, "ev56")) << cipher;
}

TEST(Conclusions, AesAndTwofishAreFastestOnThe21264AndSerpentSlowest) {
  for (const char* cipher : {"alpha-mars", "alpha-rc6"}) {
    EXPECT_GT(speedup("alpha-aes", cipher, "ev6"), 1) << cipher;
    EXPECT_GT(speedup("alpha-twofish", cipher, "ev6"), 1) << cipher;
    EXPECT_LT(speedup("alpha-serpent", cipher, "ev6"), 1) << cipher;
  }
}

TEST(Conclusions, Rc6GainsMostFromASecondStream) {
  const auto gain = [](const std::string& cipher) { return speedup(cipher + "-x2", cipher, "ev6"); };
  for (const char* cipher : {"alpha-mars", "alpha-aes", "alpha-serpent", "alpha-twofish"})
    EXPECT_GT(gain("alpha-rc6"), gain(cipher)) << cipher;
  EXPECT_GT(gain("alpha-rc6-asm"), 1.5);
}

}  // namespace
}  // namespace pipescope
