#include <nlohmann/json.hpp>

#include "support/text.h"
#include "support/words.h"
#include "tests/cli/program.h"

namespace pipescope::cli {
namespace {

using nlohmann::json;
using testing::AllOf;
using testing::EndsWith;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

// An in-order core waits for each load and multiply, unless the two lanes are interleaved.
constexpr const char* kLanes = R"(
    mov rax, [rsi]      # first lane
    imul rax, rbx
    add r8, rax
    # second lane
    mov rax, [rsi+STEP]
    imul rax, rbx
    add r9, rax
    mov eax, 1
    mov ecx, 2
)";

class Tune : public AsAUser {
 protected:
  json tune(std::vector<std::string> words, const std::string& cpu = "inorder") const {
    words.insert(words.begin(), "tune");
    words.insert(words.end(), {"--cpu", cpu, "--trials", "400", "--no-measure", "-o", "out.s", "--json"});
    const ProcessResult result = pipescope(words);
    EXPECT_EQ(result.exit_code, 0) << result.errors;
    EXPECT_THAT(result.errors, Not(HasSubstr("was dropped")));
    return json::parse(result.output);
  }

  void expect_gain(const json& result) const {
    EXPECT_EQ(result.at("tuning").at("changed"), true);
    EXPECT_EQ(result.at("outputs").at("same"), true);
    EXPECT_LT(result.at("comparisons")[0].at("change_percent").get<double>(), -5);
  }

  std::string written() const { return read_file(folder() / "out.s"); }

