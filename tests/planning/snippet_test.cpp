#include <gmock/gmock.h>

#include "planned.h"
#include "support/error.h"
#include "targets/x86/registers.h"
#include "targets/x86/target.h"

namespace pipescope {
namespace {

using program::SnippetPlan;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

const SnippetPlan& steps_of(const program::Plan& plan) {
  return std::get<SnippetPlan>(plan.steps);
}

auto refused(const std::string& words) {
  return ThrowsMessage<InputError>(HasSubstr(words));
}

TEST(Snippet, StraightCodeLooksEndless) {
  const auto plan = planned("imul rax,rbx | add rcx,rdx | nop");
  EXPECT_GE(steps_of(plan).copies * 3, 64);
  EXPECT_LE(steps_of(plan).copies * 3, 256);
  for (const size_t batch_size : {1, 7, 4096}) {
    const Recording run(plan, 1001, batch_size);
    ASSERT_EQ(run.executed.size(), 3003);
    for (size_t i = 0; i + 1 < run.executed.size(); ++i) {
      const isa::Executed& step = run.executed[i];
      ASSERT_EQ(step.next_address, run.executed[i + 1].instruction->address);
      ASSERT_EQ(step.ends_unit, i % 3 == 2);
      ASSERT_FALSE(step.taken);
      ASSERT_EQ(plan.program.image.line_at(step.instruction->address)->number, i % 3 + 1);
    }
  }
}

TEST(Snippet, CopiesKeepTheOffsetWithinALine) {
  EXPECT_EQ(steps_of(planned("add rax,rbx", {.code_offset = 13})).begin % 64, 13);
}

TEST(Snippet, EveryCopyReachesTheSameRipRelativeData) {
  const auto plan = planned("add rax,[rip+table] | cmp dword ptr [rip+table+4],1000");
  EXPECT_EQ(Recording(plan, 500).cache_lines().size(), 1);
}

TEST(Snippet, PointersShareNeitherRegionNorPageOffset) {
  const auto plan = planned("add [rax],r8 | add [rbx],r8 | add [rcx],r8 | add [rsp],r8");
  std::set<uint32_t> offsets;
  for (const uint32_t line : Recording(plan, 10).cache_lines()) offsets.insert(line % 64);
  EXPECT_EQ(offsets.size(), 4);
}

TEST(Snippet, TheSharedRegisterIsTheIndexWhereverItIsWritten) {
  const auto plan = planned("mov rbx,[rax+rsi] | mov [rax+rdi],rbx");
  EXPECT_EQ(steps_of(plan).registers.general[x86::rax], 0);
  EXPECT_EQ(Recording(plan, 10).cache_lines().size(), 2);
}

TEST(Snippet, TableLookUpsStayRandomAcrossPasses) {
  const auto plan = planned("movzx ecx,ah | add rax,[table+rcx*8] | rol rax,9 | add rax,[rdi] | add rdi,64");
  const Recording run(plan, 2 * steps_of(plan).pass_iterations);
  const size_t half = run.executed.size() / 2;
  size_t repeats = 0;
  for (size_t i = 1; i < half; i += 5)
    repeats += run.executed[i].load_address == run.executed[half + i].load_address;
  EXPECT_LT(repeats, 10);
  EXPECT_EQ(run.executed[3].load_address, run.executed[half + 3].load_address);
}

class RunsUnaided : public testing::TestWithParam<const char*> {};

TEST_P(RunsUnaided, WithinL1AndOnTheHostToo) {
  const auto plan = planned(GetParam());
  EXPECT_EQ(plan.warnings, plan.program.warnings);
  EXPECT_EQ(plan.host_refusal, "");
  const Recording run(plan, 5000);
  EXPECT_EQ(run.unit_ends(), 5000);
  EXPECT_LE(run.cache_lines().size(), 128 + 40);  // a pass, and a table
}

INSTANTIATE_TEST_SUITE_P(
    Snippet, RunsUnaided,
    testing::Values(
        "xor eax,[rsi+rcx] | xor ebx,[rsi+rcx+4] | add ecx,8", "xor rax,[table+rcx] | add rcx,16",
        "xor rbx,[table+rcx*8]", "xor ebx,[table+ecx*4]", "movzx rcx,al | xor rbx,[table+rcx*8] | shr rax,8",
        "movsxd rdx,ecx | xor eax,[rdi+rdx*4] | movzx ecx,al", "mov rcx,fs:[0x28] | mov [rsp+24],rcx",
        "lea rax,[rdi+rcx*8] | mov rdx,[rax]", "mov rax,rcx | shl rax,3 | add rax,rdi | mov rdx,[rax]",
        "push rax", "pop rax", "push rax | pop rbx", "div rbx", "div ecx", "mov rax,[rdi+0x123456]",
        "mov rax,[rdi] | add rdi,4096", "add [rdi],rax | add rdi,rsi", "movaps xmm0,[rsp+8]", "lodsq | stosq",
        "mov ecx,100 | rep movsb", "add bl,al | xor eax,[rdi+rbx*4]",
        "cmp rax,rbx | cmovb rsi,rdi | mov rcx,[rsi]", "xchg rsi,rdi | mov rax,[rsi]",
        "movzx eax,byte ptr [rdi] | and eax,7 | lea rdi,[rdi+rax+1]",
        "test al,1 | jz skip | inc rbx | skip: ror rax,1", "mov ecx,5 | again: dec ecx | jnz again | nop",
        "top: imul rax,rbx | dec rcx | jnz top", "top: add rax,rbx | dec cl | jnz top", "top: nop | loop top",
        "top: add rax,[rdi] | add rdi,8 | cmp rdi,rsi | jb top", "top: inc rdx | cmp rcx,rdx | ja top",
        "top: mov rax,[rsi+rcx*8] | mov [rdi+rcx*8],rax | inc rcx | jnz top",
        "top: add eax,[rdi+rcx*4] | inc rcx | cmp rcx,1000000 | jne top",
        "top: add eax,[table+rcx*4] | inc ecx | cmp ecx,99 | jle top",
        "top: add rax,[rdi+rcx*8] | dec rcx | jns top",
        "top: add rax,[rdi] | add rdi,rdx | sub esi,4 | jae top", "top: dec rcx | test rcx,rcx | jg top"));

TEST(Snippet, ALoopsBranchIsAlwaysTaken) {
  const auto plan = planned("top: add rax,[rdi] | add rdi,64 | dec rcx | jnz top");
  EXPECT_EQ(steps_of(plan).copies, 1);
  EXPECT_EQ(steps_of(plan).registers.general[x86::rcx], steps_of(plan).pass_iterations);
  const Recording run(plan, 1000);
  for (size_t i = 3; i < run.executed.size(); i += 4) {
    ASSERT_TRUE(run.executed[i].taken && run.executed[i].ends_unit);
    ASSERT_EQ(run.executed[i].next_address, steps_of(plan).begin);
  }
}

TEST(Snippet, ALoopThatDataEndsRunsOnInTheSimulatorOnly) {
  const auto plan = planned("top: inc rdi | cmp byte ptr [rdi],0 | jne top");
  EXPECT_THAT(messages(plan.warnings), ElementsAre(HasSubstr("always taken")));
  EXPECT_THAT(plan.host_refusal, HasSubstr("test.s:3"));
  EXPECT_EQ(Recording(plan, 20000).unit_ends(), 20000);
}

TEST(Snippet, AJumpOutIsTimedAsNeverTaken) {
  const auto plan = planned("top: cmp rax,rax | je done | dec rcx | jnz top | done:");
  EXPECT_THAT(messages(plan.warnings), ElementsAre(HasSubstr("test.s:2")));
  const Recording run(plan, 100);
  EXPECT_EQ(std::ranges::count_if(run.executed, &isa::Executed::taken), 100);
}

TEST(Snippet, MemoryFallsBackOnOwnAddresses) {
  const auto plan = planned("mov rax,[rax]");
  EXPECT_THAT(messages(plan.warnings), ElementsAre(HasSubstr("its own address")));
  EXPECT_THAT(steps_of(plan).restored, IsEmpty());
  EXPECT_LE(Recording(planned("mov rax,[rax+8]"), 20000).cache_lines().size(), 128);
}

TEST(Snippet, MemoryFallsBackOnZeros) {
  EXPECT_THAT(messages(planned("mov rax,[rdi+rax*8]").warnings), ElementsAre(HasSubstr("zeros")));
}

TEST(Snippet, HopelessAccessesHitL1AndTheHostDeclines) {
  const auto plan = planned("rdtsc | add rbx,rax | imul rbx,rbx | bts rbx,60 | mov rcx,[rbx]");
  EXPECT_THAT(messages(plan.warnings), ElementsAre(HasSubstr("L1 hits")));
  EXPECT_THAT(plan.host_refusal, testing::AllOf(HasSubstr("test.s:5"), HasSubstr("--reg")));
  EXPECT_LE(Recording(plan, 5000).cache_lines().size(), 128);
}

TEST(Snippet, RegistersCanBeSet) {
  const auto plan = planned("mov rax,[rsi] | mov [rdi],rax | add rdi,8 | add rsi,8 | shl rbx,cl",
                            {.registers = {"rcx=13", "RDI = rsi+0x10", "edx=-1"}});
  const auto& general = steps_of(plan).registers.general;
  EXPECT_EQ(general[x86::rcx], 13);
  EXPECT_EQ(general[x86::rdx], 0xffffffff);
  const Recording run(plan, 5000);
  for (size_t i = 0; i < run.executed.size(); i += 5) {
    ASSERT_EQ(run.executed[i + 1].store_address, run.executed[i].load_address + 16);
  }
}

TEST(Snippet, AnIndexThatIsSetIsRestoredToo) {
  const auto plan = planned("mov rax,[rsi+rcx*8] | inc rcx", {.registers = {"rcx=5000"}});
  EXPECT_THAT(messages(plan.warnings), IsEmpty());
  EXPECT_LE(Recording(plan, 20000).cache_lines().size(), 128);
}

TEST(Snippet, BadSettingsAreRefused) {
  for (const char* setting :
       {"rcx", "rcx=", "xyz=1", "rcx=12z", "rcx=rsi+", "cl=256", "rcx=99999999999999999999"}) {
    EXPECT_THAT([&] { planned("nop", {.registers = {setting}}); }, refused(std::string("--reg ") + setting));
  }
}

TEST(Snippet, VectorsStartAsOrdinaryNumbers) {
  const auto plan = planned("nop");
  for (const auto& vector : steps_of(plan).registers.vector) {
    for (const float lane : std::bit_cast<std::array<float, 16>>(vector)) EXPECT_TRUE(lane >= 1 && lane < 2);
    for (const double lane : std::bit_cast<std::array<double, 8>>(vector)) EXPECT_TRUE(lane >= 1 && lane < 2);
  }
}

TEST(Snippet, FloatingPointCodeLoadsOrdinaryNumbers) {
  const auto plan = planned("addss xmm0,[rdi] | add rdi,4");
  const auto outcome = run::outcome_of(plan, x86::target().universal_cpu());
  const float sum = std::bit_cast<std::array<float, 16>>(outcome.registers.vector[0])[0];
  EXPECT_NEAR(sum / (program::Outcome::kPasses * steps_of(plan).pass_iterations), 1.5, 0.5);
}

TEST(Snippet, EveryDivisionRunsUnaided) {
  for (const std::string mnemonic : {"div ", "idiv "}) {
    for (const char* rest : {"rcx", "esi", "bx", "cl", "ch", "qword ptr [rdi]", "dword ptr [rdi+4]",
                             "word ptr [table]", "byte ptr [rsp+1]", "byte ptr [rdi] | inc rdi",
                             "rcx | div rbx", "cl | idiv rsi", "rcx | dec rcx"}) {
      const auto plan = planned(mnemonic + rest);
      EXPECT_EQ(plan.host_refusal, "") << mnemonic << rest;
      EXPECT_EQ(Recording(plan, 20000).unit_ends(), 20000) << mnemonic << rest;
    }
  }
}

TEST(Snippet, ADivisionKeepsWhatWasSetAndSaysWhatWasChosen) {
  const auto plan = planned("idiv rcx", {.registers = {"rax=100"}});
  EXPECT_EQ(steps_of(plan).registers.general[x86::rax], 100);
  EXPECT_THAT(messages(plan.warnings), ElementsAre(HasSubstr("the divisor is 1")));
  EXPECT_THAT(messages(planned("idiv rcx", {.registers = {"rcx=1000003"}}).warnings),
              ElementsAre(HasSubstr("the dividend is 0")));
  EXPECT_THAT(messages(planned("cqo | idiv rcx").warnings), IsEmpty());
  EXPECT_THAT([] { planned("div rdx"); }, refused("xor edx,edx"));
}

TEST(Snippet, WhatCannotRunIsRefusedWithItsLine) {
  EXPECT_THAT([] { planned("xor ecx,ecx | div rcx"); }, refused("test.s:2"));
  EXPECT_THAT([] { planned("nop | nop | syscall"); }, refused("test.s:3"));
  EXPECT_THAT([] { planned("nop | spin: jmp spin | nop"); }, refused("test.s:2"));
}

}  // namespace
}  // namespace pipescope
