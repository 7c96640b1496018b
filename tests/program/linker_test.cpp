#include "program/link/system_libraries.h"
#include "support/text.h"
#include "tests/program/loading.h"

namespace pipescope::program {
namespace {

// Uses a table of pointers, common, thread-local and indirect symbols, a constructor and the C library.
constexpr const char* kHelpers = R"(
  long common_total;
  __thread long per_thread = 1000;
  static __thread long hidden = 200;
  long constructed;
  __attribute__((constructor)) static void construct(void) { constructed = 50000; }
  static long thirty(void) { return 30; }
  static void* choose(void) { return thirty; }
  long indirect(void) __attribute__((ifunc("choose")));
  __attribute__((used)) static void local_only(long* out) { *out = 77; }
  long bump(void) { return hidden++; }
)";
constexpr const char* kKernel = R"(
  #include <string.h>
  extern long common_total, constructed, bump(void), indirect(void), absent(void) __attribute__((weak));
  extern __thread long per_thread;
  long (*steps[])(void) = {bump, indirect};
  void kernel(long* out, long size) {
    long copy[8];
    common_total += steps[0]() + steps[1]() + indirect() - 30 + per_thread + constructed + (absent ? 9 : 4);
    memcpy(copy, &common_total, size);
    memmove(out, copy, size);
  }
  int main(void) { return 0; }
)";

struct Build {
  const char* name;
  std::vector<std::string> commands;
  const char* file;
};

class Linked : public testing::TestWithParam<Build> {};

TEST_P(Linked, ComputesWhatTheSourceSays) {
  const Scratch files;
  files.write("helpers.c", kHelpers);
  files.write("kernel.c", kKernel);
  for (const std::string& command : GetParam().commands) files.run(command);
  const std::string path = files.path(GetParam().file);
  const Program program = load(path, {.function = "kernel", .args = "out=zero,8"})[0];
  EXPECT_EQ(result_of(program), 1234);
  EXPECT_THAT(messages(program.warnings), testing::Not(testing::Contains(HasSubstr("nothing defines"))));
  EXPECT_EQ(result_of(load(path, {.function = "kernel", .args = "out=zero,8", .run_constructors = true})[0]),
            51234);
}

const Build kBuilds[] = {
    {"Object", {"gcc -O2 -fcommon -fno-pic -r kernel.c helpers.c -o all.o"}, "all.o"},
    {"LargeModel", {"gcc -O2 -fPIC -mcmodel=large -r kernel.c helpers.c -o all.o"}, "all.o"},
    {"Archive",
     {"gcc -O2 -fPIC -fno-plt -ffunction-sections -c kernel.c helpers.c", "ar rc all.a kernel.o helpers.o"},
     "all.a"},
    {"ArchiveWithoutIndex",
     {"gcc -O2 -fPIC -mtls-dialect=gnu2 -c kernel.c helpers.c", "ar rcS all.a kernel.o helpers.o"},
     "all.a"},
    {"SharedLibrary",
     {"gcc -O2 -fPIC -shared helpers.c -o libhelpers.so",
      "gcc -O2 -fPIC -shared -s kernel.c -L. -lhelpers -o all.so"},
     "all.so"},
    {"Hardened",
     {"gcc -O2 -g -pie -fstack-protector-all -fcf-protection -D_FORTIFY_SOURCE=2 -Wl,-z,now kernel.c "
      "helpers.c"},
     "a.out"},
    {"FixedAddress",
     {"gcc -O2 -fPIC -shared helpers.c -o libhelpers.so", "gcc -O2 -fno-pic -no-pie kernel.c -L. -lhelpers"},
     "a.out"},
    {"Static", {"gcc -O2 -static kernel.c helpers.c"}, "a.out"},
};
INSTANTIATE_TEST_SUITE_P(Builds, Linked, testing::ValuesIn(kBuilds),
                         [](const auto& build) { return build.param.name; });

