#pragma once

#include <deque>
#include <set>
#include <unordered_map>

#include "program/elf/archive.h"

namespace pipescope::program {

// The files that the user named, compiled where need be.
struct Inputs {
  std::deque<Object> objects;
  std::deque<Archive> archives;
};

struct Definition {
  const Object* object = nullptr;  // null for a symbol that nothing defines
  const ObjectSymbol* symbol = nullptr;

  Location location() const { return {object, symbol->section, symbol->offset}; }
};

// A snippet has no set-up, in which the C library could start.
enum class CLibrary { linked, left_out };

// Finds the definition behind a name: in the inputs, then among our stand-ins for the C library, then in the
// shared libraries that the inputs need, and last in the system's libgcc, libm, libc and libstdc++.
class Scope {
 public:
  Scope(Inputs& inputs, CLibrary c_library);

  Definition resolve(const Object& object, const ObjectSymbol& symbol);
  // Call this before resolving a name that some branch goes to.
  void note_call(const std::string& name) { called_names_.insert(name); }
  bool is_called(const std::string& name) const { return called_names_.contains(name); }
  // The library's original of a variable that an executable holds a copy of.
  Definition find_in_dependencies(const std::string& name) const;
  void set_target(const isa::Target& target) { target_ = &target; }  // of the stand-ins
  Definition find_stand_in(const std::string& name);
  bool is_stand_in(const Object& object) const { return &object == stand_ins_.get(); }
  bool is_from_system(const Object& object) const { return from_system_.contains(&object); }
  const std::vector<std::string>& missing_libraries() const { return missing_libraries_; }

 private:
  using Table = std::unordered_map<std::string_view, Definition>;

  void add_input(const Object& object);
  void add_dependency(const std::string& name, const Object& user);
  Definition find(const std::string& name);
  Definition search(const std::string& name);
  bool may_come_from_system(const Object& user, const std::string& name) const;
  Definition search_system(const std::string& name);

  Inputs& inputs_;
  CLibrary c_library_;
  std::set<std::string> called_names_;
  Table input_symbols_;
  Table dependency_symbols_;
  std::unordered_map<std::string, Definition> found_;
  std::unordered_map<std::string, Definition> found_in_system_;
  const isa::Target* target_ = nullptr;
  std::unique_ptr<Object> stand_ins_;
  std::deque<Object> dependencies_;
  std::set<const Object*> needed_by_inputs_;
  std::set<const Object*> pulled_members_;
  std::set<std::string> dependency_names_;
  std::optional<Archive> libgcc_;
  std::set<const Object*> from_system_;
  std::vector<std::string> missing_libraries_;
};

}  // namespace pipescope::program
