#pragma once

#include <string>
#include <vector>

#include "isa/target.h"
#include "program/edit/directives.h"
#include "program/text/translation.h"

namespace pipescope::program {

// A line of assembly, as far as it matters to moving it.
struct TextLine {
  enum class Kind : uint8_t {
    remark,     // a comment, an empty line or debug information: it may move with the next instruction
    statement,  // an instruction, a use of a macro, or the start of a repeated block
    fixed,      // a label, a directive, or part of a definition
  };

  std::string text;
  Kind kind = Kind::fixed;
  Dialect dialect = Dialect::gnu;
  std::vector<std::string> labels;  // that it defines, outside all macros
  size_t code_begin = 0;            // after its labels and indentation
  size_t code_end = 0;              // before its comment
  size_t further_lines = 0;         // of a statement

  std::string_view code() const { return std::string_view(text).substr(code_begin, code_end - code_begin); }
  // What would put another line's code in the same column.
  std::string indentation() const;
};

std::vector<TextLine> read_text_lines(const Assembly& assembly, const isa::Target& target);

}  // namespace pipescope::program
