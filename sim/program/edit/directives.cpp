#include "program/edit/directives.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "support/words.h"

namespace pipescope::program {

std::string local_label(const std::string& name, Dialect dialect) {
  if (is_gnu(dialect)) return ".L" + name;
  return dialect == Dialect::nasm ? "..@" + name : name;
}

std::string comment_line(const std::string& text, Dialect dialect) {
  const std::string line = replace_all(text, "\n", " ");
  // The preprocessor would expand macros after a `#`.
  return is_gnu(dialect) ? "/* " + replace_all(line, "*/", "* /") + " */" : "; " + line;
}

std::string align_directive(uint64_t bytes, Dialect dialect) {
  return is_gnu(dialect) ? fmt::format(".p2align {}", std::countr_zero(bytes))
                         : fmt::format("align {}", bytes);
}

std::string bytes_directive(std::string_view bytes, Dialect dialect) {
  const isa::Bytes values(bytes.begin(), bytes.end());
  return dialect == Dialect::masm
             ? fmt::format("db {}", fmt::join(values, ", "))
             : fmt::format("{} {:#04x}", is_gnu(dialect) ? ".byte" : "db", fmt::join(values, ", "));
}

}  // namespace pipescope::program
