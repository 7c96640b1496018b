#include <fmt/core.h>

#include <algorithm>

#include "program/arguments.h"
#include "program/toolchain.h"
#include "support/text.h"
#include "targets/x86/scan.h"
#include "targets/x86/text/listing.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

std::string_view before_comment(const Line& line) {
  return trim(std::string_view(line.code).substr(0, line.code.find(';')));
}

// "48 01 d8", "4801d8", "{0x48, 0x1, 0xd8}" or "\x48\x01\xd8".
std::optional<Bytes> bytes_of(const Line& line) {
  std::string text = replace_all(lower_case(before_comment(line)), "\\x", " 0x");
  std::ranges::replace_if(text, [](char c) { return contains(",\t\"'{}[]", {&c, 1}); }, ' ');
  Bytes bytes;
  for (const std::string_view token : split(text, ' ')) {
    // Longer numbers after 0x have a byte order, which we would have to guess.
    if (token.starts_with("0x") && (token.size() < 3 || token.size() > 4)) return std::nullopt;
    const auto more = parse_hex(
        token.starts_with("0x") ? std::string(4 - token.size(), '0').append(token.substr(2)) : token);
    if (!more) return std::nullopt;
    bytes.insert(bytes.end(), more->begin(), more->end());
  }
  return bytes;
}

}  // namespace

bool is_hex_dump(const std::vector<Line>& lines) {
  const auto first =
      std::ranges::find_if(lines, [](const Line& line) { return !before_comment(line).empty(); });
  if (first == lines.end()) return false;
  const std::string word = lower_case(split_first_word(first->code).first);
  if (is_one_of(word, "db dd") || is_mnemonic(word)) return false;
  return std::ranges::all_of(lines, [](const Line& line) { return bytes_of(line).has_value(); });
}

void read_hex_dump(const std::vector<Line>& lines, Translation& translation) {
  std::string& code = translation.code;
  std::vector<const Line*> origins;  // of each byte
  for (const Line& line : lines) {
    const auto bytes = bytes_of(line);
    if (!bytes) fail_at(line.source, fmt::format("'{}' is not pairs of hex digits", shorten(line.code)));
    translation.lines.push_back(line.source);
    translation.line_offsets.push_back(code.size());
    code.append(bytes->begin(), bytes->end());
    origins.resize(code.size(), &line);
  }
  for (size_t offset = 0; offset < code.size();) {
    const auto step = translation.target->toolchain().scan(std::string_view(code).substr(offset), offset);
    if (!step) {
      fail_at(origins[offset]->source,
              fmt::format("read as hex, the bytes from offset {} are no whole {} instruction", offset,
                          translation.target->name()));
    }
    offset = step->end();
  }
}

}  // namespace pipescope::x86::text
