#pragma once

#include "program/edit/references.h"
#include "program/extents.h"

namespace pipescope::program {

// The instructions at the start of an extent, with their offsets in its section, up to the first that is
// none.
std::vector<Scanned> scan_extent(const Extent& extent);

// Writes stretches of an object as assembly. The object must outlive it.
class Disassembler {
 public:
  // The symbols in `defined` are left to the text around.
  Disassembler(const Object& object, Dialect dialect, std::set<std::string> defined = {});

  References& references() { return references_; }

  void add_code(const Extent& extent);
  void add_data(const Extent& extent);

  // The lines of each extent, in the order added. Throws InputError.
  std::vector<std::vector<std::string>> finish(const std::string& indentation);

 private:
  // A directive, or else an instruction.
  struct Row {
    Location location;
    std::string directive;
    isa::SymbolicInstruction instruction;
  };
  struct Part {
    Extent extent;
    std::vector<Row> rows;
    bool is_data = false;
  };

  Row padding(Location begin, uint64_t size) const;
  Row pointer(Location location, const Relocation& relocation);
  void add_bytes(Part& part) const;
  void define_labels(Location location, std::vector<std::string>& lines);

  const Object& object_;
  Dialect dialect_;
  References references_;
  std::set<std::string> defined_;
  std::set<Location> tables_;  // the data that code refers to
  std::vector<Part> parts_;
};

}  // namespace pipescope::program
