#include "targets/x86/text/translate.h"

#include <fmt/core.h>

#include <algorithm>

#include "program/text/compiler.h"
#include "support/error.h"
#include "support/text.h"
#include "targets/x86/text/assembler.h"
#include "targets/x86/text/demangled_names.h"
#include "targets/x86/text/foreign_directives.h"
#include "targets/x86/text/gnu.h"
#include "targets/x86/text/listing.h"
#include "targets/x86/text/masm.h"
#include "targets/x86/text/nasm.h"
#include "targets/x86/text/semicolons.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

std::optional<Syntax> syntax_before_preprocessing(const SourceText& source, const LoadOptions& options) {
  if (!options.syntax.empty()) return parse_syntax(options.syntax);
  if (source.extension == ".c" || source.extension == ".h") return Syntax::c;
  if (is_one_of(lower_case(source.extension), ".c .cc .cpp .cxx .c++ .hpp")) return Syntax::cpp;
  if (!source.extension.empty() || !contains(source.text, "{")) return std::nullopt;
  Translation unused;
  return detect_c(read_lines(source, unused));
}

// Clang writes the odd control character into its comments, so one does not make a binary.
bool is_binary(std::string_view text) {
  const size_t controls =
      std::ranges::count_if(text, [](unsigned char c) { return c < '\t' || (c > '\r' && c < ' '); });
  return controls * 100 > text.size();
}

// A .S file that asks nothing of the preprocessor does not wait for it, and a .s file that does gets it.
bool needs_preprocessor(const SourceText& source, const LoadOptions& options) {
  const bool is_expected = source.extension == ".S" || source.extension == ".sx";
  if (is_expected && (!options.compiler_flags.empty() || contains(source.text, "__"))) return true;
  return std::ranges::any_of(split(source.text, '\n'), [&](std::string_view line) {
    if (!trim(line).starts_with('#')) return false;
    const std::string_view directive = trim(line).substr(1);
    const auto [word, rest] = split_first_word(directive);
    if (is_expected) return is_one_of(word, "define include if ifdef ifndef error");
    return directive.starts_with(word) && (word == "ifdef" || word == "ifndef" || word == "define" ||
                                           (word == "include" && rest.find_first_of("\"<") == 0));
  });
}

Translation translate_c(const SourceText& source, bool is_cpp, const LoadOptions& options) {
  Translation translation = {.name = source.name, .target = &options.target()};
  if (options.keeps_assembly) {
    std::string assembly = compile_to_assembly(source, is_cpp, options, translation);
    assembly.resize(std::min(assembly.size(),
                             assembly.find("\t.addrsig\n")));  // Clang's last lines, which GNU as refuses
    translation = translate({assembly, source.name, source.folder, ".s"},
                            {.instruction_set = options.instruction_set, .keeps_assembly = true});
    if (translation.assembly) translation.assembly->is_compiled = true;
    return translation;
  }
  // Markers in inline assembly are comments, which an object file no longer has.
  if (contains(source.text, "LLVM-MCA-BEGIN") || contains(source.text, "OSACA-BEGIN")) {
    const std::string assembly = compile_to_assembly(source, is_cpp, options, translation);
    Translation marked = translate({assembly, source.name + ".s", source.folder, ".s"},
                                   {.instruction_set = options.instruction_set});
    if (!marked.regions.empty()) return marked;
  }
  translation.elf = compile_to_object(source, is_cpp, options, translation);
  translation.source = source.text;
  return translation;
}

void warn_of_convention(std::string_view kind, const LoadOptions& options, Translation& translation) {
  if (options.windows_convention || is_32_bit(translation)) return;
  translation.warnings.push_back({"calling-convention", translation.name,
                                  fmt::format("this is {}, but its arguments are passed as on Linux (rdi, "
                                              "rsi, ...); --windows passes them in rcx, rdx, r8 and r9",
                                              kind)});
}

