#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/text.h"
#include "targets/x86/scan.h"
#include "targets/x86/text/listing.h"
#include "targets/x86/text/listing_rows.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

using Listing = std::vector<ListedInstruction>;
constexpr std::string_view kGdbHeading = "Dump of assembler code for function ";

bool has_line(const std::vector<Line>& lines, std::string_view start) {
  return std::ranges::any_of(lines, [&](const Line& line) { return line.code.starts_with(start); });
}

bool is_whole_instruction(std::string_view bytes) {
  const auto step = scan(bytes, 0);
  return step && step->length == bytes.size();
}

// A mnemonic, or a word that may be one before a register, and nothing that only source text has.
bool reads_as_instruction(std::string_view text) {
  const std::string code = lower_case(text.substr(0, std::min(text.find_first_of("<#\""), text.find("//"))));
  const auto [word, operands] = split_first_word(code);
  return code.find_first_of("=;") == kNotFound && !code.ends_with('{') &&
         (is_mnemonic(word) || (std::ranges::all_of(word, is_word_character) && names_register(operands)));
}

// Every line that may be an instruction, with its relocation and the bytes that ran over into the next line.
Listing candidates(std::vector<Line>& lines) {
  Listing listed;
  std::string function;
  bool is_in_plt = false;
  const bool is_dumpbin = is_from_dumpbin(lines);
  for (Line& line : lines) {
    const std::string& text = line.source.text;
    if (contains(text, "file format ") && !contains(text, "x86-64"))
      fail_at(line.source,
              "this is a listing of 32-bit or foreign code, and only listings of x86-64 are read");
    ListingRow row = parse_row(text);
    const std::string_view heading(text.data(), text.ends_with(':') ? text.size() - 1 : 0);
    if (heading.starts_with(kGdbHeading)) row.function = heading.substr(kGdbHeading.size());
    if (is_dumpbin && !heading.starts_with('$')) row.function = split_first_word(heading).first;
    if (!row.function.empty()) {
      function = row.function;
      is_in_plt = contains(function, "@plt") || function.starts_with(".plt");
    }
    // perf leaves the figures before its colon blank beside source text.
    if (is_in_plt || text.starts_with(':')) continue;
    ListingRow* last = listed.empty() ? nullptr : &listed.back().row;
    const bool has_only_bytes = row.text.empty() && !row.bytes.empty();
    if (row.text.starts_with("R_X86_64_")) {
      if (last != nullptr) listed.back().relocation = row;
    } else if (has_only_bytes && last != nullptr && !last->bytes.empty() &&
               !is_whole_instruction(last->bytes) &&
               (!row.has_address || row.address == last->address + last->bytes.size())) {
      last->bytes += row.bytes;
    } else if ((row.has_colon && (has_only_bytes || !row.text.empty())) || reads_as_instruction(row.text) ||
               (!row.text.empty() && is_whole_instruction(row.bytes) && row.bytes.size() > 1)) {
      row.function = std::exchange(function, "");
      listed.push_back({&line, std::move(row)});
    }
  }
  return listed;
}

// A column of line numbers or counts looks like bytes too, but does not decode as the instructions.
bool shows_bytes(const Listing& listed) {
  int balance = 0;
  for (const ListedInstruction& each : listed) {
    const ListingRow& row = each.row;
    if (row.has_address ? !row.is_sure && row.bytes.empty() : row.bytes.size() < 2) continue;
    const bool ends_at_next = &each == &listed.back() || (&each + 1)->row.address == row.address + 1;
    balance += is_whole_instruction(row.bytes) && (row.bytes.size() > 1 || ends_at_next) ? 1 : -1;
  }
  return balance > 0;
}

// A row that goes hands its function's name on to the next.
void drop_rows(Listing& listed, const std::function<bool(const ListedInstruction&)>& goes) {
  for (size_t i = 1; i < listed.size(); ++i) {
    if (listed[i].row.function.empty() && goes(listed[i - 1]))
      listed[i].row.function = listed[i - 1].row.function;
  }
  std::erase_if(listed, goes);
}