TEST(Archive, LocalSymbolsAreFoundAndOnlyNeededMembersAreLinked) {
  const Scratch files;
  files.write("helpers.c", kHelpers);
  files.write("kernel.c", kKernel);
  files.run("gcc -O2 -c kernel.c helpers.c");
  files.run("ar rc all.a kernel.o helpers.o");
  const Program program = load(files.path("all.a"), {.function = "local_only", .args = "out=zero"})[0];
  EXPECT_EQ(result_of(program), 77);
  EXPECT_EQ(std::ranges::count(program.image.symbols, "kernel", &Symbol::name), 0);
  EXPECT_EQ(program.image.place(start_of(program) + 7), "local_only+0x7");
  EXPECT_THAT(error_of_file(files.path("all.a"), {.function = "kernal"}),
              HasSubstr("did you mean 'kernel'?"));
  EXPECT_THAT(error_of_file(files.path("all.a"), {.function = "steps"}),
              HasSubstr("is data, not a function"));
}

TEST(Archive, GmpMultipliesLikeTheCompiler) {
  const std::string library = "libgmp.a";
  if (!find_library(library, Object())) GTEST_SKIP() << "libgmp-dev is not installed";
  EXPECT_EQ(
      result_of(load(library, {.function = "__gmpn_mul", .args = "out=zero,hex:0102030405,2,hex:0709,1"})[0]),
      uint64_t{0x0504030201} * 0x0907);
}

TEST(Setup, RunsFirstWithTheSameOrItsOwnArguments) {
  const std::string text =
      ".globl fill, use\nfill: mov qword ptr [rdi],21\nret\nuse: mov rax,[rdi]\nadd rax,rax\nmov "
      "[rsi],rax\nret";
  EXPECT_EQ(result_of(from_text(text, {.args = "zero,out=zero", .setup = "fill"})), 42);
  EXPECT_EQ(
      result_of(from_text(text, {.args = "key+8,out=zero", .setup = "fill", .setup_args = "key=zero+8"})),
      42);
}

TEST(StandIns, CopyFillAndCompareAtEveryLengthAndOverlap) {
  const Program program = from_text(R"(
    #include <stdlib.h>
    #include <string.h>
    static int differ(volatile char* a, volatile char* b) {
      for (int i = 0; i < 128; ++i) if (a[i] != b[i]) return 1;
      return 0;
    }
    void check(long* out) {
      for (int size = 0; size < 70; size += size < 36 ? 1 : 11) {
        for (int shift = -19; shift < 20; shift += 6) {
          char* got = realloc(calloc(1, 8), 128);
          volatile char want[128];
          for (int i = 0; i < 128; ++i) want[i] = got[i] = i + 1;
          for (int i = 0; i < size; ++i) want[24 + shift + i] = 24 + i + 1;
          *out += memmove(got + 24 + shift, got + 24, size) == got + 24 + shift && !differ(got, want);
          for (int i = 0; i < size; ++i) want[20 + shift + i] = -3;
          *out += memset(got + 20 + shift, -3, size) == got + 20 + shift && !differ(got, want);
          got[size] = 0;
          *out += memcmp(got, (char*)want, size) == 0 && memcmp(got, (char*)want, size + 9) < 0;
          *out += strlen(got) == size && memchr(got, 0, 128) == got + size && strcmp(strcpy((char*)want, got), got) == 0;
          free(got);
        }
      }
    })",
                                    {.args = "out=zero", .compiler_flags = "-fno-builtin"}, "a.c");
  EXPECT_EQ(result_of(program), 40 * 7 * 4);
  EXPECT_THAT(warnings_of(program), ElementsAre(HasSubstr("runs pipescope's own plain code")));
}

