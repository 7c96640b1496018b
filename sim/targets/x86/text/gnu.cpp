#include "targets/x86/text/gnu.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.h"
#include "targets/x86/text/immediates.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

using Statements = std::vector<Statement>;

bool switches_section(const Statement& statement) {
  return !statement.is_label &&
         is_one_of(statement.word, ".section .text .data .bss .pushsection .popsection .previous");
}

// Directives and mnemonics go to lower case, and the use of a macro takes the case of its definition.
void settle_case(Statements& statements) {
  std::map<std::string, std::string> macros;
  std::set<std::string> spellings;
  for (const Statement& statement : statements) {
    if (lower_case(statement.word) != ".macro" || words_of(statement.operands).empty()) continue;
    const std::string& name = *spellings.emplace(words_of(statement.operands)[0].text).first;
    macros.emplace(lower_case(name), name);
  }
  for (Statement& statement : statements) {
    if (statement.is_label || statement.is_assignment() || contains(statement.word, "\\")) continue;
    if (spellings.contains(statement.word)) continue;
    const std::string lower = lower_case(statement.word);
    const bool is_instruction = is_mnemonic(lower);
    if (!is_instruction && macros.contains(lower)) {
      statement.word = macros[lower];
    } else if (is_instruction || lower.starts_with('.')) {
      statement.word = lower;
    }
    if (is_prefix(lower)) {
      const std::string mnemonic = lower_case(split_first_word(statement.operands).first);
      if (is_mnemonic(mnemonic)) statement.operands.replace(0, mnemonic.size(), mnemonic);
    }
    if (lower.ends_with("_syntax")) statement.operands = lower_case(statement.operands);
    if (is_one_of(lower, ".section .type") &&
        is_one_of(lower_case(statement.operands), ".text .data .bss .rodata")) {
      statement.operands = lower_case(statement.operands);
    }
  }
}

// Debug and unwind information never runs, and llvm-mc refuses some of what GCC writes for it.
void drop_debug_information(Statements& statements) {
  bool is_in_debug_section = false;
  std::erase_if(statements, [&](const Statement& statement) {
    if (switches_section(statement)) is_in_debug_section = statement.operands.starts_with(".debug_");
    if (is_in_debug_section) return !statement.word.starts_with("pipescope.");
    return !statement.is_label &&
           (statement.word.starts_with(".cfi_") || statement.word.starts_with(".seh_") ||
            is_one_of(statement.word, ".loc .file .ident .addrsig .addrsig_sym .arch"));
  });
}

bool is_data(const Statement& statement) {
  return !statement.is_label && is_one_of(statement.word,
                                          ".byte .short .value .word .long .int .quad .octa .float .double "
                                          ".zero .space .skip .fill .ascii .asciz .string .base64");
}

bool is_declaration(const Statement& statement) {
  return statement.is_assignment() || is_one_of(statement.word, ".globl .type .weak .local .comm");
}

// By the names that GCC, Clang and MSVC give to what may be one.
bool is_vector_constant(const Statement& label) {
  return label.word.starts_with(".LC") || label.word.starts_with("__xmm") ||
         label.word.starts_with("__ymm") || label.word.starts_with("__zmm");
}

// Text without sections, as Compiler Explorer shows it, has its variables and constants among the code. They
// go where they can be written to, are aligned, and are not run.
Statements move_data_out_of_code(const Statements& statements) {
  std::set<std::string, std::less<>> branch_targets;
  for (const Statement& statement : statements) {
    if (switches_section(statement) || is_one_of(statement.word, ".macro .rept .irp .if")) return statements;
    if (is_branch_mnemonic(statement.word)) branch_targets.insert(statement.operands);
  }
  Statements code;
  Statements data;
  for (auto first = statements.begin(); first != statements.end();) {
    const auto next_label =
        std::find_if(first + 1, statements.end(), [](const Statement& s) { return s.is_label; });
    const auto data_end = std::find_if_not(first + 1, next_label, is_data);
    const auto is_byte = [](const Statement& s) { return s.word == ".byte"; };
    const bool is_variable =
        first->is_label && !first->word.starts_with("pipescope.") && !is_digit(first->word[0]) &&
        !branch_targets.contains(first->word) && first + 1 != data_end &&
        std::all_of(data_end, next_label, is_declaration) &&
        (first != statements.begin() || is_vector_constant(*first) || !is_byte(first[1]));
    if (is_variable && is_vector_constant(*first)) data.push_back({".p2align", "5", first->line});
    (is_variable ? data : code).insert((is_variable ? data : code).end(), first, next_label);
    first = next_label;
  }
  if (data.empty()) return code;
  code.push_back({".pushsection", ".data", data.front().line});
  code.insert(code.end(), data.begin(), data.end());
  code.push_back({".popsection", "", data.back().line});
  return code;
}

std::string with_c_numbers(std::string_view operands) {
  return replace_words(operands, [](const Word& word) {
    const std::string_view digits = word.text.substr(0, word.text.size() - 1);
    const bool is_suffixed = is_digit(word.text[0]) && (word.text.back() | 0x20) == 'h' && is_hex(digits);
    return is_suffixed && word.before != '\\' ? "0x" + std::string(digits) : std::string(word.text);
  });
}

