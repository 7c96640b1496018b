#include "program/image.h"

#include <fmt/core.h>

#include "program/elf/names.h"

namespace pipescope::program {

std::string SourceLine::place() const {
  return fmt::format("{}:{}", file, number);
}

const SourceLine* Image::line_at(Address address) const {
  const auto next = lines.upper_bound(address);
  if (next == lines.begin()) return nullptr;
  const SourceLine& line = std::prev(next)->second;
  return line.number == 0 ? nullptr : &line;
}

const Symbol* Image::function_at(Address address) const {
  const Symbol* innermost = nullptr;
  for (const Symbol& symbol : symbols) {
    const bool covers = symbol.is_function && address - symbol.address < symbol.size;
    if (covers && (innermost == nullptr || symbol.address > innermost->address)) innermost = &symbol;
  }
  return innermost;
}

const Segment* Image::segment_at(Address address) const {
  for (const Segment& segment : segments) {
    if (address - segment.address < segment.size) return &segment;
  }
  return nullptr;
}

std::string Image::place(Address address) const {
  if (const SourceLine* line = line_at(address)) return line->place();
  if (const Symbol* function = function_at(address)) {
    return name_with_offset(function->name, address - function->address);
  }
  return fmt::format("{:#x}", address);
}

std::span<const uint8_t> Image::bytes_from(Address address) const {
  const Segment* segment = segment_at(address);
  if (segment == nullptr || address - segment->address >= segment->bytes.size()) return {};
  return std::span(segment->bytes).subspan(address - segment->address);
}

}  // namespace pipescope::program
