#include "run/secrets.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <set>

#include "../support/error_message.h"
#include "program/load.h"
#include "run/trace.h"
#include "targets/x86/forms.h"
#include "targets/x86/secret_flow.h"
#include "targets/x86/target.h"

namespace pipescope::x86 {
namespace {

using run::find_leaks;
using run::Leak;
using run::plan;
using run::SecretReport;

using testing::HasSubstr;

constexpr std::array kKinds = {": address ", ": branch ", ": time "};

// "3: address rax; ": each leak's line, kind and carrier. `|` separates lines, and `args` makes it a
// function.
std::string leaks(std::string code, const std::string& secret, const std::string& args = "") {
  std::ranges::replace(code, '|', '\n');
  const CpuIdentity cpu = x86::target().universal_cpu();
  const program::Plan planned =
      plan(program::load_text(code, "a.s", {.args = args, .syntax = "intel"}).front(), cpu);
  std::string text;
  for (const Leak& leak : find_leaks(planned, cpu, {secret}).leaks) {
    text += std::to_string(planned.program.image.line_at(leak.instruction)->number) +
            kKinds.at(static_cast<size_t>(leak.kind)) + leak.carrier + "; ";
  }
  return text;
}

// The function has a secret in eax, and a table at rsi.
std::string leaks_of_eax(const std::string& code) {
  return leaks("f: mov eax,[rdi] | " + code + " | ret", "key", "key=buf,table=buf");
}

SecretReport report_on(const std::string& workload, const std::string& secret) {
  const CpuIdentity cpu = x86::target().universal_cpu();
  return find_leaks(plan(program::load(workload).front(), cpu), cpu, {secret});
}

TEST(Secrets, DecideAddressesAndBranches) {
  EXPECT_EQ(leaks_of_eax("movzx ecx,ah | mov edx,[rsi+rcx*4]"), "3: address rcx; ");
  EXPECT_EQ(leaks_of_eax("cmp eax,5 | jb 1f | 1: nop"), "3: branch flags; ");
  EXPECT_EQ(leaks_of_eax("and eax,7 | mov ecx,eax | rep lodsb"), "4: branch rcx; ");
  EXPECT_EQ(leaks_of_eax("mov ecx,8 | repe cmpsb"), "3: branch flags; ");
  EXPECT_EQ(leaks_of_eax("add eax,eax | setc cl | prefetcht0 [rsi+rcx]"), "4: address rcx; ");
  EXPECT_EQ(leaks_of_eax("movzx eax,al | lea rsi,[rsi+rax] | mov byte ptr [rsi],0"), "4: address rsi; ");
  EXPECT_EQ(
      leaks_of_eax(
          "movzx eax,al | vmovd xmm1,eax | vpcmpeqd xmm2,xmm2,xmm2 | vpgatherdd xmm0,[rsi+xmm1*4],xmm2"),
      "5: address xmm1; ");
}

TEST(Secrets, DecideTheTimeOfADivisionThroughAnyOperand) {
  EXPECT_EQ(leaks_of_eax("xor edx,edx | mov ecx,3329 | div ecx"), "4: time eax; ");
  EXPECT_EQ(leaks_of_eax("or eax,1 | mov ecx,eax | mov eax,7 | cdq | idiv ecx"), "6: time ecx; ");
  EXPECT_EQ(leaks_of_eax("mov eax,7 | xor edx,edx | div dword ptr [rdi]"), "4: time memory; ");
  EXPECT_EQ(leaks_of_eax("movzx ecx,al | mov eax,7 | xor edx,edx | div dword ptr [rsi+rcx*4]"),
            "5: address rcx; 5: time memory; ");
  EXPECT_EQ(leaks_of_eax("mov eax,[rsi] | xor edx,edx | mov ecx,3329 | div ecx"), "");
}

TEST(Secrets, DecideTheTimeOfFloatingPointArithmetic) {
  for (const char* line : {"divss xmm1,xmm0", "sqrtpd xmm1,xmm0", "mulsd xmm0,xmm0", "cvttss2si ecx,xmm0",
                           "vfmadd231ps xmm0,xmm1,xmm2", "vroundss xmm1,xmm2,xmm0,1"})
    EXPECT_EQ(leaks_of_eax(std::string("movd xmm0,eax | ") + line), "3: time xmm0; ") << line;
  // The first three only keep xmm0's other lanes, and the others do not take it as a number.
  for (const char* line : {"sqrtss xmm0,xmm1", "vsqrtsd xmm1,xmm0,xmm2", "cvtsi2sd xmm0,eax",
                           "andps xmm1,xmm0", "shufps xmm0,xmm0,1", "pmuludq xmm0,xmm0"})
    EXPECT_EQ(leaks_of_eax(std::string("movd xmm0,eax | ") + line), "") << line;
}

TEST(Secrets, DecideTheTimeOfMicrocode) {
  EXPECT_EQ(leaks_of_eax("pext ecx,edx,eax | pdep ecx,eax,edx"), "2: time eax; 3: time eax; ");
  EXPECT_EQ(leaks_of_eax("mov ecx,eax | rcl edx,cl"), "3: time cl; ");
  EXPECT_EQ(leaks_of_eax("rcr eax,1 | mov ecx,eax | shl edx,cl | mul ecx"), "");
  EXPECT_TRUE(may_affect(Hazard::bit_deposit, {"AuthenticAMD", 0x17}));
  EXPECT_FALSE(may_affect(Hazard::bit_deposit, {"AuthenticAMD", 0x19}));
  EXPECT_FALSE(may_affect(Hazard::bit_deposit, {"GenuineIntel", 6}));
  EXPECT_TRUE(may_affect(Hazard::division, {"GenuineIntel", 6}));
}

TEST(Secrets, DecideWhichLanesAMaskTouches) {
  for (const char* line : {"vmaskmovps xmm1,xmm0,[rsi]", "vpmaskmovd [rsi],xmm0,xmm1", "maskmovdqu xmm1,xmm0",
                           "vpgatherdd xmm2,[rsi+xmm1*4],xmm0"})
    EXPECT_EQ(leaks_of_eax(std::string("movd xmm0,eax | ") + line), "3: address xmm0; ") << line;
}

TEST(Secrets, PassThroughMaskRegisters) {
  EXPECT_EQ(leaks_of_eax("kmovw k1,eax | vmovdqu32 zmm1{k1},[rsi]"), "3: address k1; ");
  EXPECT_EQ(
      leaks_of_eax(
          "kmovw k1,eax | vpaddd zmm17{k1},zmm2,zmm3 | vmovd ecx,xmm17 | and ecx,7 | mov ecx,[rsi+rcx]"),
      "6: address rcx; ");
  EXPECT_EQ(
      leaks_of_eax("vpbroadcastd zmm17,eax | vpxord zmm17,zmm17,zmm17 | vmovd ecx,xmm17 | mov ecx,[rsi+rcx]"),
      "");
}

// A new floating-point instruction must be put on one side or the other.
TEST(Secrets, EveryFloatingPointFormHasAHazardOrOnlyMovesBits) {
  const auto moves_bits = testing::ContainsRegex(
      "^v?(p|mov|maskmov|and|or|xor|blend|shuf|unpck|insert|extract|broadcast|gather|scatter|compress|expand|"
      "fpclass|test|cvt(si|pi|dq)2)");
  std::set<std::string> unsorted;
  for (const Form& form : sample_forms()) {
    const std::string& name = form.instruction.mnemonic;
    const bool is_vector = std::ranges::any_of(form.instruction.operands, [](const Operand& operand) {
      return operand.reg.file == RegisterFile::vector;
    });
    const bool is_real =
        name.ends_with("ss") || name.ends_with("sd") || name.ends_with("ps") || name.ends_with("pd");
    const bool has_hazard = target().secret_flow(form.instruction).variable_time.hazard != Hazard::none;
    if (is_vector && is_real && has_hazard == testing::Value(name, moves_bits)) unsorted.insert(name);
  }
  EXPECT_THAT(unsorted, testing::IsEmpty());
}

TEST(Secrets, MayBeComputedWithAndSelectedBy) {
  EXPECT_EQ(leaks_of_eax("test eax,eax | cmovz ecx,edx | sbb edx,edx | mov [rsi],edx"), "");
  EXPECT_EQ(leaks_of_eax("push rax | push rsi | pop rdx | pop rax | mov ecx,[rdx]"), "");
  EXPECT_EQ(leaks_of_eax("xchg rax,rsi | mov ecx,[rax]"), "");
}

TEST(Secrets, AreClearedByZeroingAndOverwriting) {
  EXPECT_EQ(leaks_of_eax("xor eax,eax | mov ecx,[rsi+rax] | jz 1f | 1: nop"), "");
  EXPECT_EQ(leaks_of_eax("movd xmm0,eax | pxor xmm0,xmm0 | movd eax,xmm0 | mov ecx,[rsi+rax]"), "");
  EXPECT_EQ(leaks_of_eax("mov al,1 | movzx ecx,al | mov ecx,[rsi+rcx]"), "");
}

TEST(Secrets, AreFollowedFlagByFlag) {
  EXPECT_EQ(leaks_of_eax("add eax,eax | dec ecx | jz 1f | 1: jc 2f | 2: nop"), "5: branch flags; ");
}

TEST(Secrets, AreFollowedByteByByteThroughMemory) {
  const std::string copy = "mov [rsi+1],al | movups xmm0,[rsi] | movups [rsi+64],xmm0 | ";
  EXPECT_EQ(leaks_of_eax(copy + "movzx ecx,byte ptr [rsi+65] | mov ecx,[rsi+rcx]"), "6: address rcx; ");
  EXPECT_EQ(leaks_of_eax(copy + "movzx ecx,byte ptr [rsi+66] | mov ecx,[rsi+rcx]"), "");
}

TEST(Secrets, AreNamedByArgumentOrRegister) {
  const std::string function = "f: movzx eax,byte ptr [rdi+rsi] | mov al,[rdx+rax] | ret";
  EXPECT_EQ(leaks(function, "1", "key=buf,5,buf"), "2: address rax; ");
  EXPECT_EQ(leaks(function, "2", "key=buf,5,buf"), "1: address rsi; 2: address rax; ");
  EXPECT_EQ(leaks(function, "3", "key=buf,5,buf"), "");
  const std::string snippet = "movzx ecx,bl | mov ebx,eax | mov eax,[rsi+rcx*4]";
  EXPECT_EQ(leaks(snippet, "EAX"), "3: address rcx; ");
  EXPECT_EQ(leaks(snippet, "[rsi]"), "3: address rcx; ");
  EXPECT_EQ(leaks(snippet, "rdx"), "");
  EXPECT_THAT(error_message([&] { leaks(function, "4", "key=buf,5,buf"); }),
              HasSubstr("buffers: key, 3; arguments: 3"));
  EXPECT_THAT(error_message([&] { leaks(snippet, "key"); }), HasSubstr("a snippet's secret is a register"));
}

TEST(Secrets, FollowFloatingArgumentsIntoTheirOwnRegisters) {
  const std::string function = "f: test edi,edi | jz 1f | 1: comisd xmm0,xmm1 | ja 2f | 2: ret";
  EXPECT_EQ(leaks(function, "1", "1.5,7"), "3: time xmm0; 4: branch flags; ");
  EXPECT_EQ(leaks(function, "2", "1.5,7"), "2: branch flags; ");
}

TEST(Secrets, StaySecretWhenTheSetUpWritesThem) {
  // The set-up makes up the key, and copies it. Lines 2 and 4 then look up a byte of each.
  const std::string code =
      "f: movzx eax,byte ptr [rdi]\n mov al,[rdx+rax]\n movzx eax,byte ptr [rsi]\n mov al,[rdx+rax]\n ret\n"
      "g: mov byte ptr [rdi],7\n mov al,[rdi]\n mov [rsi],al\n ret\n";
  const program::LoadOptions options{
      .function = "f", .args = "key=buf,copy=buf,table=buf,idle=buf", .setup = "g", .syntax = "intel"};
  const CpuIdentity cpu = x86::target().universal_cpu();
  const SecretReport report =
      find_leaks(plan(program::load_text(code, "a.s", options).front(), cpu), cpu, {"key", "idle"});
  EXPECT_EQ(report.leaks.size(), 2);
  EXPECT_THAT(report.unread, testing::ElementsAre("idle"));
  EXPECT_FALSE(report_on("aes-ttable", "subkeys").leaks.empty());
}

TEST(Secrets, TableAesLeaksItsKeyAtEveryLookUp) {
  const SecretReport report = report_on("aes-ttable", "key");
  uint64_t look_ups = 0;
  for (const Leak& leak : report.leaks) look_ups += leak.count;
  EXPECT_EQ(look_ups, report.units * 10 * 16);
  EXPECT_FALSE(report.setup_leaks.empty());
}

TEST(Secrets, BitslicedCiphersAndAesNiAreClean) {
  for (const char* workload : {"aes-bitslice64", "aes-bitslice128", "kasumi-bitslice128", "aes-ni"}) {
    const SecretReport report = report_on(workload, "key");
    EXPECT_GT(report.secret_reads, 0) << workload;
    EXPECT_TRUE(report.leaks.empty()) << workload;
  }
}

}  // namespace
}  // namespace pipescope::x86