// Spellings of Intel syntax that GNU as takes and llvm-mc does not.
void respell_intel(Statement& statement) {
  statement.operands = replace_all(replace_all(statement.operands, "FLAT:", ""), "flat:", "");
  // GCC writes "call [QWORD PTR [rax]]".
  if (statement.operands.starts_with("[QWORD PTR ") && statement.operands.ends_with(']'))
    statement.operands = statement.operands.substr(1, statement.operands.size() - 2);
  if (statement.word.starts_with('f') && is_mnemonic(statement.word)) {
    statement.operands = replace_words(statement.operands, [](const Word& word) {
      const bool is_x87 =
          word.text.size() == 3 && lower_case(word.text).starts_with("st") && is_digit(word.text[2]);
      return is_x87 ? fmt::format("st({})", word.text[2]) : std::string(word.text);
    });
  }
  if (statement.word != "movsx") return;
  const std::string operands = lower_case(statement.operands);
  const std::string_view source = split_operands(operands).back();
  if (source.starts_with("dword") ||
      (is_register(source) && (source.starts_with('e') || source.ends_with('d')))) {
    statement.word = "movsxd";
  }
}

// The same line means one thing to GNU as and another to MASM or NASM.
std::optional<std::string> other_reading(const Statement& statement, const std::set<std::string>& constants) {
  if (statement.is_label || !is_mnemonic(statement.word) || is_branch_mnemonic(statement.word))
    return std::nullopt;
  for (const Word& word : words_of(statement.operands)) {
    const size_t first = word.text.find_first_not_of('0');
    if (first > 0 && first < word.text.size() - 1 && std::ranges::all_of(word.text, is_digit)) {
      return fmt::format("{} is taken as octal, as in GNU as; --syntax masm or nasm reads it as decimal",
                         word.text);
    }
  }
  if (is_prefix(statement.word)) return std::nullopt;
  for (const std::string_view operand : split_operands(statement.operands)) {
    const bool is_name =
        !operand.empty() && !is_digit(operand[0]) && std::ranges::all_of(operand, is_word_character);
    if (is_name && !is_register(lower_case(operand)) && !constants.contains(std::string(operand))) {
      return fmt::format(
          "'{0}' is taken as the memory at {0}, as in GNU as and MASM; for its address, as in NASM, "
          "write 'offset {0}'",
          operand);
    }
  }
  return std::nullopt;
}

void warn_of_other_reading(const Statements& statements, const std::vector<Line>& lines,
                           Diagnostics& warnings) {
  std::set<std::string> constants;
  for (const Statement& statement : statements) {
    if (statement.is_assignment()) constants.insert(statement.word);
    if (const auto reading = other_reading(statement, constants)) {
      warnings.push_back({"ambiguous-syntax", lines[statement.line].source.place(), *reading});
      return;
    }
  }
}

// In Intel syntax llvm-mc takes a name that it does not know yet for memory, even if it turns out a constant.
void refuse_late_constants(const Statements& statements, const std::vector<Line>& lines) {
  std::map<std::string, uint32_t, std::less<>> first_uses;
  std::set<std::string, std::less<>> constants;
  int macro_depth = 0;
  for (const Statement& statement : statements) {
    macro_depth += (statement.word == ".macro") - (statement.word == ".endm");
    if (statement.is_label) continue;
    const std::vector<std::string_view> operands = split_operands(statement.operands);
    if (statement.is_assignment() || is_one_of(statement.word, ".set .equ")) {
      const std::string_view name = statement.is_assignment() ? statement.word : operands[0];
      const std::vector<Word> value = words_of(operands.back());
      const auto use = first_uses.find(name);
      if (constants.emplace(name).second && use != first_uses.end() && !value.empty() &&
          is_digit(value[0].text[0])) {
        fail_at(lines[use->second].source,
                fmt::format("'{}' would be read as memory, since it is defined only at {}; define it first",
                            name, lines[statement.line].source.place()));
      }
    } else if (macro_depth == 0 && operands.size() > 1 && !statement.word.starts_with('.') &&
               is_mnemonic(statement.word)) {
      first_uses.emplace(operands.back(), statement.line);
    }
  }
}

}  // namespace

Statements tidy(Statements statements, const std::vector<Line>& lines, Syntax syntax,
                Translation& translation) {
  settle_case(statements);
  drop_debug_information(statements);
  for (Statement& statement : statements) {
    if (statement.word.starts_with(".code"))
      refuse_other_width(statement.word.substr(5), lines[statement.line].source, translation);
    if (statement.operands.find_first_of("hH") != std::string::npos)
      statement.operands = with_c_numbers(statement.operands);
    if (!statement.word.starts_with('.')) respell_intel(statement);
  }
  if (syntax != Syntax::att) refuse_late_constants(statements, lines);
  if (syntax == Syntax::bare_intel) warn_of_other_reading(statements, lines, translation.warnings);
  return with_range_checks(move_data_out_of_code(statements));
}

}  // namespace pipescope::x86::text
