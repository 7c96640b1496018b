#include "tests/pipeline/toy.h"

namespace pipescope::toy {
namespace {

const std::string kMultiply = "imul eax,ebx,3";  // waits for nothing

TEST(Issue, ChainTakesItsLatencies) {
  EXPECT_EQ(cycles("imul eax,eax | add eax,1"), 3 + 1);
  EXPECT_EQ(cycles("imul eax,eax | add eax,1", {"instruction.multiply.latency=300"}), 300 + 1);
}

TEST(Issue, PortTakesItsWidth) {
  EXPECT_EQ(cycles("mov eax,1"), 0.25);
  EXPECT_EQ(cycles(kMultiply), 1);
  EXPECT_EQ(cycles(kMultiply, {"port_width.mul=2"}), 0.5);
}

TEST(Issue, BusyHoldsThePortOrOnlyTheUnit) {
  // The two movs come after the imul's four cycles, or during them.
  const std::string code = kMultiply + " | mov ecx,1 | mov edx,1";
  const Settings one_port = {"ports.alu=mul", "instruction.multiply.busy=4"};
  EXPECT_EQ(cycles(code, one_port), 4 + 2);
  EXPECT_EQ(cycles(code, one_port + "instruction.multiply.unit=multiplier"), 4);
}

TEST(Issue, BypassBetweenDomainsAddsToAChain) {
  const std::string code = "paddd xmm0,xmm1 | addps xmm0,xmm1";
  EXPECT_EQ(cycles(code), 1 + 3);
  EXPECT_EQ(cycles(code, {"bypass.integer.float=1", "bypass.float.integer=2"}), 1 + 1 + 3 + 2);
  EXPECT_EQ(cycles(code, {"bypass.integer.float=1", "bypass.float.integer=2", "instruction.vector.ports=v0",
                          "instruction.float.ports=v1", "issue.undelayed_ports=v0"}),
            1 + 1 + 3);
}

TEST(Issue, ASchedulerThatIsSplitOffHoldsOnlyItsOwnUops) {
  // With one entry, a multiply enters only when the one before it has left.
  const Settings split = {"scheduler.small={ splits = 'main', ports = 'mul', size = 1 }", "rename.latency=4"};
  EXPECT_GE(cycles("imul eax,ebx,3", split), 4);
  EXPECT_EQ(cycles("imul eax,ebx,3", {"rename.latency=4"}), 1);
  EXPECT_EQ(cycles("mov eax,3", split), 0.25);
}

TEST(Issue, TwoResultsOfOnePortCannotShareACycle) {
  // A mov just after the imul would finish with it, so it goes a cycle later.
  const std::string code = kMultiply + " | mov ecx,1";
  const Settings one_port = {"ports.alu=mul", "instruction.multiply.latency=2"};
  EXPECT_EQ(cycles(code, one_port), 2);
  EXPECT_EQ(cycles(code, one_port + "issue.shared_result_bus=true"), 3);
  // If the next imul may pass the waiting mov: imul, imul, nothing, mov, mov.
  EXPECT_EQ(cycles(code, one_port + "issue.shared_result_bus=true" + "issue.result_bus_overtakes=1"),
            5.0 / 2);
}

TEST(Issue, SecondResultTakesTheBusWithoutAPort) {
  // It is written a cycle after the first, when the next instruction's first would be.
  const Settings two_results = {
      "instruction.multiply.uops=[{ ports = 'mul' }, { ports = 'none', result_port = 'mul' }]"};
  EXPECT_EQ(cycles(kMultiply, two_results), 1);
  EXPECT_EQ(cycles(kMultiply, two_results + "issue.shared_result_bus=true"), 2);
}

TEST(Issue, WideVectorsSplitIntoHalves) {
  // Two vector ports.
  EXPECT_EQ(cycles("pshufd xmm0,xmm1,0"), 0.5);
  EXPECT_EQ(cycles("pshufd xmm0,xmm1,0", {"issue.vector_bits=64"}), 1);
}

TEST(Issue, HalvesMakeTwoChainsUnlessCrossed) {
  // On one port the second half is a cycle behind. Crossed, both of the next instruction wait for it.
  const Settings split = {"issue.vector_bits=64", "ports.vector=v0"};
  EXPECT_EQ(cycles("addps xmm0,xmm1", split), 3);
  EXPECT_EQ(cycles("addps xmm0,xmm1", split + "instruction.float.halves=crossed"), 3 + 1);
}

TEST(Issue, ReplayRoundsALateLoadUpToWholeLaps) {
  // The load crosses a line and is 2 cycles late. With replay, it and its consumer go round once.
  const std::string code = "mov eax,[rdi+rax+62] | and eax,0";
  EXPECT_EQ(cycles(code, {"memory.split_latency=2"}), 3 + 2 + 1);
  EXPECT_EQ(cycles(code, {"memory.split_latency=2", "issue.replay_latency=10"}), 3 + 10 + 1);
  EXPECT_EQ(cycles(code, {"memory.split_latency=11", "issue.replay_latency=10"}), 3 + 20 + 1);
}

TEST(InOrder, WaitingUopHoldsUpAllAfterIt) {
  // Two chains of 4 overlap out of order. In order, each imul issues with the add before it.
  const std::string code = "imul eax,eax | add eax,1 | imul ebx,ebx | add ebx,1";
  EXPECT_EQ(cycles(code), 4);
  EXPECT_EQ(cycles(code, {"issue.in_order=true"}), 3 + 3);
}

TEST(InOrder, IssuesItsWidth) {
  EXPECT_EQ(cycles("mov eax,1", {"issue.in_order=true", "issue.width=2"}), 0.5);
}

TEST(InOrder, BranchMayNeedACycleToItself) {
  const std::string code = loop("mov eax,1 | mov ebx,1");
  EXPECT_EQ(cycles(code, {"issue.in_order=true"}), 1);
  EXPECT_EQ(cycles(code, {"issue.in_order=true", "issue.branches_alone=true"}), 2);
}

TEST(Issue, DoubleSpeedAluRunsTwoDependentUopsACycle) {
  const Settings fast = {"issue.double_speed_ports=alu", "instruction.alu.double_speed=true"};
  EXPECT_EQ(cycles("add eax,1", fast), 0.5);
  // A slow µop starts on a whole cycle: 3 for the multiply, and the half of the add rounded up.
  EXPECT_EQ(cycles("imul eax,eax | add eax,1", fast), 3 + 1);
  EXPECT_EQ(cycles("imul eax,eax | add eax,1 | add eax,1", fast), 3 + 1);
}

TEST(Issue, AResultTakesLongerToTheOtherCluster) {
  const std::string code = "imul eax,eax | add eax,1";
  EXPECT_EQ(cycles(code, {"issue.cluster_ports=mul", "issue.cluster_latency=1"}), 3 + 1 + 1 + 1);
  EXPECT_EQ(cycles(code, {"issue.cluster_ports=mul a3", "issue.cluster_latency=1"}), 3 + 1);
}

TEST(Issue, AlignedGroupsDoNotShareACycleInOrder) {
  const std::string code =
      "mov eax,1 | mov ebx,1 | mov ecx,1 | mov dl,1 | .byte 0x66,0x90 | .byte 0x0f,0x1f,0x00 | .byte "
      "0x66,0x90 | mov esi,1 | .byte 0x0f,0x1f,0x00";
  EXPECT_EQ(cycles(code, {"issue.in_order=true", "issue.group_bytes=16"}), 2);  // 32 bytes
}

const Settings kAvx512 = {"cpu.extensions=avx avx2 avx512f avx512vl", "issue.vector_bits=512"};

TEST(Issue, TwoPassesHalveTheRateAndKeepTheLatency) {
  EXPECT_EQ(cycles("vpaddd zmm1,zmm2,zmm3", kAvx512), 0.5);
  EXPECT_EQ(cycles("vpaddd zmm1,zmm2,zmm3", kAvx512 + "issue.pass_bits=256"), 1);
  EXPECT_EQ(cycles("vaddps zmm1,zmm1,zmm3", kAvx512 + "issue.pass_bits=256"), 3);
}

TEST(Issue, ALentPortRunsNothingBesideWideUops) {
  const Settings joined = kAvx512 + "issue.lent_ports=v1";
  EXPECT_EQ(cycles("vpaddd ymm1,ymm2,ymm3", joined), 0.5);
  EXPECT_EQ(cycles("vpaddd zmm1,zmm2,zmm3 | vpaddd ymm4,ymm2,ymm3", joined), 2);
}

TEST(Issue, MergingWaitsForTheDestinationAndZeroingDoesNot) {
  EXPECT_EQ(cycles("vaddps zmm1{k1},zmm2,zmm3", kAvx512), 3);
  EXPECT_EQ(cycles("vaddps zmm1{k1}{z},zmm2,zmm3", kAvx512), 0.5);
}

TEST(Issue, AGatherLoadsEachElement) {
  const Settings settings =
      kAvx512 + "instruction.gather={ match = 'kxnorw|vpxor|vpgatherdd', ports = 'vector', reads = '' }";
  EXPECT_EQ(cycles("vpxor xmm1,xmm1,xmm1 | kxnorw k1,k0,k0 | vpgatherdd zmm2{k1},[rsi+zmm1*4]", settings),
            16 / 2);
}

}  // namespace
}  // namespace pipescope::toy
