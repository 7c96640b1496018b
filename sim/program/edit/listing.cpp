#include "program/edit/listing.h"

#include <fmt/format.h>

#include <algorithm>

#include "program/edit/disassembler.h"
#include "program/toolchain.h"
#include "support/error.h"
#include "support/text.h"
#include "support/words.h"

namespace pipescope::program {
namespace {

constexpr std::string_view kLineMark = "pipescope_line_";

bool has_same_contents(const Object& first, const Object& second) {
  const auto contents = [](const Object& object) {
    std::multimap<std::string_view, std::tuple<std::string_view, uint64_t, size_t>> all;
    for (const Section& section : object.sections) {
      if (section.is_loaded && section.size > 0)
        all.insert({section.name, {section.bytes, section.size, section.relocations.size()}});
    }
    return all;
  };
  return contents(first) == contents(second);
}

}  // namespace

Listing::Listing(Assembly assembly, const LoadOptions& options)
    : assembly_(std::move(assembly)),
      options_(for_assembly(options)),
      lines_(read_text_lines(assembly_, options.target())),
      object_(std::make_shared<Object>(
          object_of(options.target().toolchain().translate(assembly_.source, options_)))) {
  find_statements();
}

// Assembles a copy that has a label before and after each statement. The marks for line N are 2N and 2N+1.
void Listing::find_statements() {
  SourceText marked = assembly_.source;
  marked.text.clear();
  const auto add_mark = [&](size_t number, Dialect dialect) {
    marked.text += local_label(fmt::format("{}{}", kLineMark, number), dialect) + ":\n";
  };
  for (size_t i = 0; i < lines_.size(); ++i) {
    const size_t first = i;
    const bool is_statement = lines_[i].kind == TextLine::Kind::statement;
    if (is_statement) add_mark(2 * first, lines_[i].dialect);
    marked.text += lines_[i].text + "\n";
    while (i < first + lines_[first].further_lines) marked.text += lines_[++i].text + "\n";
    if (is_statement) add_mark(2 * first + 1, lines_[i].dialect);
  }

  const Object copy = object_of(options_.target().toolchain().translate(marked, options_));
  std::map<size_t, const ObjectSymbol*> marks;
  for (const ObjectSymbol& symbol : copy.symbols) {
    if (const size_t at = symbol.name.find(kLineMark); at != kNotFound)
      marks[std::stoul(symbol.name.substr(at + kLineMark.size()))] = &symbol;
  }
  for (const auto& [number, begin] : marks) {
    const auto end = marks.find(number + 1);
    if (number % 2 != 0 || end == marks.end() || end->second->section != begin->section ||
        end->second->offset <= begin->offset)
      continue;
    const bool is_unchanged = begin->section < object_->sections.size() &&
                              copy.sections[begin->section].bytes == object_->sections[begin->section].bytes;
    if (is_unchanged)
      statements_[{object_.get(), begin->section, begin->offset}] = {number / 2,
                                                                     end->second->offset - begin->offset};
  }
}

std::optional<Listing> Listing::with_own_lines(const std::vector<Location>& places) const try {
  std::map<size_t, Extent> wanted;  // by line
  for (const Location& place : places) {
    auto holder = statements_.upper_bound(place);
    if (holder == statements_.begin()) continue;
    --holder;
    if (holder->first.section != place.section) continue;
    const Extent extent{"", holder->first, holder->second.size};
    if (place.offset - extent.begin.offset < extent.size) wanted.emplace(holder->second.line, extent);
  }

  std::set<std::string> labels;
  for (const TextLine& line : lines_) labels.insert(line.labels.begin(), line.labels.end());
  const Dialect dialect = wanted.empty() ? assembly_.dialect : lines_[wanted.begin()->first].dialect;
  Disassembler disassembler(*object_, dialect, labels);
  std::set<size_t> expanded;
  for (const auto& [number, extent] : wanted) {
    if (scan_extent(extent).size() < 2) continue;
    expanded.insert(number);
    disassembler.add_code(extent);
  }
  const auto expansions = disassembler.finish("    ");

  auto expansion = expansions.begin();
  Assembly result = assembly_;
  std::string& text = result.source.text = "";
  int macros = 0;
  for (size_t i = 0; i < lines_.size(); ++i) {
    const TextLine& line = lines_[i];
    std::string rest = line.text;
    if (wanted.contains(i) && !line.labels.empty()) {
      text += std::string(trim(line.text.substr(0, line.code_begin))) + "\n";
      rest = line.indentation() + line.text.substr(line.code_begin);
    }
    if (!expanded.contains(i)) {
      text += rest + "\n";
      continue;
    }
    macros += !contains(line.code(), ";");
    text += "    " + comment_line("Expanded from: " + std::string(trim(rest)), dialect) + "\n";
    for (size_t more = 0; more < line.further_lines; ++more)
      text += "    " + comment_line("| " + lines_[++i].text, dialect) + "\n";
    for (const std::string& each : *expansion++) text += each + "\n";
  }
  if (expanded.empty() &&
      std::ranges::all_of(wanted, [&](const auto& each) { return lines_[each.first].labels.empty(); }))
    return *this;

  Listing listing(std::move(result), options_);
  listing.expanded_macros_ = expanded_macros_ + macros;
  return has_same_contents(*object_, *listing.object_) ? std::optional(std::move(listing)) : std::nullopt;
} catch (const InputError&) {
  return std::nullopt;  // the macro also defined something that the rest needs
}

}  // namespace pipescope::program
