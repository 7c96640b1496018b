#include "targets/x86/text/masm.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "support/text.h"
#include "targets/x86/text/masm_lexis.h"
#include "targets/x86/text/masm_variables.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

constexpr size_t kMaxEquateBytes = 4096;

// Directives with no effect on the code.
constexpr std::string_view kIgnored =
    "option title subtitle page extern extrn externdef includelib assume .list .nolist .xmm .mmx .x64 "
    ".pushreg .setframe .allocstack .savereg .savexmm128 .pushframe .endprolog";

std::string quoted_list(const std::vector<std::string>& items) {
  std::string list;
  for (const std::string& item : items) {
    const bool is_plain = item.find_first_of(" \t,+-*=") == std::string::npos;
    list += (&item == items.data() ? "" : ",") + (is_plain ? item : '"' + item + '"');
  }
  return list;
}

constexpr std::string_view kDirectivesOf32Bits = ".model .386 .486 .586 .686 .686p .mmx .xmm";

class Rewriter {
 public:
  Rewriter(const std::vector<Statement>& statements, const std::vector<Line>& lines) : lines_(lines) {
    for (const Statement& statement : statements) note_definition(statement);
    for (const Statement& statement : statements) {
      line_ = statement.line;
      if (is_in_windows_table(statement)) continue;
      if (statement.is_label) {
        emit_label(respell(statement.word));
      } else if (lower_case(statement.word) == "end") {
        has_ended_ = true;
      } else if (!has_ended_ && !rewrite_definition(statement) && !rewrite_block(statement)) {
        rewrite_plain(statement);
      }
    }
    if (!blocks_.empty()) fail_at(lines_[blocks_.back().line].source, "this block has no ENDM");
  }

  std::vector<Statement> take() { return std::move(output_); }

 private:
  // What ENDM closes, and the names that mean something else within it.
  struct Block {
    std::string closer;
    uint32_t line = 0;
    std::map<std::string, std::string> names;
  };

  [[noreturn]] void fail(const std::string& cause) const { fail_at(lines_[line_].source, cause); }
  void emit(std::string_view text) { append_statements(text, line_, output_); }
  void emit_label(const std::string& name) { output_.push_back({name, "", line_, true}); }

  // The compiler's segments of unwind data and run-time checks are for Windows to read, not the code.
  bool is_in_windows_table(const Statement& statement) {
    const std::string keyword = lower_case(split_first_word(statement.operands).first);
    if (keyword == "segment")
      is_in_table_ = is_one_of(statement.word, "pdata xdata .pdata .xdata voltbl rtc_IMZ rtc_TMZ");
    if (keyword == "ends") is_in_table_ = false;
    return is_in_table_;
  }

  // Names may be used before they are defined, and in any case.
  void note_definition(const Statement& statement) {
    line_ = statement.line;
    const std::string name = lower_case(statement.word);
    const auto [second, value] = split_first_word(statement.operands);
    const std::string keyword = lower_case(second);
    if (statement.is_label && !labels_.insert(name).second) repeated_labels_.insert(name);
    variables_.note(statement);
    if (keyword == "macro") macros_.insert(name);
    if (statement.is_label || is_one_of(keyword, "macro proc")) spellings_.emplace(name, statement.word);
    if (is_one_of(keyword, "equ textequ") && !contains(value, "."))
      equates_.emplace(name, equate_text(value));
  }

  std::string equate_text(std::string_view value) const {
    if (value.starts_with('<') && value.ends_with('>')) return std::string(value.substr(1, value.size() - 2));
    const bool is_operand = contains(value, "[") || std::ranges::all_of(value, is_word_character);
    return is_operand ? std::string(value) : "(" + masm::gnu_expression(value) + ")";
  }

  std::string respell(std::string_view text, int depth = 0) {
    const std::string result =
        replace_words(variables_.with_sizes(text), [&](const Word& word) { return respell(word, depth); });
    if (depth > 0 && result.size() > kMaxEquateBytes) fail("an EQU here grows too long");
    // Within a macro, & joins a parameter to its neighbours.
    return blocks_.empty() ? result : replace_all(result, "&", "");
  }

