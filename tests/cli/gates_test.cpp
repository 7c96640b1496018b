// What a project's CI uses to keep a gain, and what real functions need to run at all.
#include "tests/cli/program.h"

namespace pipescope::cli {
namespace {

using testing::HasSubstr;

class Gates : public AsAUser {
 protected:
  int exit_code(const std::vector<std::string>& words) const { return pipescope(words).exit_code; }
};

TEST_F(Gates, RunFailsBeyondALimit) {
  write("a.s", "imul rax,rbx\n");  // 4 cycles on k8
  EXPECT_EQ(exit_code({"run", "a.s", "--cpu", "k8", "--max-cycles", "4"}), 0);
  EXPECT_EQ(exit_code({"run", "a.s", "--cpu", "k8", "--max-cycles", "3.9"}), 1);
  EXPECT_THAT(refusal({"run", "a.s", "--max-cycles", "nan"}), HasSubstr("expected a number"));
}

TEST_F(Gates, DiffFailsIfSlowerOrNotCompared) {
  write("a.s", "imul rax,rbx\n");
  write("b.s", "imul rax,rbx\nadd rax,0\n");  // 25% slower
  EXPECT_EQ(exit_code({"diff", "a.s", "b.s", "--cpu", "k8", "--fail-if-slower", "30", "--strict"}), 0);
  EXPECT_EQ(exit_code({"diff", "a.s", "b.s", "--cpu", "k8", "--fail-if-slower", "20"}), 1);
  write("f.s", "f: mov eax,1\nret\n");
  EXPECT_EQ(exit_code({"diff", "a.s", "f.s", "--cpu", "k8"}), 0);
  EXPECT_EQ(exit_code({"diff", "a.s", "f.s", "--cpu", "k8", "--strict"}), 1);
}

TEST_F(Gates, DiffAllowsRoundingWithinATolerance) {
  write("a.c", "void f(float* x, long n) { for (long i = 0; i < n; i++) x[i] = x[i] / 3; }");
  write("b.c", "void f(float* x, long n) { for (long i = 0; i < n; i++) x[i] = x[i] * 0.33333f; }");
  const auto with = [&](const char* tolerance) {
    return exit_code({"diff", "a.c", "b.c", "--args", "floats,n", "--cpu", "k8", "--tolerance", tolerance});
  };
  EXPECT_EQ(with("1e-4"), 0);
  EXPECT_EQ(with("1e-6"), 1);
}

TEST_F(Gates, ExplainFailsOnALeakThatIsNotAllowed) {
  write("tag.s", "f:\nmovzx eax, byte ptr [rdi]\ntest eax, eax\njz 1f\ninc eax\n1: ret\n");
  const auto with = [&](const char* place) {
    return exit_code({"explain", "tag.s", "--args", "key=buf", "--secret", "key", "--fail-on-leak",
                      "--allow-leak", place});
  };
  EXPECT_EQ(with("tag.s:4"), 0);
  EXPECT_EQ(with("3-5"), 0);
  EXPECT_EQ(with("2"), 1);
  EXPECT_EQ(with("ag.s:4"), 1);
}

TEST_F(Gates, PassesArraysOfPointers) {
  write("a.c",
        "long f(long** p, long n) { long s = 0; for (long i = 0; i < n; i++) s += p[0][i] - p[1][i]; return "
        "s; }");
  write("b.c",
        "long f(long** p, long n) { long s = 0; for (long i = 0; i < n; i++) s += p[1][i] - p[0][i]; return "
        "s; }");
  EXPECT_EQ(exit_code({"diff", "a.c", "b.c", "--args", "[x=buf,x],n", "--cpu", "k8", "--strict"}), 0);
  EXPECT_EQ(exit_code({"diff", "a.c", "b.c", "--args", "[buf,buf],n", "--cpu", "k8"}), 1);
  EXPECT_THAT(refusal({"run", "a.c", "--args", "[buf,n],n"}), HasSubstr("has n in an array"));
  EXPECT_THAT(refusal({"run", "a.c", "--args", "[buf,buf"}), HasSubstr("']'"));
}

TEST_F(Gates, LinksSeveralFiles) {
  write("a.c", "long g(long); long f(long x) { return g(x) + 1; }");
  write("g.s", ".globl g\ng: lea rax, [rdi+rdi]\nret\n");
  write("b.c", "long f(long x) { return 2 * x + 1; }");
  EXPECT_EQ(exit_code({"diff", "a.c", "b.c", "--link", "g.s", "--args", "21", "--cpu", "k8", "--strict"}), 0);
}

TEST_F(Gates, StartsLibsodiumAndNamesTheCodeThatItPicks) {
  const ProcessResult result =
      pipescope({"run", "libsodium.a", "--function", "crypto_stream_chacha20", "--args", "zero,n*512,buf,buf",
                 "--setup", "sodium_init", "--cpu", "zen4,core2"});
  EXPECT_EQ(result.exit_code, 0) << result.errors;
  EXPECT_THAT(result.errors, testing::ContainsRegex("on zen4: [^\n]*avx2"));
  EXPECT_THAT(result.errors, testing::ContainsRegex("on core2: [^\n]*ssse3"));
}

}  // namespace
}  // namespace pipescope::cli
