#pragma once

#include "analysis/tune/block.h"
#include "program/edit/listing.h"
#include "program/edit/references.h"

namespace pipescope::tune {

// Writes versions of blocks with the lines of their source. The listing and the program must outlive it.
class BlockText {
 public:
  BlockText(const program::Listing& listing, const program::Program& program);

  // Nothing unless an instruction of that length starts there, and has a line to itself.
  std::optional<size_t> line_of(Address address, size_t length) const;
  program::Location location_of(Address address) const;
  bool names_symbol(Address address) const;

  // Each instruction's line, after the comments that stood above it. Comments above the block stay out.
  std::vector<std::string> write(const Block& block, const Code& code);
  // The line of a conditional branch, with other bytes and another target.
  std::string branch_to(const std::string& label, const isa::Bytes& bytes, size_t line) const;

 private:
  const program::Listing& listing_;
  const program::Program& program_;
  program::References references_;
};

}  // namespace pipescope::tune
