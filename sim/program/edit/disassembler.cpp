#include "program/edit/disassembler.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "isa/target.h"
#include "program/toolchain.h"
#include "support/error.h"

namespace pipescope::program {

std::vector<Scanned> scan_extent(const Extent& extent) {
  std::vector<Scanned> instructions;
  const Toolchain& toolchain = extent.begin.object->target->toolchain();
  Address offset = extent.begin.offset;
  for (std::string_view code = extent.code(); const auto next = toolchain.scan(code, offset);) {
    instructions.push_back(*next);
    code.remove_prefix(next->length);
    offset = next->end();
  }
  return instructions;
}

Disassembler::Disassembler(const Object& object, Dialect dialect, std::set<std::string> defined)
    : object_(object), dialect_(dialect), references_(object, dialect), defined_(std::move(defined)) {}

// NOPs that end on a boundary were put there to reach it, and should still do so once the code has changed.
Disassembler::Row Disassembler::padding(Location begin, uint64_t size) const {
  const uint64_t boundary = std::max<uint64_t>(std::bit_ceil(size + 1), 8);
  const bool aligns = (begin.offset + size) % boundary == 0 && boundary <= begin.in().alignment;
  return {begin,
          aligns ? align_directive(std::min(uint64_t{1} << std::countr_zero(begin.offset + size),
                                            std::max(boundary, std::min<uint64_t>(begin.in().alignment, 16))),
                                   dialect_)
                 : bytes_directive(begin.in().bytes.substr(begin.offset, size), dialect_)};
}

void Disassembler::add_code(const Extent& extent) {
  const std::vector<Scanned> code = scan_extent(extent);
  std::set<Address> targets;
  for (const Scanned& instruction : code) {
    if (instruction.target) targets.insert(*instruction.target);
  }

  Part& part = parts_.emplace_back(Part{extent});
  for (size_t i = 0; i < code.size(); ++i) {
    const Location location{&object_, extent.begin.section, code[i].address};
    const auto pads = [&](size_t index) {
      return index < code.size() && code[index].kind == Scanned::Kind::padding;
    };
    if (pads(i)) {
      while (pads(i + 1) && !targets.contains(code[i].end())) ++i;
      part.rows.push_back(padding(location, code[i].end() - location.offset));
      continue;
    }
    part.rows.push_back({location, "", references_.symbolic(location)});
    for (const Reference& reference : references_.of(location.section, code[i])) {
      if (reference.place && !reference.is_branch) tables_.insert(*reference.place);
    }
  }
}

void Disassembler::add_data(const Extent& extent) {
  parts_.push_back({.extent = extent, .is_data = true});
}

// A relative pointer to code is an entry of a jump table, and counts from the table's start.
Disassembler::Row Disassembler::pointer(Location location, const Relocation& relocation) {
  const std::string directive = relocation.rule.bytes == 8 ? ".quad " : ".long ";
  Reference reference = references_.of(relocation, 0);
  if (relocation.rule.origin != RelocationRule::Origin::place)
    return {location, directive + references_.text_of(reference, location)};

  const auto next = tables_.upper_bound(location);
  const bool is_in_table = reference.place && reference.place->in().is_code && next != tables_.begin() &&
                           std::prev(next)->section == location.section;
  const Location origin = is_in_table ? *std::prev(next) : location;
  reference = references_.of(relocation, -static_cast<int64_t>(location.offset - origin.offset));
  return {location, fmt::format("{}{} - {}", directive, references_.text_of(reference, location),
                                references_.label_for(origin))};
}

// Fills the gaps between the part's pointers, with a new row at each label.
void Disassembler::add_bytes(Part& part) const {
  constexpr uint64_t kBytesInRow = 16;
  const Section& section = part.extent.begin.in();
  const uint64_t end = part.extent.begin.offset + part.extent.size;
  for (Location at = part.extent.begin; at.offset < end;) {
    if (const Relocation* relocation = references_.relocation_at(at)) {
      at.offset += std::max<uint64_t>(relocation->rule.bytes, 1);
      continue;
    }
    const Location first = at;
    const bool is_zeros = first.offset >= section.bytes.size();
    do ++at.offset;
    while (at.offset < end && (is_zeros || at.offset % kBytesInRow != 0) &&
           references_.relocation_at(at) == nullptr && !references_.symbols().contains(at) &&
           !references_.new_labels().contains(at));
    const uint64_t size = at.offset - first.offset;
    part.rows.push_back({first, is_zeros
                                    ? fmt::format(".zero {}", size)
                                    : bytes_directive(section.bytes.substr(first.offset, size), dialect_)});
  }
  std::ranges::sort(part.rows, {}, &Row::location);
}

void Disassembler::define_labels(Location location, std::vector<std::string>& lines) {
  const auto [first, last] = references_.symbols().equal_range(location);
  for (auto each = first; each != last; ++each) {
    const ObjectSymbol& symbol = *each->second;
    if (!defined_.insert(symbol.name).second) continue;
    if (symbol.is_global)
      lines.push_back((!is_gnu(dialect_) ? "global " : symbol.is_weak ? ".weak " : ".globl ") + symbol.name);
    if (symbol.is_function() && is_gnu(dialect_)) {
      const bool is_indirect = symbol.kind == ObjectSymbol::Kind::indirect_function;
      lines.push_back(fmt::format(".type {}, @{}function", symbol.name, is_indirect ? "gnu_indirect_" : ""));
    }
    lines.push_back(symbol.name + ":");
  }
  const auto label = references_.new_labels().find(location);
  if (label != references_.new_labels().end() && defined_.insert(label->second).second)
    lines.push_back(label->second + ":");
}

std::vector<std::vector<std::string>> Disassembler::finish(const std::string& indentation) {
  std::vector<isa::SymbolicInstruction> instructions;
  for (Part& part : parts_) {
    for (const Row& row : part.rows) {
      if (row.directive.empty()) instructions.push_back(row.instruction);
    }
    for (const Relocation& relocation : part.extent.begin.in().relocations) {
      if (part.is_data && relocation.type != 0 &&
          relocation.offset - part.extent.begin.offset < part.extent.size)
        part.rows.push_back(pointer({&object_, part.extent.begin.section, relocation.offset}, relocation));
    }
  }
  const std::vector<std::string> printed = object_.target->rewriter().print(instructions, dialect_);

  auto next = printed.begin();
  std::vector<std::vector<std::string>> all;
  for (Part& part : parts_) {
    if (part.is_data) add_bytes(part);
    std::vector<std::string>& lines = all.emplace_back();
    for (const Row& row : part.rows) {
      define_labels(row.location, lines);
      lines.push_back(indentation + (row.directive.empty() ? *next++ : row.directive));
    }
  }
  // What lies at the end of an extent belongs to it only if nothing starts there.
  for (size_t i = 0; i < parts_.size(); ++i) {
    Location end = parts_[i].extent.begin;
    end.offset += parts_[i].extent.size;
    const auto [first, last] = references_.symbols().equal_range(end);
    if (std::none_of(first, last,
                     [](const auto& each) { return each.second->is_global || each.second->is_function(); }))
      define_labels(end, all[i]);
  }
  return all;
}

}  // namespace pipescope::program
