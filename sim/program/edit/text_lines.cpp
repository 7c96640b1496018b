#include "program/edit/text_lines.h"

#include <algorithm>
#include <set>
#include <utility>

#include "support/text.h"
#include "support/words.h"

namespace pipescope::program {
namespace {

using Kind = TextLine::Kind;

bool is_preprocessor_line(std::string_view text) {
  return trim(text).starts_with('#') &&
         is_one_of(split_first_word(trim(text).substr(1)).first,
                   "define undef include if ifdef ifndef elif else endif error");
}

bool marks_region(std::string_view text) {
  return contains(text, "LLVM-MCA-") || contains(text, "OSACA-");
}

class TextLineReader {
 public:
  TextLineReader(Dialect dialect, const isa::Target& target) : dialect_(dialect), target_(target) {}

  void read(std::string_view text) {
    const bool starts_in_comment = is_in_comment_;
    const bool is_continued = std::exchange(continues_, text.ends_with('\\'));
    const std::string code = without_comments(text);
    TextLine& line = lines_.emplace_back(TextLine{.text = std::string(text), .dialect = dialect_});
    find_code(code, line);
    if (is_continued || is_preprocessor_line(text)) return;

    const std::string lower = lower_case(line.code());
    if (depth_ > 0 || open_brackets_ > 0) return continue_statement(lower);
    if (lower.empty()) {
      if (line.labels.empty() && !marks_region(text)) line.kind = Kind::remark;
      return;
    }
    line.kind = kind_of(lower);
    if (starts_in_comment || is_in_comment_ || continues_ || marks_region(text)) line.kind = Kind::fixed;
    opener_ = lines_.size() - 1;
    if (line.kind == Kind::statement && depth_ == 0) count_brackets(lower);
  }

  std::vector<TextLine> take_lines() { return std::move(lines_); }

 private:
  // Comments become spaces, so that columns stay as they are.
  std::string without_comments(std::string_view text) {
    std::string code(text.size(), ' ');
    for (size_t i = 0; i < text.size();) {
      const std::string_view rest = text.substr(i);
      if (rest.starts_with(is_in_comment_ ? "*/" : "/*")) {
        is_in_comment_ = !is_in_comment_;
        i += 2;
      } else if (is_in_comment_) {
        ++i;
      } else if (rest[0] == '#' || rest.starts_with("//") || (rest[0] == ';' && starts_comment(code, rest))) {
        break;
      } else {
        const size_t length = std::max<size_t>(skip_quoted(rest, 0), 1);
        code.replace(i, length, rest.substr(0, length));
        i += length;
      }
    }
    return code;
  }

  // To GNU as a semicolon separates statements, but pipescope also takes plain words after it.
  bool starts_comment(std::string_view before, std::string_view rest) const {
    if (!is_gnu(dialect_)) return true;
    const std::string word = lower_case(split_first_word(rest.substr(1)).first);
    return trim(before).empty() || (dialect_ == Dialect::gnu_intel && !target_.is_mnemonic(word) &&
                                    !word.starts_with('.') && !word.ends_with(':'));
  }

  void find_code(std::string_view code, TextLine& line) const {
    size_t begin = 0;
    while ((begin = std::min(code.find_first_not_of(" \t:", begin), code.size())) < code.size()) {
      size_t end = begin;
      while (end < code.size() && (is_word_character(code[end]) || contains("$@?", code.substr(end, 1))))
        ++end;
      if (end == begin || !trim(code.substr(end)).starts_with(':')) break;
      if (depth_ == 0) line.labels.emplace_back(code.substr(begin, end - begin));
      begin = end;
    }
    line.code_begin = begin;
    line.code_end = begin + trim(code.substr(begin)).size();
  }

  bool opens_repeat(std::string_view word) const {
    return is_one_of(word, dialect_ == Dialect::masm ? "rept repeat irp irpc for forc while"
                                                     : ".rept .rep .irp .irpc %rep");
  }

  // The name of the macro that the line begins to define, or nothing.
  std::string macro_defined(std::string_view code) const {
    const auto [word, rest] = split_first_word(code);
    if (is_one_of(word, ".macro %macro %imacro")) return std::string(split_first_word(rest).first);
    return std::string(dialect_ == Dialect::masm && split_first_word(rest).first == "macro" ? word : "");
  }

  Kind kind_of(std::string_view code) {
    const auto [word, rest] = split_first_word(code);
    if (const std::string macro = macro_defined(code); !macro.empty() || opens_repeat(word)) {
      macros_.insert(macro);
      depth_ = 1;
      return macro.empty() ? Kind::statement : Kind::fixed;
    }
    if (word == ".intel_syntax") dialect_ = Dialect::gnu_intel;
    if (word == ".att_syntax") dialect_ = Dialect::gnu;
    if (word == ".loc" && lines_.back().labels.empty()) return Kind::remark;
    if (is_one_of(word, ".include %include times") || macros_.contains(std::string(word)))
      return Kind::statement;
    const bool is_assignment = rest.starts_with('=') || contains(word, "=");
    const bool is_statement = is_gnu(dialect_) ? !word.starts_with('.') : target_.is_mnemonic(word);
    return is_statement && !is_assignment ? Kind::statement : Kind::fixed;
  }

  // The arguments of a preprocessor's macro may take several lines.
  void count_brackets(std::string_view code) {
    if (is_gnu(dialect_) && code.find_first_of("'\"") == kNotFound)
      open_brackets_ = std::max<ptrdiff_t>(
          0, open_brackets_ + std::ranges::count(code, '(') - std::ranges::count(code, ')'));
  }

  void continue_statement(std::string_view code) {
    lines_[opener_].further_lines = lines_.size() - 1 - opener_;
    if (depth_ == 0) return count_brackets(code);
    const std::string_view word = split_first_word(code).first;
    if (opens_repeat(word) || !macro_defined(code).empty()) ++depth_;
    if (is_one_of(word, ".endm .endmacro .endr %endm %endmacro %endrep endm")) --depth_;
  }

  Dialect dialect_;
  const isa::Target& target_;
  std::vector<TextLine> lines_;
  std::set<std::string> macros_;
  size_t opener_ = 0;  // the latest line with code outside all blocks
  int depth_ = 0;      // of macro definitions and repeated blocks
  ptrdiff_t open_brackets_ = 0;
  bool is_in_comment_ = false;
  bool continues_ = false;
};

}  // namespace

std::string TextLine::indentation() const {
  std::string blank = text.substr(0, code_begin);
  std::ranges::replace_if(blank, [](char letter) { return letter != '\t'; }, ' ');
  return blank;
}

std::vector<TextLine> read_text_lines(const Assembly& assembly, const isa::Target& target) {
  std::string_view text = assembly.source.text;
  if (text.ends_with('\n')) text.remove_suffix(1);
  TextLineReader reader(assembly.dialect, target);
  for (const std::string_view line : split(text, '\n')) reader.read(line);
  return reader.take_lines();
}

}  // namespace pipescope::program
