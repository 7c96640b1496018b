#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "isa/target.h"

namespace pipescope::program {

using isa::Address;
using isa::Bytes;

// A stretch of guest memory. Segments share no page and lie below 2 GiB, so the host can map them as they
// are.
struct Segment {
  std::string name;  // ".text", "stack", "buffer 2", "table"
  Address address = 0;
  uint64_t size = 0;
  Bytes bytes;  // the start of the segment; zeros follow, up to `size`
  bool writable = false;
  bool executable = false;
};

struct Symbol {
  std::string name;
  Address address = 0;
  uint64_t size = 0;
  bool is_function = false;
  // Nothing defines it. Data gets a region of its own; a function lies outside guest memory.
  bool is_undefined = false;
};

// Where an instruction was written.
struct SourceLine {
  std::string file;
  int number = 0;     // 0 for code without source
  std::string text;   // the line as the user wrote it, trimmed
  std::string macro;  // the macro that the line belongs to, if any

  std::string place() const;  // "round.s:12"
};

// Guest memory as it stands before anything runs.
struct Image {
  const isa::Target* target = nullptr;
  std::vector<Segment> segments;
  std::vector<Symbol> symbols;
  std::map<Address, SourceLine> lines;  // each entry holds up to the next
  Address stack_top = 0;                // 16-byte aligned
  Address thread_block = 0;             // the base of `fs`

  // Each is null if there is none.
  const SourceLine* line_at(Address address) const;
  const Segment* segment_at(Address address) const;
  const Symbol* function_at(Address address) const;
  // Up to the end of what its segment holds; empty outside all segments.
  std::span<const uint8_t> bytes_from(Address address) const;
  // "round.s:12", or "__gmpn_add_n+0x1c" for code without source: the start of an error message.
  std::string place(Address address) const;
};

}  // namespace pipescope::program
