// Damaged input must give a Program or an InputError. PIPESCOPE_FUZZ_ROUNDS makes the runs longer.
#include <cstdlib>

#include "program/arguments.h"
#include "program/extents.h"
#include "program/link/linker.h"
#include "support/random.h"
#include "support/text.h"
#include "targets/x86/target.h"
#include "targets/x86/text/demangled_names.h"
#include "targets/x86/text/gnu.h"
#include "targets/x86/text/listing.h"
#include "targets/x86/text/masm.h"
#include "tests/program/loading.h"

namespace pipescope::program {
namespace {

std::string mutate(std::string bytes, Random& random, bool keeps_length) {
  constexpr std::string_view kTelling = "\n \t;:,\"'\\<>()[]%$#/*=&@?.+-0fh";
  for (uint64_t edits = 1 + random.below(4); edits > 0 && !bytes.empty(); --edits) {
    const size_t at = random.below(bytes.size());
    const uint64_t kind = keeps_length ? 0 : random.below(4);
    if (kind == 0) bytes[at] = static_cast<char>(random.next());
    if (kind == 1) bytes.insert(at, 1, kTelling[random.below(kTelling.size())]);
    if (kind == 2) bytes.erase(at, 1 + random.below(12));
    if (kind == 3) bytes.insert(at, bytes.substr(random.below(bytes.size()), random.below(20)));
  }
  return bytes;
}

// Some mutants must be taken and some refused, or the run shows nothing.
void fuzz(const std::string& sample, bool keeps_length, const std::function<void(const std::string&)>& read) {
  const char* asked = std::getenv("PIPESCOPE_FUZZ_ROUNDS");
  const long rounds = asked != nullptr ? std::strtol(asked, nullptr, 10) : 400;
  Random random(sample.size());
  long refused = 0;
  for (long round = 0; round < rounds; ++round) {
    const std::string mutant = mutate(sample, random, keeps_length);
    try {
      read(mutant);
    } catch (const InputError&) {
      ++refused;
    } catch (const std::exception& error) {
      FAIL() << error.what() << " in round " << round << (keeps_length ? "" : ":\n" + mutant);
    }
  }
  EXPECT_GT(refused, 0);
  EXPECT_LT(refused, rounds);
}

// All that happens to a text before an assembler sees it.
void prepare(const std::string& text) {
  using namespace x86::text;
  Translation translation;
  translation.target = &x86::target();
  std::vector<Line> lines = read_lines({normalize_text(text), "k.s"}, translation);
  if (lines.empty()) return;
  drop_columns_of_masm_listing(lines);
  encode_demangled_names(lines, translation.warnings);
  const Syntax syntax = detect_syntax(lines, "");
  if (syntax == Syntax::objdump) rewrite_disassembly(lines, translation.warnings);
  if (syntax == Syntax::hex) return read_hex_dump(lines, translation);
  const auto statements = syntax == Syntax::masm
                              ? masm_to_gnu(lines, false)
                              : split_statements(lines, Semicolon::unknown, translation.warnings);
  tidy(statements, lines, syntax, translation);
}

void link_everything(const std::string& file) {
  Inputs inputs;
  const Object* object = is_archive(file) ? inputs.archives.emplace_back(file, "a").member_defining("f")
                                          : &inputs.objects.emplace_back(read_object(file, "a"));
  if (object == nullptr) return;
  loops_of(*object);
  iaca_regions_of(*object);
  const std::vector<Extent> functions = functions_of(*object);
  if (functions.empty()) return;
  Linker linker(inputs, "a", CLibrary::linked);
  for (const Extent& function : functions) linker.keep(Definition{object, function.symbol});
  linker.keep_constructors();
  linker.link(0);
  linker.constructors();
  linker.warnings();
  linker.imports();
}

TEST(Fuzz, Text) {
  for (const char* sample : {"a::f(int):\n# LLVM-MCA-BEGIN x\n1: add eax,0FFh ; nop\n call a::g() /* c */\n# "
                             "LLVM-MCA-END\n.LC0: .string \"a;b\"\nmovsx rax,ecx",
                             "n EQU 2+1\nt dd 2 dup (1,?),'ab'\nm MACRO a:REQ,b:=<1>\nLOCAL l\nl: xor a,b   "
                             "not a\nENDM\nf PROC\n@@: m eax,<n>\nFOR x,<1,2>\nENDM\nf ENDP",
                             "0000 <f>:\n 0: e8 00 00 00 00 call 5 <f+0x5>\n 1: R_X86_64_PLT32 g-0x4\n 5: 8b "
                             "05 01 00 00 00 mov 0x1(%rip),%eax # c\n b: 75 f3 jne 0 <f>",
                             "file format elf64-x86-64\n0x10 <+0>: mov eax,[rip+0x2] # 0x18\n0x16 <+6>: jne "
                             "0x10 <f>\n0x18 <+8>: lea 0x4(%rip),%rax",
                             "48 01 d8 0x75,0xfb \\x90"}) {
    fuzz(sample, false, prepare);
  }
}

TEST(Fuzz, Arguments) {
  fuzz("a=buf+8,zero,k=hex:00ff,k,n*16-4,0x10", false, [](const std::string& spec) {
    Image image;
    bind_arguments({{spec}}, image);
  });
}

TEST(Fuzz, ElfFiles) {
  const Scratch files;
  files.write("a.c",
              "__thread int t; int c; static int s[4] = {1}; int* p = s; int g(int); int f(int n) { while "
              "(n--) c += g(t + p[n]); return c; }");
  files.run("gcc -O1 -g1 -fPIC -fcommon -c a.c");
  files.run("gcc -shared -nostdlib -Wl,-z,noseparate-code,-z,norelro a.o -o a.so");
  files.run("ar rc a.a a.o");
  for (const char* name : {"a.o", "a.so", "a.a"}) fuzz(read_file(files.path(name)), true, link_everything);
}

}  // namespace
}  // namespace pipescope::program
