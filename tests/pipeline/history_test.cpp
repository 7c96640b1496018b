// Timings that depend on the instructions before, or on data. Each count is worked by hand.
#include "tests/pipeline/toy.h"

namespace pipescope::toy {
namespace {

TEST(History, OnlyABaseStraightFromALoadIsFast) {
  const Settings rule = {"memory.load_latency=4", "memory.computed_base_latency=1"};
  EXPECT_EQ(cycles("mov rax,[rax]", rule), 4);
  EXPECT_EQ(cycles("mov rax,[rax+2040]", rule), 4);
  EXPECT_EQ(cycles("mov rax,[rax+2048]", rule), 5);
  EXPECT_EQ(cycles("mov rax,[rax] | and rax,-8", rule), 5 + 1);
}

TEST(History, DirtyUpperHalvesChainResultsWithoutVex) {
  const Settings rule = {"rename.merges_upper_halves=true"};
  const std::string shuffles = times(2, "pshufd xmm0,xmm1,0");
  const double chain = cycles(times(2, "pshufd xmm0,xmm0,0"));
  EXPECT_EQ(cycles("vmovdqu ymm5,[rsi] | " + shuffles, rule), chain);
  EXPECT_LT(cycles("vmovdqu ymm5,[rsi] | vzeroupper | " + shuffles, rule), chain);
  EXPECT_LT(cycles("vmovdqu ymm5,[rsi] | " + shuffles), chain);
}

TEST(History, RenameAddsOnlySmallConstantsToWholeRegisters) {
  const Settings rule = {"rename.folded_bits=11", "rename.width=4"};
  EXPECT_NEAR(cycles(times(8, "add rax,1023"), rule), 8 / 4.0, 0.1);
  for (const char* line : {"add rax,1024", "add eax,1", "add rax,rbx"})
    EXPECT_EQ(cycles(times(8, line), rule), 8) << line;
}

TEST(History, AMoveIsKeptWhileEverySharedValueIsTaken) {
  const std::string moves = "mov r8,r9 | mov rbx,rax | lea rax,[rbx+1] | mov ebx,0";
  const Settings rule = {
      "instruction.copy={ match = 'mov r64, r64', ports = 'a0 a1 a2 a3', eliminated = true }"};
  EXPECT_NEAR(cycles(moves, rule + "rename.shared_registers=2"), 1, 0.1);
  EXPECT_EQ(cycles(moves, rule + "rename.shared_registers=1"), 2);  // r9 never lets go of it
}

TEST(History, ADividerStopsAtTheEndOfTheQuotient) {
  const Settings rule = {
      "instruction.early={ match = 'div', ports = 'a0', latency = 20, quotient_bits = 8 }"};
  EXPECT_EQ(cycles("mov edx,0 | div rcx", rule, {.registers = {"rcx=1", "rax=-1"}}), 20);
  EXPECT_EQ(cycles("mov edx,0 | div r8", rule, {.registers = {"r8=1", "rax=256"}}), 20 - 6);
  EXPECT_EQ(cycles("mov edx,0 | div r9", rule, {.registers = {"r9=1", "rax=255"}}), 20 - 7);
}

TEST(History, AFastStringTakesAStepForEachBlock) {
  const auto fill = [](int bytes, const Settings& settings) {
    return cycles("mov rdi,r8 | mov ecx," + std::to_string(bytes) + " | rep stosb", settings);
  };
  const Settings rule = {"memory.string_bytes=32", "memory.store_width=1"};
  EXPECT_EQ(fill(1024, rule), 1024 / 32);
  EXPECT_NEAR(fill(1024, rule + "memory.string_latency=150") - fill(1024, rule + "memory.string_latency=100"),
              50, 1);
}

TEST(History, FailedForwardsTakeTurns) {
  const std::string wider_load = "mov [rdi],eax | mov rbx,[rdi]";
  EXPECT_LT(cycles(wider_load), 5);
  EXPECT_EQ(cycles(wider_load, {"memory.failed_forward_interval=17"}), 17);
}

TEST(History, ABranchAtTheEdgeKeepsItsWindowOutOfTheUopCache) {
  const Settings rule = {"uop_cache.lines=64", "uop_cache.window_bytes=32",
                         "uop_cache.excludes_edge_branches=true", "decode.width=1"};
  const std::string body = times(3, kNop8) + " | " + kNop4;  // 28 bytes, then a jump of 2
  EXPECT_EQ(cycles(loop(body), rule), 1);
  EXPECT_EQ(cycles(loop(body), rule, {.code_offset = 2}), 5);  // one decoder, five instructions
}

TEST(History, ARenameGroupEndsWithTheLastCopyInTheLoopBuffer) {
  const Settings rule = {"rename.width=4", "loop_buffer.size=56", "loop_buffer.holds_uops=true",
                         "loop_buffer.unrolled_size=25"};
  EXPECT_NEAR(cycles(loop(times(8, "nop")), rule), 7 / 3.0, 1e-6);  // three copies are 27 µops
  EXPECT_EQ(cycles(loop(times(12, "nop")), rule), 3.5);             // two are 26
  EXPECT_EQ(cycles(loop(times(28, "nop")), rule), 8);               // only one fits
}

TEST(History, OnlyAShareOfMovesIsEliminated) {
  const std::string chain = "mov rbx,rax | lea rax,[rbx+1]";
  const Settings rule = {
      "instruction.copy={ match = 'mov r64, r64', ports = 'a0 a1 a2 a3', eliminated = true }"};
  EXPECT_NEAR(cycles(chain, rule), 1, 0.01);
  EXPECT_NEAR(cycles(chain, rule + "rename.eliminated_percent=75"), 1.25, 0.01);
}

TEST(History, OnlyAHighByteIsMergedByAUopOfItsOwn) {
  const Settings rule = {"rename.width=1", "rename.separate_high_bytes=true"};
  EXPECT_EQ(cycles("mov ah,1 | mov ebx,eax", rule), 2 + 1);
  EXPECT_EQ(cycles("mov al,1 | mov ebx,eax", rule), 2);
}

TEST(History, ANopSharesTheSlotOfASimpleInstructionBeforeIt) {
  const Settings rule = {"rename.width=1", "fusion.nop=true"};
  EXPECT_EQ(cycles("add eax,1 | nop", rule), 1);
  EXPECT_EQ(cycles("add eax,[rsi] | nop", rule + "fusion.nop=false"), cycles("add eax,[rsi] | nop", rule));
}

}  // namespace
}  // namespace pipescope::toy
