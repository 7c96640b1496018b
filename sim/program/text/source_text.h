#pragma once

#include <filesystem>
#include <string>

#include "isa/rewriter.h"

namespace pipescope::program {

// Normalized text, what messages call it, and where its includes are looked for.
struct SourceText {
  std::string text;
  std::string name;
  std::filesystem::path folder;
  std::string extension;  // ".S"; empty if there is no file

  bool operator==(const SourceText&) const = default;
};

// A source as assembly that can be changed, and assembled again.
struct Assembly {
  SourceText source;
  isa::Dialect dialect = isa::Dialect::gnu;
  bool is_compiled = false;
};

}  // namespace pipescope::program