TEST(SystemLibraries, AFunctionOfTwoNamesGetsBoth) {
  const Program program = from_text(R"(
    #include <string.h>
    void copy(char* to, char* from, size_t n) { memcpy(to, from, n); }
    void move(char* to, char* from, size_t n) { memmove(to, from, n); })",
                                    {.function = "move", .args = "buf,buf,9"}, "a.c");
  EXPECT_THAT(warnings_of(program), ElementsAre(HasSubstr("memcpy or memmove")));
}

TEST(SystemLibraries, LibmAndLibgccAreUsedAndNamed) {
  const Program program = from_text(R"(
    double exp(double);
    void f(long* out, long x, unsigned long y) { *out = exp(x) + (((unsigned __int128)y << 64) / y >> 64); })",
                                    {.args = "out=zero,10,3", .compiler_flags = "-O0"}, "a.c");
  EXPECT_EQ(result_of(program), 22026 + 1);
  EXPECT_THAT(warnings_of(program), ElementsAre(HasSubstr("__udivti3 runs this machine's libgcc.a"),
                                                HasSubstr("exp runs this machine's libm")));
}

TEST(SystemLibraries, GlibcsOwnMemmoveRunsWithoutItsProcess) {
  for (const char* library : {"libc.so.6", "libc.a"}) {
    if (!find_library(library, Object())) continue;
    EXPECT_EQ(result_of(load(library, {.function = "memmove", .args = "out=zero,hex:2a,4000"})[0]), 42)
        << library;
  }
}

TEST(Undefined, ACallIsAnErrorThatNamesTheFunction) {
  const Program program = from_text("call printf\nret", {.args = "out=zero"});
  EXPECT_THAT(error_message([&] { result_of(program); }),
              testing::AllOf(StartsWith("k.s:1"), HasSubstr("printf")));
}

TEST(Undefined, DataGetsRandomRegionsAtDifferentPageOffsets) {
  const Image image = from_text("mov eax,first[rsi*4]\nmov eax,second[rsi*4]").image;
  const Address first = std::ranges::find(image.symbols, "first", &Symbol::name)->address;
  const Address second = std::ranges::find(image.symbols, "second", &Symbol::name)->address;
  EXPECT_NE(first % 4096, second % 4096);
  EXPECT_NE(image.segment_at(first), image.segment_at(second));
  EXPECT_NE(hex_at(image, first, 8), hex_at(image, second, 8));
}

TEST(BadFiles, TheCauseIsNamed) {
  const Scratch files;
  files.write("a.s", "f: ret\n.globl f\n");
  files.write("b.c", "int f(void) { return 1; }");
  files.run("as a.s -o a.o");
  files.run("as --32 a.s -o 32.o");
  files.run("gcc -c -flto b.c -o lto.o");
  files.run("ar rc a.a a.o");
  const std::string object = read_file(files.path("a.o"));
  const std::string archive = read_file(files.path("a.a"));
  const auto error = [&](const std::string& name, const std::string& bytes) {
    return error_of_file(files.write(name, bytes));
  };
  EXPECT_EQ(load(files.path("32.o")).at(0).image.target->name(), "x86-32");
  EXPECT_THAT(error_of_file(files.path("lto.o")), HasSubstr("without -flto"));
  EXPECT_THAT(error("cut.o", object.substr(0, object.size() - 9)), HasSubstr("truncated"));
  EXPECT_THAT(error("cut.a", archive.substr(0, archive.size() - 9)), HasSubstr("truncated"));
  EXPECT_THAT(error("arm.o", std::string(object).replace(18, 1, "\xb7")), HasSubstr("AArch64"));
  EXPECT_THAT(error("win.obj", "\x64\x86\x01"), HasSubstr("COFF"));
  EXPECT_THAT(error("libc.so", "/* GNU ld script */\nGROUP ( libc.so.6 )\n"), HasSubstr("libc.so.6"));
  EXPECT_THAT(error_of_file(files.path("gone.s")), HasSubstr("no such file"));
}

}  // namespace
}  // namespace pipescope::program
