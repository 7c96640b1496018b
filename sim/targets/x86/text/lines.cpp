#include "targets/x86/text/lines.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "program/text/source_files.h"
#include "support/error.h"
#include "support/text.h"
#include "targets/x86/text/cpp_name.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

namespace fs = std::filesystem;
constexpr size_t kMaxIncludeDepth = 32;

class CommentStripper {
 public:
  explicit CommentStripper(std::string_view text) : last_close_(text.data() + (text.rfind("*/") + 1)) {}

  // The lines must be views of the text, in order.
  std::string strip(std::string_view line) {
    std::string code;
    for (size_t i = 0; i < line.size();) {
      const std::string_view rest = line.substr(i);
      if (is_in_block_) {
        const size_t close = rest.find("*/");
        is_in_block_ = close == kNotFound;
        i += is_in_block_ ? rest.size() : close + 2;
      } else if ((rest.starts_with('#') && !starts_with_ordinal(rest)) || rest.starts_with("//")) {
        break;
      } else if (rest.starts_with("/*") && rest.data() + 2 < last_close_ &&
                 !trim(code.substr(0, 80)).starts_with(';')) {
        is_in_block_ = true;
        code += ' ';
        i += 2;
      } else {
        const size_t length = std::max<size_t>(skip_quoted(rest, 0), 1);
        code += rest.substr(0, length);
        i += length;
      }
    }
    // Typeset text has the minus sign or an en dash for "-".
    return replace_all(replace_all(trim(code), "\u2212", "-"), "\u2013", "-");
  }

 private:
  const char* last_close_;
  bool is_in_block_ = false;
};

// Pairs up the comments LLVM-MCA-BEGIN and -END, or OSACA-BEGIN and -END. Named regions may overlap.
class RegionMarkers {
 public:
  explicit RegionMarkers(std::vector<MarkedRegion>& regions) : regions_(regions) {}

  void read(std::string_view text, Line& line) {
    if (!contains(text, "-BEGIN") && !contains(text, "-END")) return;
    for (const std::string_view marker : {"LLVM-MCA-BEGIN", "OSACA-BEGIN", "LLVM-MCA-END", "OSACA-END"}) {
      const size_t at = text.find(marker);
      const std::string_view before = trim(text.substr(0, at));
      if (at == kNotFound || before.empty() || !contains("#;/*", before.substr(before.size() - 1))) continue;
      const std::string_view after = text.substr(at + marker.size());
      const std::string name(trim(after.substr(0, after.find("*/"))));
      line.region_label = marker.ends_with("END") ? close(name, line.source) : open(name, line.source);
    }
  }

  // A region without an end runs to the end of the text.
  void close_all(std::vector<Line>& lines) const {
    for (const size_t index : open_) lines.push_back({lines.back().source, "", region_label(index, true)});
  }

 private:
  auto find_open(const std::string& name) const {
    return std::ranges::find(open_, name, [&](size_t index) { return regions_[index].name; });
  }

  std::string open(const std::string& name, const SourceLine& line) {
    if (const auto same = find_open(name); same != open_.end()) {
      fail_at(line, fmt::format("a region begins here while the one from {} is still open; end that one, or "
                                "give them different names",
                                regions_[*same].place));
    }
    if (regions_.size() == kMaxRegions)
      fail_at(line, fmt::format("more than the limit of {} regions", kMaxRegions));
    open_.push_back(regions_.size());
    regions_.push_back({name, line.place()});
    return region_label(open_.back(), false);
  }

  std::string close(const std::string& name, const SourceLine& line) {
    const auto same = name.empty() && open_.size() == 1 ? open_.begin() : find_open(name);
    if (same == open_.end()) {
      fail_at(line, open_.empty()
                        ? "this end marker closes no region, so the code to time is ambiguous; remove it"
                    : name.empty() ? "several regions are open, so this end marker needs a name"
                                   : "no open region is called '" + name + "'");
    }
    const size_t index = *same;
    open_.erase(same);
    return region_label(index, true);
  }

  std::vector<MarkedRegion>& regions_;
  std::vector<size_t> open_;
};

class LineReader {
 public:
  explicit LineReader(Translation& translation) : translation_(translation), markers_(translation.regions) {}

