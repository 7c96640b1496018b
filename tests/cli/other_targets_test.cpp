#include <gmock/gmock.h>

#include "program.h"

namespace pipescope::cli {

namespace {

using testing::HasSubstr;
using OtherTargets = AsAUser;

const std::string kSum =
    "unsigned f(const unsigned* p, unsigned n) { static const unsigned t[4] = {3, 5, 7, 11};\n"
    "  unsigned s = 0; while (n--) s = s * 9 + t[*p++ & 3]; return s / (*p | 1); }\n";

TEST_F(OtherTargets, Plainly32BitTextGetsAHint) {
  EXPECT_THAT(refusal({"run", write("k.s", "push ebp\npop ebp\n"), "--cpu", "k8"}),
              HasSubstr("add --bits 32"));
  EXPECT_THAT(output({"run", "k.s", "--bits", "32"}), HasSubstr("core2"));
}

TEST_F(OtherTargets, WhatCannotRunIsRefusedByName) {
  EXPECT_THAT(refusal({"run", write("k.s", "fld1\n"), "--bits", "32"}), HasSubstr("x87"));
  EXPECT_THAT(refusal({"run", write("k.s", "addt $f1,$f2,$f3\n"), "--cpu", "ev6"}),
              HasSubstr("floating-point"));
  EXPECT_THAT(refusal({"run", write("k.s", "call_pal 0x83\n"), "--cpu", "ev6"}), HasSubstr("PAL call"));
  EXPECT_THAT(refusal({"run", "alpha-aes", "--cpu", "k8"}), HasSubstr("alpha code"));
  EXPECT_THAT(refusal({"run", "aes-ttable", "--cpu", "pentium3"}), HasSubstr("x86-64 code"));
#ifdef PIPESCOPE_NATIVE
  EXPECT_THAT(refusal({"measure", "alpha-aes"}), HasSubstr("cannot run"));
#endif
}

TEST_F(OtherTargets, CRunsThroughEveryCommand) {
  write("k.c", kSum);
  for (const char* cpu : {"northwood", "ev6"}) {
    for (std::vector<std::string> words :
         std::vector<std::vector<std::string>>{{"run"},
                                               {"explain"},
                                               {"whatif"},
                                               {"timeline"},
                                               {"diff", "k.c"},
                                               {"graph", "-o", "g.dot"},
                                               {"sweep", "--vary", "window.size=8,32"},
                                               {"tune", "--trials", "20", "-o", "t.s"}}) {
      words.insert(words.end(), {"k.c", "--args", "buf,n", "--cpu", cpu});
      EXPECT_EQ(pipescope(words).exit_code, 0) << testing::PrintToString(words);
    }
  }
}

TEST_F(OtherTargets, TableLookUpsLeakAndSerpentDoesNot) {
  for (const auto& [workload, code] :
       {std::pair{"alpha-aes", 1}, {"aes-ttable-32", 1}, {"alpha-serpent", 0}, {"serpent-32", 0}})
    EXPECT_EQ(pipescope({"explain", workload, "--secret", "key", "--fail-on-leak"}).exit_code, code)
        << workload;
}

TEST_F(OtherTargets, Rc6WaitsForItsMultiplies) {
  const std::string text = output({"explain", "alpha-rc6-asm", "--cpu", "ev6"});
  EXPECT_THAT(text, HasSubstr("dependency chain"));
  EXPECT_THAT(text, HasSubstr("mull"));
}

}  // namespace

}  // namespace pipescope::cli