  std::string respell(const Word& word, int depth) {
    constexpr int kMaxDepth = 32;
    if (is_digit(word.text[0])) return masm::gnu_number(word.text);
    std::string name = lower_case(word.text);
    const auto block = std::find_if(blocks_.rbegin(), blocks_.rend(),
                                    [&](const Block& each) { return each.names.contains(name); });
    if (block != blocks_.rend()) return block->names[name];
    if (const auto equate = equates_.find(name); equate != equates_.end()) {
      if (depth == kMaxDepth || ++expansions_ > 16 * kMaxStatements)
        fail(fmt::format("'{}' is defined by itself", word.text));
      return respell(equate->second, depth + 1);
    }
    if (is_one_of(name, "sizeof lengthof"))
      fail(fmt::format("{} takes a variable or a type such as QWORD", word.text));
    // Compiled code adds offsets to this base. Our addresses fit in 32 bits, so they serve as the offsets.
    if (name == "__imagebase") return "[0]";
    if (name == "oword") return "xmmword";
    if (is_register(name) || is_size_name(name) || is_one_of(name, "ptr offset short near flat")) return name;
    const std::string& spelling = spellings_.emplace(name, word.text).first->second;
    // A label belongs to its procedure.
    return repeated_labels_.contains(name) && !procedure_.empty() ? spelling + "." + procedure_ : spelling;
  }

  // NAME KEYWORD ...
  bool rewrite_definition(const Statement& statement) {
    const auto [second, rest] = split_first_word(statement.operands);
    const std::string keyword = lower_case(second);
    const std::string& name = statement.word;
    if (statement.is_assignment()) {
      emit(respell(name) + " " + masm::gnu_expression(respell(statement.operands)));
    } else if (keyword == "macro") {
      open_macro(name, rest);
    } else if (keyword == "proc") {
      open_procedure(name, rest);
    } else if (keyword == "endp") {
      procedure_.clear();
      emit(fmt::format(".size {0}, .-{0}", respell(name)));
    } else if (is_one_of(keyword, "equ textequ")) {
      if (!blocks_.empty()) fail("EQU and TEXTEQU within a macro are not supported; use = or a parameter");
      if (contains(rest, "."))
        emit(fmt::format(".set {}, {}", respell(name), masm::gnu_expression(respell(rest))));
      if (!contains(rest, ".")) equates_[lower_case(name)] = equate_text(rest);
    } else if (keyword == "segment") {
      const std::string header = lower_case(name + statement.operands);
      emit(contains(header, "text") || contains(header, "code") ? ".text" : ".data");
      emit(".balign 16");
    } else if (keyword == "label") {
      emit_label(respell(name));
    } else if (masm::is_data_type(keyword) && !lower_case(rest).starts_with("ptr") &&
               !is_mnemonic(lower_case(name))) {
      emit_label(respell(name));
      emit_data(keyword, rest);
    } else if (is_one_of(keyword, "struct struc union record typedef")) {
      fail(fmt::format("MASM's {} is not supported", second));
    } else {
      return keyword == "ends";
    }
    return true;
  }

  void open_macro(const std::string& name, std::string_view parameters) {
    Block block = {".endm", line_};
    std::string header = ".macro " + respell(name);
    for (const std::string& parameter : masm::macro_arguments(parameters)) {
      const size_t colon = std::min(parameter.find(':'), parameter.size());
      const std::string bare = lower_case(trim(parameter.substr(0, colon)));
      const std::string kind(trim(std::string_view(parameter).substr(std::min(colon + 1, parameter.size()))));
      header += (block.names.empty() ? " " : ", ") + bare +
                (kind.starts_with('=') ? "=" + quoted_list({respell(trim(kind.substr(1)))})
                 : kind.empty()        ? ""
                                       : ":" + lower_case(kind));
      block.names[bare] = "\\" + bare + "\\()";
    }
    emit(header);
    blocks_.push_back(std::move(block));
  }

  void open_procedure(const std::string& name, std::string_view attributes) {
    const std::string lower = lower_case(attributes);
    for (const Word& word : words_of(lower)) {
      if (!is_one_of(word.text, "near public private frame export")) {
        fail("PROC with USES or parameters is not supported; write the pushes and name the registers");
      }
    }
    procedure_ = respell(name);
    if (!contains(lower, "private")) emit(".globl " + procedure_);
    emit(fmt::format(".type {}, @function", procedure_));
    emit_label(procedure_);
  }

