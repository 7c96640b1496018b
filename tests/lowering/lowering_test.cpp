#include "lowering/lowering.h"

#include <gmock/gmock.h>

#include <map>

#include "lowering/registers.h"
#include "model/load.h"
#include "tests/planning/planned.h"
#include "tests/support/error_message.h"

namespace pipescope::lowering {
namespace {

using Settings = std::vector<std::string>;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kModel = R"(format = 1
cpu.extensions = "avx avx2"
scheduler.main = { size = 8, ports = "p0 p1" }
rename.ports = "p0"
memory = { load_ports = "p1", store_address_ports = "p1", store_data_ports = "p1" }
mnemonics = { shift = "shl $right", right = "shr sar" }
[instruction]
plain = { match = "add|cmp|inc|xor|lea|imul|$shift|paddd|movq|jz|jb|stosb", ports = "p0" }
move = { match = "mov|movdqa|push|pop", ports = "p0", copies = true }
probe = { match = "hlt", ports = "p0" }
wide = { match = "mul", uops = [
  { ports = "p0", writes = "rax t0" },
  { ports = "p0", reads = "t0", writes = "rdx flags", fused = true }] }
chain = { match = "bswap", ports = "p0", count = 3 }
)";

model::Model core(const Settings& settings) {
  return model::with_settings(model::load_text(kModel, "toy"), settings);
}

const program::Plan& plan_of(const std::string& code) {
  static std::map<std::string, program::Plan> plans;
  if (!plans.contains(code)) plans.emplace(code, planned(code));
  return plans.at(code);
}

// A snippet's first iteration, lowered.
class Lowered {
 public:
  explicit Lowered(const std::string& code, const Settings& settings = {})
      : model_(core(settings)),
        recording_(plan_of(code), 1),
        lowering_(model_, [&plan = plan_of(code)](isa::Address address) { return plan.place(address); }) {
    lowering_.lower(recording_.executed, steps_);
  }

  const pipeline::Operation& operator[](size_t index) const { return *steps_.at(index).operation; }
  std::vector<std::string> warnings() const { return messages(lowering_.warnings()); }

  // A letter for each µop (load, compute, address and data of a store). "+" starts a slot, " " an operation.
  std::string shape() const {
    std::string text;
    for (const pipeline::Step& step : steps_) {
      const char* separator = text.empty() ? "" : " ";
      for (const pipeline::Uop& uop : step.operation->uops) {
        if (uop.slot.uops != 0) text += std::exchange(separator, "+");
        text += std::string_view("CLAD").at(static_cast<size_t>(uop.kind));
      }
    }
    return text;
  }

  // "x" for each instruction of the group "probe", "-" for the others.
  std::string probed() const {
    std::string text;
    for (const pipeline::Step& step : steps_)
      text += lowering_.group(step.operation->id).name == "probe" ? 'x' : '-';
    return text;
  }

