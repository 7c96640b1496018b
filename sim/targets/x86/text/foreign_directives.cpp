#include "targets/x86/text/foreign_directives.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <span>

#include "support/text.h"
#include "targets/x86/text/demangled_names.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

// Later steps drop a debug section with all that it holds.
constexpr const char* kDroppedSection = ".debug_foreign";

bool is_for_macos(const std::vector<Statement>& statements) {
  return std::ranges::any_of(statements, [](const Statement& statement) {
    return statement.word == ".section" && statement.operands.starts_with("__TEXT,");
  });
}

// Zeroed space, whose alignment both formats may give as a power of two.
void append_common(std::span<const std::string_view> operands, uint32_t line, std::vector<Statement>& out) {
  const std::string alignment = operands.size() > 2 ? fmt::format("1<<{}", operands[2]) : "32";
  out.push_back({".local", std::string(operands[0]), line});
  out.push_back({".comm", fmt::format("{},{},{}", operands[0], operands[1], alignment), line});
}

std::string coff_section(std::string_view operands) {
  if (operands.starts_with(".text")) return ".text";
  if (operands.starts_with(".rdata")) return ".rodata";
  return operands.starts_with(".data") || operands.starts_with(".bss") ? ".data" : kDroppedSection;
}

std::vector<Statement> from_coff(std::vector<Statement> statements) {
  std::vector<Statement> out;
  hide_stand_ins(statements);
  std::string described;  // between .def and .endef
  for (Statement& statement : statements) {
    if (contains(statement.operands, "@feat.00")) continue;
    for (const std::string_view constant : {"__real", "__xmm", "__ymm", "__zmm"}) {
      for (std::string* text : {&statement.word, &statement.operands})
        *text = replace_all(*text, std::string(constant) + "@", std::string(constant) + "_");
    }
    const std::string& word = statement.word;
    const std::vector<std::string_view> operands = split_operands(statement.operands);
    if (word == ".def") {
      described = statement.operands;
    } else if (word == ".type") {
      if (statement.operands == "32") out.push_back({".type", described + ",@function", statement.line});
    } else if (word == ".section" || word == ".seh_handlerdata") {
      out.push_back({".section", coff_section(statement.operands), statement.line});
    } else if (is_one_of(word, ".comm .lcomm") && operands.size() >= 2) {
      append_common(std::span(operands).first(2), statement.line, out);
    } else if (!is_one_of(word, ".scl .endef .linkonce") && !word.starts_with(".cv_")) {
      out.push_back(std::move(statement));
    }
  }
  return out;
}

std::string mach_o_section(std::string_view operands) {
  if (operands.starts_with("__TEXT,__text") || contains(operands, "pure_instructions")) return ".text";
  if (operands.starts_with("__DWARF") || operands.starts_with("__LD")) return kDroppedSection;
  return operands.starts_with("__TEXT") ? ".rodata" : ".data";
}

// There every C name has an underscore before it, and a local label starts with L rather than .L.
void respell_mach_o_names(std::vector<Statement>& statements) {
  std::set<std::string, std::less<>> local_labels;
  for (const Statement& statement : statements) {
    if (statement.is_label && statement.word.starts_with('L')) local_labels.insert(statement.word);
  }
  const auto respell = [&](const Word& word) {
    if (local_labels.contains(word.text)) return "." + std::string(word.text);
    const std::string bare = lower_case(word.text.substr(1));
    const bool is_c_name =
        word.text.starts_with('_') && word.before != '$' && !bare.empty() && !is_digit(bare[0]);
    // Intel syntax has its own meaning for some names.
    const bool is_reserved =
        is_register(bare) || is_size_name(bare) || is_one_of(bare, "offset ptr and or xor not mod shl shr");
    return std::string(word.text.substr(is_c_name && !is_reserved ? 1 : 0));
  };
  for (Statement& statement : statements) {
    if (statement.is_label || statement.is_assignment())
      statement.word = replace_words(statement.word, respell);
    if (statement.word != ".section") statement.operands = replace_words(statement.operands, respell);
  }
}

std::vector<Statement> from_mach_o(std::vector<Statement> statements) {
  constexpr std::string_view kWithoutEffect =
      ".build_version .macosx_version_min .subsections_via_symbols .data_region .end_data_region .alt_entry "
      ".private_extern .weak_definition .weak_def_can_be_hidden .weak_reference .no_dead_strip";
  respell_mach_o_names(statements);
  std::vector<Statement> out;
  for (Statement& statement : statements) {
    const std::string& word = statement.word;
    const std::vector<std::string_view> operands = split_operands(statement.operands);
    if (word == ".section") {
      out.push_back({".section", mach_o_section(statement.operands), statement.line});
    } else if (word == ".align") {
      out.push_back({".p2align", statement.operands, statement.line});
    } else if (word == ".zerofill" && operands.size() >= 4) {
      append_common(std::span(operands).subspan(2), statement.line, out);
    } else if (is_one_of(word, ".comm .lcomm") && operands.size() >= 2) {
      append_common(operands, statement.line, out);
    } else if (!is_one_of(word, kWithoutEffect)) {
      out.push_back(std::move(statement));
    }
  }
  return out;
}

}  // namespace

bool is_for_windows(const std::vector<Statement>& statements) {
  return std::ranges::any_of(statements,
                             [](const Statement& statement) { return statement.word == ".endef"; });
}

void hide_stand_ins(std::vector<Statement>& statements) {
  std::set<std::string> labels;
  for (const Statement& statement : statements) {
    if (statement.is_label) labels.insert(statement.word);
  }
  for (Statement& statement : statements) {
    const bool has_stand_in =
        is_one_of(statement.operands,
                  "memcpy memmove memset memcmp memchr strlen strcmp strncmp strchr strcpy malloc calloc "
                  "realloc free _Znwm _Znam _ZdlPv _ZdaPv getenv");
    if (has_stand_in && is_branch_mnemonic(lower_case(statement.word)) &&
        !labels.contains(statement.operands))
      statement.operands = encoded_name(statement.operands + " for Windows");
  }
}

std::vector<Statement> with_elf_directives(std::vector<Statement> statements) {
  if (is_for_windows(statements)) return from_coff(std::move(statements));
  return is_for_macos(statements) ? from_mach_o(std::move(statements)) : std::move(statements);
}

}  // namespace pipescope::x86::text
