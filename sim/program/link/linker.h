#pragma once

#include <map>
#include <set>

#include "program/link/guest_memory.h"
#include "program/link/scope.h"
#include "program/program.h"
#include "program/toolchain.h"

namespace pipescope::program {

// Links as much of the inputs as some starting points can reach.
class Linker {
 public:
  Linker(Inputs& inputs, const std::string& name, CLibrary c_library)
      : scope_(inputs, c_library), memory_(name) {}

  // Call these first. The first section kept comes first in memory.
  void keep(Location location);
  void keep(Definition definition);
  void keep_constructors();

  // The first section starts `code_offset` bytes after a 64-byte boundary.
  void link(uint64_t code_offset);

  Address address_of(Location location) const;
  // The address to call, or to load from.
  Address address_of(Definition definition);
  // What must run before any function of the C library.
  std::vector<Address> c_library_start_up();
  // Rather than one of the inputs, or a part of one.
  bool is_c_library_a_dependency() const;
  bool has_constructors() const;
  std::vector<Address> constructors();
  Diagnostics warnings();
  std::vector<std::string> hints();
  std::vector<Import> imports();
  std::vector<PlacedSection> placed_code() const;
  Image& image() { return memory_.image(); }

 private:
  struct Placement {
    std::vector<bool> is_kept;  // by section
    std::vector<Address> addresses;
    Address base = 0;  // of a linked file
    Address thread_data = 0;
  };

  const Toolchain& toolchain() const { return objects_.front()->target->toolchain(); }

  // linker.cpp
  bool is_foreign(const Object& object) const {
    return scope_.is_from_system(object) || scope_.is_stand_in(object);
  }
  void keep_what_is_referred_to(const Object& object, const std::vector<Relocation>& relocations);
  void keep_all_that_is_reached();
  void place_sections(uint64_t code_offset);
  void place_linked_file(const Object& object);
  void describe(const Object& object);

  // constructors.cpp
  void keep_c_library_start_up();
  void set_c_library_defaults();

  // relocation.cpp
  void relocate(Location section, const Relocation& relocation);
  void relocate_dynamic(const Object& object, const Relocation& relocation);
  void copy_relocated_data(const Object& object);
  Address target_of(Definition definition);
  Address pointers_for(RelocationRule::Value kind, Address target);
  Address value_of(const Object& object, const Relocation& relocation, Address target);
  Address resolving_stub(Address slot, Address resolver);
  Address call_of_init_piece(Address address, uint64_t size);

  Scope scope_;
  GuestMemory memory_;
  std::vector<const Object*> objects_;  // in the order first kept
  std::map<const Object*, Placement> placements_;
  std::vector<Location> sections_;  // of relocatable objects, in the order kept
  std::vector<Location> unvisited_;
  std::map<std::pair<RelocationRule::Value, Address>, Address> pointers_;  // by kind and target
  std::map<Address, Address> indirect_functions_;                          // by resolver
  std::vector<Definition> imports_;  // functions from outside the inputs that the inputs refer to
  std::vector<std::pair<Address, Definition>>
      import_stubs_;  // where a linked input's call of an indirect one goes first
  std::optional<Definition> character_table_set_up_;
};

}  // namespace pipescope::program
