// edit/ gives any kernel the form of assembly text in which each instruction can be found and changed.
#pragma once

#include <string>

#include "isa/rewriter.h"

namespace pipescope::program {

using isa::Dialect;

inline bool is_gnu(Dialect dialect) {
  return dialect == Dialect::gnu || dialect == Dialect::gnu_intel;
}

// A name that stays out of the symbol table, and ends no label's scope.
std::string local_label(const std::string& name, Dialect dialect);
std::string comment_line(const std::string& text, Dialect dialect);
std::string align_directive(uint64_t bytes, Dialect dialect);
std::string bytes_directive(std::string_view bytes, Dialect dialect);

}  // namespace pipescope::program