  // The exit code of a C program that is linked with the new code, and run on this machine.
  int native_result(const std::string& driver) const {
    const ProcessResult built =
        run_tool({{"cc"}}, {write("main.c", driver), "out.s", "-o", "main"}, {.folder = folder()});
    EXPECT_TRUE(built.succeeded()) << built.errors;
    return run_tool({{folder() / "main"}}, {}).exit_code;
  }
};

TEST_F(Tune, InterleavesLanesAndKeepsTheUsersWords) {
  write("lanes.s", std::string(".intel_syntax noprefix\n.set STEP, 8") + kLanes);
  expect_gain(tune({"lanes.s"}));
  EXPECT_THAT(written(), AllOf(HasSubstr("# first lane"), HasSubstr("# second lane\n    mov r"),
                               HasSubstr("[rsi+STEP]")));
  output({"diff", "lanes.s", "out.s", "--strict", "--fail-if-slower", "0", "--cpu", "inorder"});
}

TEST_F(Tune, WritesEachSyntaxBack) {
  const std::string lanes = replace_all(replace_all(kLanes, "#", ";"), "STEP", "8");
  for (const auto& [name, text] : std::map<std::string, std::string>{
           {"nasm.asm",
            "bits 64\n%macro lane 2\nmov rax, [rsi+%2]\nimul rax, rbx\nadd %1, rax\n%endmacro\nlane r8, "
            "0\nlane r9, 256\nmov eax, 1\nmov ecx, 2\n"},
           {"masm.asm", ".code\n" + lanes + "end\n"},
           {"plain.txt", lanes},
           {"att.s",
            "movq (%rsi), %rax; imulq %rbx, %rax; addq %rax, %r8\nmovq 8(%rsi), %rax\nimulq %rbx, %rax\naddq "
            "%rax, %r9\nmovl $1, %eax\nmovl $2, %ecx\n"},
           {"cpp.S",
            ".intel_syntax noprefix\n#define LANE(sum, at) mov rax, [rsi+at]; \\\n imul rax, rbx; add sum, "
            "rax\nLANE(r8, 0)\nLANE(r9,\n 8)\nmov eax, 1\nmov ecx, 2\n"},
           {"code.hex", "488b06 480fafc3 4901c0 488b5608 480fafd3 4901d1"}}) {
    SCOPED_TRACE(name);
    const json result = tune({write(name, text)});
    expect_gain(result);
    EXPECT_EQ(result.at("tuning").at("origin"), name == "code.hex" ? "disassembled" : "assembly");
  }
}

TEST_F(Tune, LeavesAllButTheRegionUntouched) {
  const std::string before =
      ".intel_syntax noprefix\n.set STEP, 8\nf:  mov  rbx , 3 /* odd */\n# LLVM-MCA-BEGIN\n";
  const std::string after = "# LLVM-MCA-END\n\tadd rax,r8\n\tret\n";
  expect_gain(tune({write("region.s", before + kLanes + after)}));
  EXPECT_THAT(written(), AllOf(StartsWith(before), EndsWith(after)));
}

TEST_F(Tune, SaysThatItExpandedAMacro) {
  write("macro.s",
        ".intel_syntax noprefix\n.macro lane sum, temp\nmov \\temp, [rsi]\nimul \\temp, rbx\nadd \\sum, "
        "\\temp\n.endm\nlane r8, rax\nlane r9, rcx\n");
  EXPECT_THAT(output({"tune", "macro.s", "--cpu", "inorder", "--trials", "200", "-o", "out.s"}),
              HasSubstr("2 uses of them were expanded"));
  EXPECT_THAT(written(), HasSubstr("/* Expanded from: lane r9, rcx */"));
}

TEST_F(Tune, WritesTheOriginalIfNothingIsGained) {
  const std::string chain = "imul rax, rbx  # one chain\nadd rax, 1\n";
  EXPECT_THAT(output({"tune", write("chain.s", chain), "--cpu", "k8", "--trials", "100", "-o", "out.s"}),
              HasSubstr("no faster version"));
  EXPECT_EQ(written(), chain);
}

TEST_F(Tune, PassesAStoreOnlyIfPromisedThatBuffersAreApart) {
  write("copy.s",
        "mov rax,[rsi]\nimul rax,rax\nmov [rdi],rax\nmov rcx,[rsi+8]\nimul rcx,rcx\nmov [rdi+8],rcx\n");
  tune({"copy.s"});
  EXPECT_LT(written().find("mov [rdi],"), written().find("[rsi+8]"));
  expect_gain(tune({"copy.s", "--restrict"}));
  EXPECT_GT(written().find("mov [rdi],"), written().find("[rsi+8]"));
}

TEST_F(Tune, TakesNoRegisterThatACallerInTheSameFileNeeds) {
  std::string text =
      ".intel_syntax noprefix\n.set STEP, 8\n.globl f\nf:\npush rbx\nmov rbx, 3\nmov r8, 0\nmov r9, 0\n";
  std::string sum;
  for (const std::string reg : {"rdx", "rdi", "r10", "r11"}) {
    text += "mov " + reg + ", [rsi+16]\n";
    sum += "add rax, " + reg + "\n";
  }
  write("private.s",
        text + "call lanes\n" + sum + "add rax, r8\nadd rax, r9\npop rbx\nret\nlanes:" + kLanes + "ret\n");
  expect_gain(tune({"private.s", "--function", "f", "--args", "0,buf"}));
}

TEST_F(Tune, RotatesALoopOfCAndTheResultRunsNatively) {
  const std::string function = R"((const unsigned long* p, unsigned long n) {
    unsigned long a = 1, b = 2;
    for (unsigned long i = 0; i < n; i++) {
      unsigned long x = p[i] * 0x9e3779b97f4a7c15;
      x = (x ^ x >> 29) * 0xbf58476d1ce4e5b9;
      a += x ^ x >> 32;
      b ^= a * 3;
    }
    return a + b;
  })";
  const json result = tune({write("hash.c", "unsigned long hash" + function), "--args", "buf,n"});
  expect_gain(result);
  EXPECT_EQ(result.at("tuning").at("rotated"), true);
#ifdef PIPESCOPE_NATIVE
  EXPECT_EQ(native_result("unsigned long hash(const unsigned long*, unsigned long);\nunsigned long plain" +
                          function +
                          "int main() { unsigned long d[9] = {3,1,4,1,5,9,2,6,5}; int bad = 0;"
                          "for (int n = 0; n < 10; n++) bad |= hash(d, n) != plain(d, n); return bad; }"),
            0);
#endif
}

TEST_F(Tune, GetsALibrarysXxh64ToEightCycles) {
  const json result = tune({"libxxhash.a", "--function", "XXH64", "--args", "buf,n*32+64,0"}, "zen4");
  expect_gain(result);
  const json run = json::parse(output({"run", "libxxhash.a", "--link", "out.s", "--function", "XXH64",
                                       "--args", "buf,n*32+64,0", "--cpu", "zen4", "--json"}));
  EXPECT_NEAR(run.at("results")[0].at("cycles_per_unit").get<double>(), 8, 0.1);
#ifdef PIPESCOPE_NATIVE
  // The sum that the Python package xxhash gives in its manual.
  EXPECT_EQ(native_result("unsigned long XXH64(const char*, unsigned long, unsigned long);\n"
                          "int main() { return XXH64(\"Nobody inspects the spammish repetition\", 39, 0) != "
                          "0xfbcea83c8a378bf1; }"),
            0);
#endif
}

