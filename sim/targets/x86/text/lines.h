#pragma once

#include "isa/target.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {

inline constexpr size_t kMaxStatements = 1'000'000;
inline constexpr size_t kMaxLines = 2 * kMaxStatements;
inline constexpr size_t kMaxRegions = 256;

struct Line {
  SourceLine source;
  // Without the comments that are sure to be comments. What follows a `;` is still there.
  std::string code;
  std::string region_label;  // to be defined after the code, if a comment marks a region here
  size_t indent = 0;
};

// The lines of a text, with those of the files that it includes. If it was `preprocessed`, they are read from
// that output, and put down to the lines that it names. Adds inputs and regions to `translation`.
std::vector<Line> read_lines(const SourceText& source, Translation& translation,
                             const std::optional<std::string>& preprocessed = std::nullopt);

// Throws InputError: "round.s:12: cause".
[[noreturn]] void fail_at(const SourceLine& line, std::string_view cause);

inline bool is_32_bit(const Translation& translation) {
  return translation.target->address_bytes() == 4;
}

inline constexpr std::string_view kHintOf32Bits = "this is 32-bit code; add --bits 32";

// Throws InputError unless a directive's number of `bits` is that of the translation.
void refuse_other_width(std::string_view bits, const SourceLine& line, const Translation& translation);

}  // namespace pipescope::x86::text