  // Repetition and conditions.
  bool rewrite_block(const Statement& statement) {
    const std::string word = lower_case(statement.word);
    if (is_one_of(word, "rept repeat")) {
      emit(".rept " + masm::gnu_expression(respell(statement.operands)));
      blocks_.push_back({".endr", line_});
    } else if (is_one_of(word, "irp for irpc forc")) {
      const std::vector<std::string> arguments = masm::macro_arguments(statement.operands);
      if (arguments.size() != 2) fail(statement.word + " takes a name and a list in <>");
      const std::string name = lower_case(arguments[0]);
      emit(word.ends_with('c')
               ? fmt::format(".irpc {}, {}", name, arguments[1])
               : fmt::format(".irp {}, {}", name, quoted_list(masm::macro_arguments(respell(arguments[1])))));
      blocks_.push_back({".endr", line_, {{name, "\\" + name + "\\()"}}});
    } else if (word == "local") {
      if (blocks_.empty()) fail("LOCAL variables are not supported; address the stack through rsp");
      for (const std::string& name : masm::macro_arguments(statement.operands))
        blocks_.back().names[lower_case(name)] = name + ".\\@";
    } else if (word == "endm") {
      if (blocks_.empty()) fail("this ENDM closes no macro");
      emit(blocks_.back().closer);
      blocks_.pop_back();
    } else if (is_one_of(word, "if elseif ifdef ifndef else endif exitm")) {
      emit("." + word + " " + masm::gnu_expression(respell(statement.operands)));
    } else if (is_one_of(word, "ife ifb ifnb ifidn ifidni ifdif ifdifi")) {
      const std::string directive = word == "ife"             ? "ifeq"
                                    : word.starts_with("ifi") ? "ifc"
                                    : word.starts_with("ifd") ? "ifnc"
                                                              : word;
      emit("." + directive + " " + replace_all(replace_all(respell(statement.operands), "<", ""), ">", ""));
    } else {
      return false;
    }
    return true;
  }

  void rewrite_plain(const Statement& statement) {
    static const std::map<std::string, std::string> directives = {
        {".code", ".text"},   {".data", ".data"},    {".data?", ".bss"}, {".const", ".section .rodata"},
        {"align", ".balign"}, {"even", ".balign 2"}, {"npad", ".nops"},  {"public", ".globl"},
        {"org", ".org"},      {"rex_jmp", "jmp"}};
    const std::string word = lower_case(statement.word);
    if (is_one_of(word, kIgnored)) return;
    if (is_one_of(word, kDirectivesOf32Bits)) fail(std::string(kHintOf32Bits));
    if (is_one_of(word, "invoke while .if .while .repeat"))
      fail(fmt::format("MASM's {} is not supported", statement.word));
    const std::string operands = respell(statement.operands);
    if (macros_.contains(word))
      return emit(respell(statement.word) + " " + quoted_list(masm::macro_arguments(operands)));
    if (masm::is_data_type(word)) return emit_data(word, statement.operands);
    if (directives.contains(word)) return emit(directives.at(word) + " " + operands);
    if (word == "comm") return emit_common(split(operands, ':'));
    if (word == "ret" && operands == "0") return emit("ret");
    // MSVC's listings write "lea rax, OFFSET FLAT:table".
    const std::string plain = word == "lea" ? replace_all(operands, "offset flat:", "") : operands;
    emit(respell(statement.word) + " " + variables_.typed_operands(word, plain));
  }

  // COMM name:type:count
  void emit_common(const std::vector<std::string_view>& parts) {
    if (parts.size() < 2 || !masm::is_data_type(parts[1])) fail("COMM takes a name and a type such as QWORD");
    emit(fmt::format(".comm {},{}*{},16", parts[0], masm::data_size(parts[1]),
                     parts.size() > 2 ? parts[2] : "1"));
  }

  void emit_data(const std::string& type, std::string_view values) {
    for (const std::string& directive :
         masm::data_directives(type, replace_all(respell(values), "flat:", "")))
      emit(directive);
  }

  const std::vector<Line>& lines_;
  std::vector<Statement> output_;
  uint32_t line_ = 0;
  std::vector<Block> blocks_;
  masm::Variables variables_;
  std::string procedure_;
  bool has_ended_ = false;
  bool is_in_table_ = false;
  size_t expansions_ = 0;
  // All by the name in lower case.
  std::map<std::string, std::string> spellings_;
  std::map<std::string, std::string> equates_;
  std::set<std::string> macros_;
  std::set<std::string> labels_;
  std::set<std::string> repeated_labels_;
};

}  // namespace

std::vector<Statement> masm_to_gnu(std::vector<Line>& lines, bool is_32_bit) {
  masm::clean_lines(lines);
  Diagnostics no_doubts;
  std::vector<Statement> statements = split_statements(lines, Semicolon::comment, no_doubts);
  std::erase_if(statements, [&](const Statement& each) {
    return is_32_bit && is_one_of(lower_case(each.word), kDirectivesOf32Bits);
  });
  return Rewriter(statements, lines).take();
}

}  // namespace pipescope::x86::text