TEST_F(Tune, DisassemblesJumpTablesAndData) {
  write("table.c", R"(static const unsigned long k[4] = {3, 5, 7, 11}; static int calls;
    unsigned long f(const unsigned long* p, unsigned long n) {
      unsigned long a = ++calls & 0, b = 0;
      for (unsigned long i = 0; i < n; i++) { a += p[2*i] * k[i & 3] * 77777; b += p[2*i+1] * a * 99991; }
      switch (n & 7) { case 0: return a; case 1: return b; case 2: return a * b; case 3: return a ^ b;
                       case 4: return a - b; case 5: return b >> 3; case 6: return ~a; default: return 9; } })");
  ASSERT_TRUE(run_tool({{"cc"}}, {"-O1", "-fPIC", "-c", "table.c"}, {.folder = folder()}).succeeded());
  EXPECT_EQ(tune({"table.o", "--args", "buf,n"}).at("tuning").at("origin"), "disassembled");
  output({"diff", "table.o", "out.s", "--args", "buf,n", "--result", "rax", "--strict", "--cpu", "k8"});
}

TEST_F(Tune, KeepsAWorkloadsKnownAnswersAndIsSlowerOnNoCpu) {
  const json result = tune({"aes-partial-key"}, "k8,core2");
  EXPECT_EQ(result.at("tuning").at("origin"), "assembly");
  EXPECT_EQ(result.at("outputs").at("same"), true);
  for (const json& each : result.at("comparisons")) EXPECT_LE(each.at("change_percent").get<double>(), 0.05);
}

TEST_F(Tune, IsReproducibleWithTrialsAndASeed) {
  const auto text = [&](const char* seed) {
    output({"tune", "aes-ttable", "--cpu", "k8", "--trials", "600", "--seed", seed, "-o", "out.s"});
    return written();
  };
  EXPECT_EQ(text("5"), text("5"));
}

TEST_F(Tune, WritesTheBestSoFarWhenInterrupted) {
  write("lanes.s", std::string(".intel_syntax noprefix\n.set STEP, 8") + kLanes);
  const ProcessResult result = run_tool(
      {{"timeout"}},
      {"--preserve-status", "-s", "INT", "--foreground", "3", PIPESCOPE_PROGRAM, "tune", "lanes.s", "--cpu",
       "inorder", "--seconds", "600", "-o", "out.s"},
      {.folder = folder(), .time_limit = std::chrono::minutes(2), .memory_limit = uint64_t{1} << 62});
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.output, HasSubstr("interrupted"));
  EXPECT_THAT(written(), HasSubstr("imul"));
}

TEST_F(Tune, RefusesWhatWouldLoseWorkOrIsAmbiguous) {
  write("a.s",
        "# LLVM-MCA-BEGIN a\nadd rax,rbx\n# LLVM-MCA-END\n# LLVM-MCA-BEGIN b\nadd rcx,rbx\n# LLVM-MCA-END\n");
  EXPECT_THAT(refusal({"tune", "a.s"}), HasSubstr("-o"));
  EXPECT_THAT(refusal({"tune", "a.s", "-o", "a.s"}), HasSubstr("a.s"));
  EXPECT_THAT(refusal({"tune", "a.s", "-o", "b.s"}), HasSubstr("--region"));
  EXPECT_THAT(refusal({"tune", "a.s", "-o", "b.s", "--trials", "3", "--seconds", "2"}),
              HasSubstr("not both"));
}

TEST_F(Tune, IsSuggestedByExplainAndWhatIf) {
  write("my lanes.s", std::string(".intel_syntax noprefix\n.set STEP, 8") + kLanes);
  for (const char* command : {"explain", "whatif"})
    EXPECT_THAT(output({command, "my lanes.s", "--cpu", "inorder"}),
                HasSubstr("pipescope tune 'my lanes.s' --cpu inorder -o faster.s"));
  EXPECT_THAT(output({"explain", write("chain.s", "imul rax,rbx\n"), "--cpu", "k8"}),
              Not(HasSubstr("pipescope tune")));
}

}  // namespace
}  // namespace pipescope::cli
