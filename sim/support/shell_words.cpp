#include "support/shell_words.h"

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

#include "support/error.h"
#include "support/words.h"

namespace pipescope {
namespace {

std::vector<std::string> split_words(std::string_view text, std::string_view quotes,
                                     const std::string& place) {
  std::vector<std::string> words(1);
  char open_quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\' && open_quote != '\'' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (open_quote != 0 ? c == open_quote : quotes.find(c) != std::string_view::npos) {
      open_quote = open_quote != 0 ? '\0' : c;
    } else if (open_quote == 0 && (c == ' ' || (c >= '\t' && c <= '\r'))) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
  }
  if (open_quote != 0) throw InputError(place + ": a quotation mark is not closed");
  std::erase(words, "");
  return words;
}

}  // namespace

std::vector<std::string> shell_words(std::string_view text, const std::string& place) {
  return split_words(text, "\"'", place);
}

std::vector<std::filesystem::path> files_in_make_rule(const std::string& rule) {
  const std::string line = boost::replace_all_copy(boost::replace_all_copy(rule, "\\\n", " "), "$$", "$");
  std::vector<std::filesystem::path> files;
  for (const std::string& word : split_words(line, "", "")) {
    std::error_code ignored;
    if (std::filesystem::is_regular_file(word, ignored)) files.emplace_back(word);
  }
  return files;
}

std::string shell_quoted(const std::string& word) {
  const auto is_plain = [](char letter) {
    return is_word_character(letter) || contains("/,+-=:@%", {&letter, 1});
  };
  return !word.empty() && std::ranges::all_of(word, is_plain) ? word
                                                              : "'" + replace_all(word, "'", "'\\''") + "'";
}

}  // namespace pipescope