std::optional<isa::Dialect> dialect_of(Syntax syntax) {
  if (syntax == Syntax::hex || syntax == Syntax::objdump) return std::nullopt;
  if (syntax == Syntax::nasm) return isa::Dialect::nasm;
  if (syntax == Syntax::masm) return isa::Dialect::masm;
  return syntax == Syntax::att ? isa::Dialect::gnu : isa::Dialect::gnu_intel;
}

void translate_gnu(const std::vector<Line>& lines, Syntax syntax, const LoadOptions& options,
                   Translation& translation) {
  const Semicolon semicolon = syntax == Syntax::bare_intel ? Semicolon::unknown : Semicolon::separator;
  std::vector<Statement> statements = split_statements(lines, semicolon, translation.warnings);
  if (is_for_windows(statements)) warn_of_convention("code for Windows", options, translation);
  statements = with_elf_directives(std::move(statements));
  assemble(tidy(std::move(statements), lines, syntax, translation), lines, syntax != Syntax::att,
           translation);
}

void translate_masm(std::vector<Line>& lines, const LoadOptions& options, Translation& translation) {
  std::vector<Statement> statements = masm_to_gnu(lines, is_32_bit(translation));
  if (options.windows_convention) hide_stand_ins(statements);
  if (std::ranges::count(statements, ".type", &Statement::word) > 0)
    warn_of_convention("MASM", options, translation);
  assemble(tidy(std::move(statements), lines, Syntax::masm, translation), lines, true, translation);
}

}  // namespace

Translation translate(const SourceText& source, const LoadOptions& options) {
  if (trim(source.text).empty())
    throw InputError(source.name + ": it is empty, so there are no instructions to run");
  if (static_cast<size_t>(std::ranges::count(source.text, '\n')) > kMaxLines)
    throw InputError(fmt::format("{}: more than the limit of {} lines", source.name, kMaxLines));
  if (is_binary(source.text)) {
    throw InputError(source.name + ": this is neither text nor an ELF file; give raw machine code as hex");
  }
  std::optional<Syntax> syntax = syntax_before_preprocessing(source, options);
  if (syntax == Syntax::c || syntax == Syntax::cpp)
    return translate_c(source, syntax == Syntax::cpp, options);

  Translation translation = {.name = source.name, .target = &options.target()};
  std::optional<std::string> preprocessed;
  // A listing may quote the directives of its source.
  if (Translation unused; needs_preprocessor(source, options) && !is_disassembly(read_lines(source, unused)))
    preprocessed = preprocess_assembly(source, options, translation);
  std::vector<Line> lines = read_lines(source, translation, preprocessed);
  if (lines.empty()) throw InputError(source.name + ": there are no instructions to run");
  if (drop_columns_of_masm_listing(lines)) syntax = Syntax::masm;
  encode_demangled_names(lines, translation.warnings);
  if (!syntax) syntax = detect_syntax(lines, source.extension);
  if (options.syntax.empty() && (syntax == Syntax::masm || syntax == Syntax::nasm))
    warn_of_code_in_comments(lines, translation.warnings);
  if (syntax == Syntax::hex) {
    read_hex_dump(lines, translation);
  } else if (syntax == Syntax::objdump) {
    if (is_32_bit(translation))
      throw InputError(source.name +
                       ": a listing is read only as 64-bit code; name the object file or the source");
    if (is_from_dumpbin(lines)) warn_of_convention("code for Windows", options, translation);
    rewrite_disassembly(lines, translation.warnings);
    translate_gnu(lines, detect_assembly_syntax(lines, ".s"), options, translation);
  } else if (syntax == Syntax::masm) {
    translate_masm(lines, options, translation);
  } else if (syntax == Syntax::nasm) {
    assemble_with_nasm(source, lines, translation);
  } else {
    translate_gnu(lines, *syntax, options, translation);
  }
  if (const auto dialect = dialect_of(*syntax); dialect && options.keeps_assembly)
    translation.assembly = {source, *dialect};
  return translation;
}

}  // namespace pipescope::x86::text