  void read(std::string_view text, std::string name, const fs::path& folder, SourceFiles* originals) {
    CommentStripper comments(text);
    int number = 0;
    for (const std::string_view raw : split(text, '\n')) {
      ++number;
      if (originals != nullptr && read_line_marker(raw, name, number)) continue;
      if (trim(raw).empty() || raw.starts_with("```")) continue;
      Line line = {originals != nullptr ? originals->line(name, number)
                                        : SourceLine{name, number, std::string(trim(raw))},
                   comments.strip(raw)};
      line.indent = raw.find_first_not_of(" \t");
      if (line.source.text.empty()) line.source.text = trim(raw);
      markers_.read(line.source.text, line);
      if (!read_include(line, folder)) lines_.push_back(std::move(line));
      if (++count_ > kMaxLines) {
        fail_at({name, number}, fmt::format("more than the limit of {} lines", kMaxLines));
      }
    }
  }

  std::vector<Line> finish() {
    markers_.close_all(lines_);
    return std::move(lines_);
  }

 private:
  // The preprocessor's `# 12 "round.S" 1`.
  bool read_line_marker(std::string_view raw, std::string& name, int& number) {
    const size_t open = raw.find(" \"");
    const size_t close = raw.rfind('"');
    if (!raw.starts_with("# ") || open == kNotFound || close <= open + 1 || !is_digit(raw[2])) return false;
    name = replace_all(replace_all(raw.substr(open + 2, close - open - 2), "\\\"", "\""), "\\\\", "\\");
    number = static_cast<int>(std::strtoul(raw.data() + 2, nullptr, 10) % 1'000'000'000) - 1;
    return true;
  }

  bool read_include(Line& line, const fs::path& folder) {
    const auto [word, rest] = split_first_word(line.code);
    const std::string directive = lower_case(word);
    if (!is_one_of(directive, ".include .incbin include") || rest.empty()) return false;
    const size_t end = skip_quoted(rest, 0);
    const std::string_view name = end >= 2 ? rest.substr(1, end - 2) : trim(rest.substr(0, rest.find(';')));
    std::error_code ignored;
    const fs::path path = fs::exists(folder / name, ignored) ? folder / name : fs::path(name);
    // Every listing of Microsoft's compiler includes this for its npad, which is built in here.
    if (directive == "include" && lower_case(name) == "listing.inc") return true;
    // The assembler reports these, since a false condition may skip the line.
    if (!fs::is_regular_file(path, ignored)) {
      line.code = fmt::format(".error \"cannot find the file '{}'\"", name);
      return false;
    }
    const fs::path identity = fs::canonical(path, ignored);
    if (std::ranges::count(open_files_, identity) > 0 || open_files_.size() == kMaxIncludeDepth) {
      line.code = fmt::format(".error \"'{}' includes itself, or is nested too deeply\"", name);
      return false;
    }
    translation_.inputs.push_back(path);
    if (directive == ".incbin") {
      line.code = fmt::format(".incbin \"{}\"{}", identity.string(), rest.substr(end));
      return false;
    }
    open_files_.push_back(identity);
    read(read_text(path), display_name(path), path.parent_path(), nullptr);
    open_files_.pop_back();
    return true;
  }

  Translation& translation_;
  RegionMarkers markers_;
  std::vector<Line> lines_;
  std::vector<fs::path> open_files_;
  size_t count_ = 0;
};

}  // namespace

void fail_at(const SourceLine& line, std::string_view cause) {
  throw InputError(fmt::format("{}: {}", line.place(), cause));
}

std::vector<Line> read_lines(const SourceText& source, Translation& translation,
                             const std::optional<std::string>& preprocessed) {
  SourceFiles originals;
  if (preprocessed) originals.add(source.name, source.text);
  LineReader reader(translation);
  reader.read(preprocessed ? *preprocessed : source.text, source.name, source.folder,
              preprocessed ? &originals : nullptr);
  return reader.finish();
}

void refuse_other_width(std::string_view bits, const SourceLine& line, const Translation& translation) {
  if (bits.starts_with("16")) fail_at(line, "this asks for 16-bit code, which pipescope does not run");
  if (bits == "32" && !is_32_bit(translation)) fail_at(line, kHintOf32Bits);
  if (bits == "64" && is_32_bit(translation))
    fail_at(line, "this is 64-bit code, and it is being read as 32-bit code");
}

}  // namespace pipescope::x86::text