// Source text has no address. Where perf gives one only to branch targets, it starts in another column.
void drop_source_text(Listing& listed, Diagnostics& warnings) {
  const auto column = [](const ListedInstruction& each) { return each.line->indent + each.row.column; };
  const auto sample = std::ranges::find_if(
      listed, [](const auto& each) { return each.row.is_marked && !each.row.has_address; });
  const size_t code_column = sample == listed.end() ? kNotFound : column(*sample);
  const auto is_source = [&](const ListedInstruction& each) {
    return !each.row.is_marked &&
           (code_column == kNotFound ? !each.row.has_address : column(each) != code_column);
  };
  for (const ListedInstruction& each : listed) {
    if (!is_source(each) || !is_mnemonic(lower_case(split_first_word(each.row.text).first))) continue;
    warnings.push_back(
        {"ambiguous-syntax", each.line->source.place(),
         fmt::format("'{}' is left out as source text, since it is outside the instructions' column",
                     shorten(each.row.text))});
    break;
  }
  drop_rows(listed, is_source);
}

// Where an instruction has the four zeros that the linker fills in. A SIB byte before them may be 0 too.
size_t blank_field(const std::string& bytes) {
  const size_t at = bytes.find(std::string(4, '\0'), 1);
  if (at == kNotFound) return bytes.size();
  return (bytes[at - 1] & 0xc7) == 0x84 && bytes.substr(at, 5) == std::string(5, '\0') ? at + 1 : at;
}

// Works out from the bytes the addresses that a listing leaves out, section by section.
void count_addresses(Listing& listed, const std::vector<Line>& lines) {
  constexpr Address kStart = 0x40000000;  // far enough from 0 for what earlier sections hold
  Address next = kStart;
  bool has_gap = false;
  const Line* passed = lines.data();
  for (ListedInstruction& each : listed) {
    for (; passed != each.line; ++passed) {
      const bool starts_section = passed->source.text.starts_with("Disassembly of section");
      if (starts_section) next = kStart;
      has_gap = !starts_section && (has_gap || passed->source.text == "...");
    }
    if (has_gap)
      fail_at(each.line->source,
              "the '...' before this line hides its address; run objdump without --no-addresses");
    each.row.address = std::exchange(next, next + each.row.bytes.size());
    each.row.has_address = true;
    if (each.relocation) each.relocation->address = each.row.address + blank_field(each.row.bytes);
  }
}

// A new part starts where the addresses go back, or perf's offsets start again with a function.
void number_parts(Listing& listed, bool must_be_in_order) {
  std::optional<Address> last;
  size_t part = 0;
  for (ListedInstruction& each : listed) {
    const bool is_new =
        last && (each.row.has_address ? each.row.address <= *last : !each.row.function.empty());
    if (is_new && must_be_in_order && each.row.function.empty())
      fail_at(each.line->source, "gdb's /m lists instructions out of order; use `disassemble /s`");
    if (is_new || each.row.has_address)
      last = each.row.has_address ? std::optional(each.row.address) : std::nullopt;
    each.part = part += is_new ? 1 : 0;
  }
}

}  // namespace

bool is_from_dumpbin(const std::vector<Line>& lines) {
  return has_line(lines, "Dump of file ");
}

Listing read_listing(std::vector<Line>& lines, Diagnostics& warnings) {
  Listing listed = candidates(lines);
  if (shows_bytes(listed)) {
    const auto lacks_address = [](const auto& each) {
      return !each.row.has_address && each.row.bytes.size() > 1;
    };
    const bool counts = std::ranges::any_of(listed, lacks_address);
    drop_rows(listed,
              [&](const auto& each) { return each.row.bytes.empty() || !(counts || each.row.has_address); });
    if (counts) count_addresses(listed, lines);
  } else {
    for (ListedInstruction& each : listed) each.row.bytes.clear();
    drop_source_text(listed, warnings);
    warnings.push_back({"reassembled", lines[0].source.file,
                        "the listing shows no bytes, so it was assembled anew and lengths may differ"});
  }
  if (listed.empty())
    fail_at(lines[0].source, "this listing shows neither addresses nor bytes; it needs either");
  number_parts(listed, has_line(lines, kGdbHeading) && !has_line(lines, "Address range"));
  return listed;
}

}  // namespace pipescope::x86::text