 private:
  model::Model model_;
  Recording recording_;
  Lowering lowering_;
  std::vector<pipeline::Step> steps_;
};

std::string matches(const std::string& form, const std::string& code) {
  return Lowered(code, {"instruction.probe.match='" + form + "'"}).probed();
}

std::string error_of_form(const std::string& form, const std::string& setting = "rename.width=4") {
  return error_message([&] { core({"instruction.probe.match='" + form + "'", setting}); });
}

constexpr Register kRax = general_register(0), kRdx = general_register(2), kRbx = general_register(3);

TEST(Forms, MatchByTheKindAndSizeOfOperands) {
  const std::string code = "add eax,ebx | add rax,rax | add ah,1 | add al,[rdi] | add qword ptr [rdi],1";
  EXPECT_EQ(matches("add", code), "xxxxx");
  EXPECT_EQ(matches("add r32", code), "x----");
  EXPECT_EQ(matches("add r64|m64", code), "-x--x");
  EXPECT_EQ(matches("add r, r", code), "xx---");
  EXPECT_EQ(matches("add *, same", code), "-x---");
  EXPECT_EQ(matches("add *, imm", code), "--x-x");
  EXPECT_EQ(matches("add r8", code), "--xx-");
  EXPECT_EQ(matches("add r8h", code), "--x--");
  EXPECT_EQ(matches("* *, m8", code), "---x-");
}

TEST(Forms, MatchAddressesCountsAndAbsentOperands) {
  const std::string addresses =
      "lea eax,[rbx+1] | lea eax,[rbx+rcx] | lea eax,[rbx+rcx*2] | lea eax,[rbx+rcx+1]";
  EXPECT_EQ(matches("lea r, indexed", addresses), "-xxx");
  EXPECT_EQ(matches("lea r, scaled", addresses), "--x-");
  EXPECT_EQ(matches("lea r, three-part", addresses), "---x");
  const std::string others =
      "shl eax,1 | sar eax,2 | shr eax,cl | imul ebx | imul eax,ebx | movabs rax,0x123456789";
  EXPECT_EQ(matches("$shift r, 1", others), "x-----");
  EXPECT_EQ(matches("$shift r, imm", others), "xx----");
  EXPECT_EQ(matches("$right r, cl", others), "--x---");
  EXPECT_EQ(matches("imul r, none", others), "---x--");
  EXPECT_EQ(matches("mov r, imm64", others), "-----x");
  EXPECT_EQ(matches("shl | imul  r32 | r64 ,r", others), "----x-");
}

TEST(Forms, LegacyMnemonicCoversItsVexForm) {
  const std::string code = "paddd mm0,mm1 | paddd xmm0,xmm1 | vpaddd ymm0,ymm1,ymm2";
  EXPECT_EQ(matches("paddd", code), "xxx");
  EXPECT_EQ(matches("vpaddd", code), "--x");
  EXPECT_EQ(matches("paddd mm|ymm", code), "x-x");
}

TEST(Forms, LastGroupThatMatchesCounts) {
  // "plain" comes before the probe, and "chain" after it.
  EXPECT_EQ(matches("*", "add eax,ebx | bswap eax"), "x-");
}

TEST(Forms, MisspeltWordsAreErrors) {
  EXPECT_THAT(error_of_form("pshufbb"), HasSubstr("unknown mnemonic 'pshufbb'; did you mean 'pshufb'?"));
  EXPECT_THAT(error_of_form("paddd xxm"), HasSubstr("unknown operand 'xxm'; did you mean 'xmm'?"));
  EXPECT_THAT(error_of_form("$shfit"), HasSubstr("unknown set 'shfit'; did you mean 'shift'?"));
  EXPECT_THAT(error_of_form("add", "mnemonics.right=$shift"), HasSubstr("is defined by itself"));
}

const std::string kMemoryForms =
    "mov eax,ebx | mov eax,[rdi] | mov [rdi],eax | add eax,[rdi] | add [rdi],eax";

TEST(Uops, LoadsAndStoresAreAddedToTheGroupsOwn) {
  EXPECT_EQ(Lowered(kMemoryForms).shape(), "C L A+D L+C L+C+A+D");
}

TEST(Uops, FusionJoinsThemInSlots) {
  EXPECT_EQ(Lowered(kMemoryForms, {"fusion.load=true", "fusion.store=true"}).shape(), "C L AD LC LC+AD");
  EXPECT_EQ(Lowered(kMemoryForms, {"fusion.load=true", "fusion.read_modify_write=true"}).shape(),
            "C L A+D LC LCAD");
}

TEST(Uops, IndexedLoadSplitsAtRenameButNotInTheDecoders) {
  const Lowered code("add eax,[rdi+rsi] | vpaddd xmm0,xmm1,[rdi+rsi]",
                     {"fusion.load=true", "fusion.indexed=false"});
  EXPECT_EQ(code.shape(), "LC L+C");
  EXPECT_EQ(code[1].slots, 2);
  EXPECT_EQ(code[1].decode_slots, 1);
  EXPECT_FALSE(code[1].is_complex);
}

TEST(Uops, ReadAndWriteWhatTheGroupSays) {
  const Lowered code("mul rbx | bswap ebx");
  EXPECT_EQ(code.shape(), "CC C+C+C");
  const Register t0 = temporary(Temporary::t0);
  EXPECT_THAT(std::vector(code[0].uops[0].sources.begin(), code[0].uops[0].sources.end()),
              ElementsAre(kRbx, kRax));
  EXPECT_TRUE(code[0].uops[0].results.contains(kRax) && code[0].uops[0].results.contains(t0));
  EXPECT_TRUE(code[0].uops[1].sources.contains(t0) && code[0].uops[1].results.contains(kRdx));
  EXPECT_FALSE(code[0].uops[1].results.contains(kRax));
  // Left unsaid, they make a chain from the sources to the results.
  const std::vector<pipeline::Uop>& chain = code[1].uops;
  EXPECT_TRUE(chain[0].sources.contains(kRbx) && chain[2].results.contains(kRbx));
  EXPECT_TRUE(chain[2].sources.contains(chain[1].results[0]));
}

TEST(Uops, NarrowLoadMergesWithItsRegister) {
  EXPECT_EQ(Lowered("mov al,[rdi]").shape(), "L+C");
  EXPECT_EQ(Lowered("mov al,[rdi]", {"rename.separate_partial_registers=true"}).shape(), "L");
}

TEST(Halves, EachHasItsOwnUopsAndBytes) {
  const std::string text = "paddd xmm0,[rdi] | movdqa [rdi],xmm0 | paddd mm0,mm1";
  const Lowered code(text, {"issue.vector_bits=64"});
  EXPECT_EQ(code.shape(), "L+C+L+C A+D+A+D C");
  EXPECT_EQ(code[0].uops[2].access_offset, 8);
  EXPECT_EQ(code[0].uops[2].access_bytes, 8);
  EXPECT_TRUE(code[0].uops[3].sources.contains(vector_register(0, 1)));
  EXPECT_FALSE(code[0].uops[3].sources.contains(vector_register(0, 0)));
  EXPECT_EQ(Lowered(text, {"issue.vector_bits=64", "instruction.plain.halves=whole"}).shape(),
            "L+C A+D+A+D C");
}

TEST(Halves, NarrowStoreHappensOnce) {
  const Lowered code("movq [rdi],xmm0", {"issue.vector_bits=64", "instruction.plain.copies=true"});
  EXPECT_EQ(code.shape(), "A+D");
  EXPECT_TRUE(code[0].uops[1].sources.contains(vector_register(0, 0)));
}

TEST(Context, StackEngineAddsAUopOnlyWhenRspIsNamedAfterAPush) {
  const std::string code = "push rax | mov rbx,rsp | mov rcx,rsp | pop rax";
  EXPECT_EQ(Lowered(code).shape(), "A+D+C C C L+C");
  EXPECT_EQ(Lowered(code, {"rename.stack_engine=true"}).shape(), "A+D C+C C L");
}

TEST(Context, PartialRegisterIsMergedOnceUnlessItWasZeroed) {
  const std::string code = " | mov al,1 | mov ebx,eax | mov ecx,eax";
  const std::string apart = "rename.separate_partial_registers=true";
  EXPECT_EQ(Lowered("mov eax,0" + code, {apart}).shape(), "C C C+C C");
  EXPECT_EQ(Lowered("xor eax,eax" + code, {apart}).shape(), "C C C C");
}

TEST(Context, BranchFusesIfItTestsOnlyTheListedFlags) {
  const Settings fusing = {"fusion.branch=true", "instruction.plain.fuses_with=Z"};
  const Lowered fused("cmp eax,ebx | jz next | next:", fusing);
  EXPECT_EQ(fused.shape(), "C");
  EXPECT_EQ(fused[0].instructions, 2);
  EXPECT_EQ(fused[0].length, 2 + 2);
  EXPECT_EQ(Lowered("cmp eax,ebx | jb next | next:", fusing).shape(), "C C");
  EXPECT_EQ(Lowered("cmp dword ptr [rdi],1 | jz next | next:", fusing).shape(), "L+C C");
}

TEST(Warnings, EachFormWithoutTimingIsNamedOnce) {
  EXPECT_THAT(Lowered(kMemoryForms).warnings(), IsEmpty());
  EXPECT_THAT(Lowered("sub eax,1 | sub ebx,2 | sub rax,[rdi]").warnings(),
              ElementsAre("test.s:1: toy has no timing for 'sub r32, imm'; taken as one µop of latency 1",
                          HasSubstr("test.s:3: toy has no timing for 'sub r64, m64'")));
}

TEST(Warnings, EstimatesLocksAndRepeatsAreFlagged) {
  EXPECT_THAT(
      Lowered("lock inc dword ptr [rdi] | bswap eax", {"instruction.chain.estimate=true"}).warnings(),
      ElementsAre(HasSubstr("test.s:1: a locked"), "test.s:2: toy's timing for 'bswap r32' is an estimate"));
  EXPECT_THAT(Lowered("mov ecx,2 | rep stosb").warnings(), ElementsAre(HasSubstr("test.s:2: a repeated")));
}

TEST(Extensions, MissingOneIsNamedWithItsLine) {
  const std::string code = "add eax,ebx | pshufb xmm0,xmm1";
  EXPECT_THROW(Lowered{code}, MissingExtension);
  EXPECT_EQ(error_message([&] { Lowered{code}; }), "test.s:2: pshufb needs SSSE3, which toy lacks");
  EXPECT_EQ(Lowered(code, {"cpu.extensions=ssse3"}).shape(), "C C");
}

}  // namespace
}  // namespace pipescope::lowering
