#pragma once

#include <filesystem>
#include <optional>

#include "program/elf/object.h"
#include "program/load.h"
#include "program/text/source_text.h"

namespace pipescope::program {

// A stretch that comments mark for llvm-mca or OSACA. Labels named by region_label() bound it.
struct MarkedRegion {
  std::string name;
  std::string place;
};

std::string region_label(size_t index, bool is_end);

// A line mark is a relocation that does nothing. Its addend is the line's index or, where relocations have
// none, its symbol is this and the index.
inline constexpr std::string_view kLineMarkPrefix = "pipescope.line.";

// An assembler drops local labels, so they go through it behind this prefix.
inline constexpr std::string_view kKeptLabelPrefix = "_.";

// What a source becomes.
struct Translation {
  std::string name;
  const isa::Target* target = nullptr;  // of `code`
  std::string elf;
  std::string code;                  // in its place, for bare machine code
  std::vector<size_t> line_offsets;  // within that
  std::vector<SourceLine> lines;     // by the numbers in its line marks; empty if it has debug information
  std::string source;                // in that case, the text that the debug information calls `name`
  std::vector<MarkedRegion> regions;
  Diagnostics warnings;
  std::vector<std::filesystem::path> inputs;  // the other files that were read
  std::optional<Assembly> assembly;           // with LoadOptions::keeps_assembly, unless the source is a dump
};

// The object, with its line marks read and its local labels under their own names.
Object object_of(const Translation& translation);

}  // namespace pipescope::program
