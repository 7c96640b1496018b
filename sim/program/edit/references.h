#pragma once

#include <map>
#include <set>

#include "program/edit/directives.h"
#include "program/elf/object.h"
#include "program/scan.h"

namespace pipescope::program {

// What an instruction or a pointer in an object refers to.
struct Reference {
  size_t field = 0;                      // the byte of the instruction at which its field starts
  std::optional<Location> place;         // if the object holds it
  const ObjectSymbol* symbol = nullptr;  // if the linker finds it by name
  int64_t offset = 0;                    // from that symbol
  RelocationRule::Value value = RelocationRule::Value::symbol;
  bool is_branch = false;
  bool counts_from_table = false;  // of pointers, as position-independent 32-bit code does
};

// Finds the references in an object, and names what they refer to. The object must outlive it.
class References {
 public:
  References(const Object& object, Dialect dialect);

  // The instruction's address is its offset in the section.
  std::vector<Reference> of(uint32_t section, const Scanned& instruction) const;
  Reference of(const Relocation& relocation, int64_t added) const;
  // Null if none has its field there.
  const Relocation* relocation_at(Location location) const;
  // Those whose names can be written.
  const std::multimap<Location, const ObjectSymbol*>& symbols() const { return symbols_; }

  // An expression for the assembler. Throws InputError.
  std::string text_of(const Reference& reference, Location from);
  // The instruction at `location`, or `bytes` in its place, with the names of what it refers to.
  isa::SymbolicInstruction symbolic(Location location, const isa::Bytes& bytes = {});

  // A symbol at exactly that place, or else a new label.
  std::string label_for(Location location);
  // The caller has to define these.
  const std::map<Location, std::string>& new_labels() const { return new_labels_; }

 private:
  std::optional<Location> place_of_address(uint32_t section, Address offset) const;
  std::string near_symbol(Location location);

  const Object& object_;
  Dialect dialect_;
  std::map<Location, const Relocation*> relocations_;
  std::multimap<Location, const ObjectSymbol*> symbols_;
  std::map<Location, std::string> numeric_labels_;
  std::map<Location, std::string> new_labels_;
};

}  // namespace pipescope::program
