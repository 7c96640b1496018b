#include "tests/program/loading.h"

namespace pipescope::program {
namespace {

constexpr const char* kAddThenRotate = "4801d8c1c1ff";  // add rax,rbx; rol ecx,255

TEST(Assembly, ASlipAfterASemicolonIsNeverDroppedInSilence) {
  for (const std::string slip : {"imul rax rbx", "addd rax, 1", "add rax 1"})
    EXPECT_THAT(error_of("imul rax,rbx; " + slip), HasSubstr("in '" + slip + "'"));
  for (const std::string slip : {"ic rax", "nopp", "imul", "addrax,rbx", "inc rxa", "ad rax, 1",
                                 "oops; inc rax", "inc qwrod ptr [rdi]", "the product"}) {
    EXPECT_THAT(messages(from_text("imul rax,rbx; " + slip).warnings),
                ElementsAre(StartsWith("k.s:1: '" + slip + "' is left out")));
  }
  EXPECT_THAT(messages(from_text("mov rax, qword [rsi]; inc rax").warnings),
              ElementsAre(HasSubstr("'inc rax' is left out")));
  for (const std::string prose :
       {";", " ; the product", " ; save rax", " ; rax = rax*rbx", " ; add one to it", " ; clear rax",
        " ; and rbx stays", "\n; a line of its own"})
    EXPECT_THAT(messages(from_text("imul rax,rbx" + prose).warnings), IsEmpty()) << prose;
}

TEST(Assembly, LabelsAndMacrosAfterASemicolonAreCode) {
  EXPECT_EQ(code_of(from_text("top: inc %eax ; loop top")), "ffc0e2fc");
  EXPECT_EQ(code_of(from_text(".macro twice\nnop\nnop\n.endm\ninc %eax ; twice")), "ffc09090");
}

TEST(Assembly, OtherLanguagesAreNamed) {
  const std::string rust = "use std::mem;\npub fn twice(x: u64) -> u64 {\n  x * 2\n}";
  const std::string go = "package main\nfunc twice(x int) int {\n  return 2 * x\n}";
  EXPECT_THAT(error_of(rust, {}, "<stdin>"), StartsWith("<stdin>:2: this is Rust source"));
  EXPECT_THAT(error_of(go, {}, "<stdin>"), StartsWith("<stdin>:2: this is Go source"));
  EXPECT_THAT(error_of("const N: u8 = 1;", {}, "a.rs"), StartsWith("a.rs:1: this is Rust source"));
  EXPECT_THAT(error_of("package main", {}, "a.go"), StartsWith("a.go:1: this is Go source"));
  EXPECT_THAT(error_of("TEXT twice(SB),4,$0\nADDQ AX,AX\nRET"), StartsWith("k.s:1: this is Go assembly"));
}

TEST(Assembly, InputPastALimitIsRefusedUnread) {
  EXPECT_EQ(error_of_file("/dev/zero"), "/dev/zero: larger than the limit of 64 MiB for text");
  const Scratch files;
  const std::string huge = files.write("huge.s", "nop\n");
  std::filesystem::resize_file(huge, size_t{1} << 33);
  EXPECT_EQ(error_of_file(huge), huge + ": larger than the limit of 64 MiB for text");
  EXPECT_EQ(error_of("nop" + std::string(2'000'001, '\n')), "k.s: more than the limit of 2000000 lines");
}

TEST(Assembly, ANumberThatIsCutShortGetsAWarning) {
  for (const char* text :
       {"mov al,256", "mov eax,0x1ffffffff", "add word ptr [rdi],70000", "movb $300,(%rdi)", "add $-300,%sil",
        "N = 200\ncmp r8b,N*2", "lea rax,[rbx+0x100000000]"})
    EXPECT_THAT(messages(from_text(text).warnings), ElementsAre(HasSubstr("does not fit"))) << text;
  for (const char* text :
       {"mov al,255", "and al,~0x80", "mov eax,-1", "mov rax,0x1ffffffff", "and eax,0xffffffffffffff00"})
    EXPECT_THAT(messages(from_text(text).warnings), IsEmpty()) << text;
}

TEST(Assembly, GccsIndirectCallNeedsNoDirectives) {
  EXPECT_EQ(code_of(from_text("call [QWORD PTR [rax+16]]")), "ff5010");
}

TEST(Assembly, X87RegistersNeedNoParentheses) {
  EXPECT_EQ(code_of(from_text("fld st0\nfadd st0,ST1")), "d9c0d8c1");
}

TEST(Assembly, EverySpellingGivesTheSameBytesWithoutWarning) {
  for (const char* text : {
           "add rax,rbx\nrol ecx,255\n",
           "add %rbx,%rax\nrol $0xff,%ecx",
           "ADDQ %RBX,%RAX\nROLL $0FFh,%ECX",
           "\tADD\tRAX, RBX\r\n\tROL\tECX, 0FFh\r\n",
           "\xef\xbb\xbf add\xc2\xa0rax,rbx\rrol ecx,255",
           ".INTEL_SYNTAX NOPREFIX\n.TEXT\nadd rax,rbx; rol ecx,255",
           "add rax,rbx ; it's the sum\nrol ecx,255 ; add one to it",
           "add rax,rbx ; add\nrol ecx,255 ; loop counter",
           "add %rbx,%rax ; the sum\nrol $255,%ecx // then #1",
           "add %rbx,%rax ; rol $255,%ecx",
           "/* one\nnop */ add rax,rbx # ; nop\nrol /* two */ ecx,255",
           "add rax,rbx    rol ecx,255",
           "```asm\nadd rax,rbx\nrol ecx,256\u22121\n```",
           "#define COUNT 255\nadd rax,rbx\nrol ecx,COUNT",
           "48 01 d8\nc1c1FF",
           "0x48, 0x1, 0xd8, 0xc1, 0xc1, 0xff",
           "\"\\x48\\x01\\xd8\\xc1\\xc1\\xff\"",
           "  1a:\t48 01 d8    \tadd %rbx,%rax\n  1d:  c1 c1 ff    rol ecx,0xff",
       }) {
    const Program program = from_text(text);
    EXPECT_EQ(code_of(program), kAddThenRotate) << text;
    EXPECT_THAT(messages(program.warnings), IsEmpty()) << text;
  }
}

TEST(Assembly, SyntaxIsToldByTheOperandsNotByWhatAssembles) {
  EXPECT_EQ(code_of(from_text("push rax")), "50");
  EXPECT_EQ(code_of(from_text("push 1")), "6a01");
  EXPECT_EQ(code_of(from_text("LOCK INC DWORD PTR [RDI]")), "f0ff07");
  EXPECT_EQ(code_of(from_text(".rept 2; push %rax; .endr")), "5050");
  EXPECT_EQ(code_of(from_text("push $1")), "6a01");
  EXPECT_EQ(code_of(from_text(".macro twice r\nadd %\\r,%\\r\n.endm\ntwice eax")), "01c0");
  EXPECT_THAT(error_of("add %rbx,%rax\nnop\npush rax"),
              StartsWith("k.s:3: this line is in Intel syntax, but k.s:1"));
  EXPECT_EQ(code_of(from_text("inc %eax\n.intel_syntax noprefix\ninc eax")), "ffc0ffc0");
}

TEST(Assembly, WhatCanBeReadTwoWaysIsSaid) {
  const auto expect = [](const char* text, const char* code, const char* warning) {
    const Program program = from_text(text);
    EXPECT_THAT(code_of(program), StartsWith(code)) << text;
    EXPECT_THAT(messages(program.warnings), testing::Contains(HasSubstr(warning))) << text;
  };
  expect("add rax,rbx ; nop", "4801d8", "k.s:1: ';' is taken to start a comment");
  expect("add rax,rbx; nop", "4801d890", "k.s:1: ';' is taken to separate");
  expect("inc %eax ; count it\n;nop", "ffc0", "k.s:2: the code after ';' is left out");
  expect("add ebx,010", "83c308", "k.s:1: 010 is taken as octal");
  expect("mov ecx,table", "8b0c25", "'table' is taken as the memory");
  expect("add rax,[rbxx]", "48030425", "nothing defines 'rbxx'");
}

TEST(Assembly, AStatedSyntaxSettlesTheDoubt) {
  const auto quiet_code = [](const char* text, const char* syntax) {
    const Program program = from_text(text, {.syntax = syntax});
    return program.warnings.empty() ? code_of(program) : program.warnings[0].message();
  };
  EXPECT_EQ(quiet_code("add ebx,010 ; nop", "intel"), "83c30890");
  EXPECT_EQ(quiet_code("add ebx,010 ; nop", "masm"), "83c30a");
  EXPECT_EQ(quiet_code("add ebx,010 ; nop", "nasm"), "83c30a");
  EXPECT_THAT(error_of("nop", {.syntax = "intell"}), HasSubstr("did you mean 'intel'?"));
}

TEST(Assembly, TakesWhatGccWritesAndLlvmRefuses) {
  EXPECT_EQ(code_of(from_text(".file 0 \"/\" \"a.c\"\n.loc 1 7 1 view .LVU9\n.cfi_offset 3, -16\nincl %eax")),
            "ffc0");
  EXPECT_EQ(code_of(from_text("movsx r8, edi\nmovsx rax, DWORD PTR [rdi]")), "4c63c7486307");
  EXPECT_THAT(code_of(from_text("mov edi, OFFSET FLAT:.LC0")), StartsWith("bf"));
}

TEST(Assembly, AnInstructionKnowsItsLineWithinAMacro) {
  const Program program = from_text(
      ".macro inner r\n  not \\r  # flip\n.endm\n"
      ".macro outer r\n  inner \\r\n  neg \\r\n.endm\n"
      ".rept 2\n  outer %eax\n.endr\n  nop\n");
  const auto line = [&](int offset) {
    const SourceLine* found = program.image.line_at(start_of(program) + offset);
    return found == nullptr ? "none" : found->place() + "|" + found->macro + "|" + found->text;
  };
  EXPECT_EQ(line(0), "k.s:2|inner|not \\r  # flip");
  EXPECT_EQ(line(3), "k.s:6|outer|neg \\r");
  EXPECT_EQ(line(4), line(0));
  EXPECT_EQ(line(8), "k.s:11||nop");
  EXPECT_EQ(line(9), "none");
}

TEST(Assembly, IncludedLinesNameTheirOwnFile) {
  const Scratch files;
  files.write("my code/part.inc", "\xef\xbb\xbf\r\nnot %eax\r\n");
  for (const auto& [name, text] :
       {std::pair("my code/a.s", ".include \"part.inc\""), {"my code/b.S", "#include \"part.inc\""}}) {
    const Program program = load(files.write(name, text))[0];
    EXPECT_EQ(code_of(program), "f7d0");
    EXPECT_EQ(program.image.place(start_of(program)), files.path("my code/part.inc:2"));
  }
  EXPECT_THAT(error_of_file(files.write("self.s", ".include \"self.s\"")), HasSubstr("includes itself"));
  EXPECT_EQ(error_of("nop\n.include \"gone.inc\""), "k.s:2: cannot find the file 'gone.inc'");
}

TEST(Assembly, CodeStartsAtItsOffsetAndDataIsNotPartOfIt) {
  const Program program = from_text("inc dword ptr [rip+count]\ncount: .long 7", {.code_offset = 13});
  EXPECT_EQ(start_of(program) % 64, 13);
  EXPECT_EQ(code_of(program).size(), 2 * 6);
  const Symbol& count = *std::ranges::find(program.image.symbols, "count", &Symbol::name);
  EXPECT_TRUE(program.image.segment_at(count.address)->writable);
}

TEST(Assembly, ErrorsNameTheLineAndTheCause) {
  EXPECT_EQ(error_of("nop\n\nimull rax,rbx"),
            "k.s:3: invalid instruction mnemonic 'imull' in 'imull rax,rbx'");
  EXPECT_THAT(error_of("bswapp rax"), HasSubstr("did you mean 'bswap'?"));
  EXPECT_THAT(error_of(".macro m r\nnop\nbswap \\r\n.endm\nm 5"),
              testing::AllOf(StartsWith("k.s:3: invalid operand"), HasSubstr("(in macro m, used at k.s:5)")));
  EXPECT_THAT(error_of("add rax,K\n.set K,6"), StartsWith("k.s:1: 'K' would be read as memory"));
  EXPECT_THAT(error_of("push ebp"), HasSubstr("32-bit code"));
  EXPECT_THAT(error_of(".code32\nnop"), StartsWith("k.s:1: this is 32-bit code; add --bits 32"));
  EXPECT_THAT(error_of("define i64 @id(i64 %x) {\n  ret i64 %x\n}"), HasSubstr("LLVM IR"));
  EXPECT_THAT(error_of("48 01"), HasSubstr("no whole x86-64 instruction"));
  for (const char* empty : {"", " \n", "# only\n; words", ".data\n.long 1"})
    EXPECT_THAT(error_of(empty), HasSubstr("no instructions"));
}

TEST(Assembly, EndlessExpansionIsRefused) {
  EXPECT_THAT(error_of(".rept 100000\n.rept 100000\nnop\n.endr\n.endr"),
              StartsWith("k.s:3: the code grows past the limit"));
  EXPECT_THAT(error_of(".macro m\nm\n.endm\nm"), HasSubstr("nested"));
  EXPECT_THAT(error_of("nop\n.bss\n.zero 1<<32\n.text\nlea 1f(%rip),%rax\n.bss\n1:"),
              HasSubstr("limit of 256 MiB"));
}

}  // namespace
}  // namespace pipescope::program
