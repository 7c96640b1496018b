#pragma once

#include <memory>

#include "program/edit/text_lines.h"
#include "program/extents.h"
#include "program/load.h"

namespace pipescope::program {

// Assembly text, with the bytes that each of its statements becomes.
class Listing {
 public:
  struct Statement {
    size_t line = 0;
    uint64_t size = 0;
  };

  // Assembles the text. Throws InputError.
  Listing(Assembly assembly, const LoadOptions& options);

  const Assembly& assembly() const { return assembly_; }
  const std::vector<TextLine>& lines() const { return lines_; }
  const Object& object() const { return *object_; }
  // Those that have any bytes, by where these start.
  const std::map<Location, Statement>& statements() const { return statements_; }

  // The same code, in which each instruction at one of these places has a line to itself: macros and repeated
  // blocks are expanded there. Nothing if that would change the object.
  std::optional<Listing> with_own_lines(const std::vector<Location>& places) const;
  int expanded_macros() const { return expanded_macros_; }

 private:
  void find_statements();

  Assembly assembly_;
  LoadOptions options_;
  std::vector<TextLine> lines_;
  std::shared_ptr<const Object> object_;
  std::map<Location, Statement> statements_;
  int expanded_macros_ = 0;
};

}  // namespace pipescope::program
