#include "program/link/scope.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "program/elf/names.h"
#include "program/link/system_libraries.h"
#include "program/toolchain.h"
#include "support/error.h"
#include "support/text.h"

namespace pipescope::program {
namespace {

Definition global_in(const Object* object, const std::string& name) {
  if (object == nullptr) return {};
  for (const ObjectSymbol& symbol : object->symbols) {
    if (symbol.is_global && symbol.is_defined() && symbol.name == name) return {object, &symbol};
  }
  return {};
}

}  // namespace

Scope::Scope(Inputs& inputs, CLibrary c_library) : inputs_(inputs), c_library_(c_library) {
  for (const Object& object : inputs.objects) add_input(object);
  for (const Object& object : inputs.objects) {
    if (!object.linked) continue;
    for (const std::string& name : object.linked->needed) add_dependency(name, object);
  }
  needed_by_inputs_ = from_system_;
}

void Scope::add_input(const Object& object) {
  for (const ObjectSymbol& symbol : object.symbols) {
    if (!symbol.is_global || !symbol.is_defined()) continue;
    const auto [entry, is_new] = input_symbols_.try_emplace(symbol.name, Definition{&object, &symbol});
    Definition& old = entry->second;
    if (is_new || symbol.is_weak || object.linked) continue;
    if (!old.symbol->is_weak && !old.object->linked) {
      throw InputError(fmt::format("{}: '{}' is defined both here and in {}", object.name,
                                   demangle(symbol.name), old.object->name));
    }
    old = {&object, &symbol};
  }
}

void Scope::add_dependency(const std::string& name, const Object& user) {
  if (!dependency_names_.insert(name).second) return;
  const auto path = find_library(name, user);
  if (!path) {
    missing_libraries_.push_back(name);
    return;
  }
  const Object& library = dependencies_.emplace_back(read_object(read_file(*path), path->string()));
  if (!library.linked) throw InputError(library.name + ": not a shared library");
  from_system_.insert(&library);
  for (const ObjectSymbol& symbol : library.symbols) {
    if (symbol.is_global && symbol.is_defined()) {
      dependency_symbols_.try_emplace(symbol.name, Definition{&library, &symbol});
    }
  }
  for (const std::string& needed : library.linked->needed) add_dependency(needed, library);
}

Definition Scope::resolve(const Object& object, const ObjectSymbol& symbol) {
  if (!symbol.is_global) return {&object, &symbol};
  if (symbol.is_defined() && !symbol.is_weak && !object.linked) return {&object, &symbol};
  // A weak reference pulls nothing in.
  if (!symbol.is_defined() && symbol.is_weak && !object.linked && !input_symbols_.contains(symbol.name)) {
    for (Archive& archive : inputs_.archives) {
      const Object* member = archive.member_defining(symbol.name);
      if (pulled_members_.contains(member)) return global_in(member, symbol.name);
    }
    return {nullptr, &symbol};
  }
  const Definition definition = find(symbol.name);
  if (definition.object != nullptr) return definition;
  if (may_come_from_system(object, symbol.name)) {
    const auto [entry, is_new] = found_in_system_.try_emplace(symbol.name);
    if (is_new) entry->second = search_system(symbol.name);
    if (entry->second.object != nullptr) return entry->second;
  }
  return {symbol.is_defined() ? &object : nullptr, &symbol};
}

Definition Scope::find(const std::string& name) {
  const auto [entry, is_new] = found_.try_emplace(name);
  if (is_new) entry->second = search(name);
  return entry->second;
}

Definition Scope::search(const std::string& name) {
  if (name == "_GLOBAL_OFFSET_TABLE_") return {};
  if (const auto entry = input_symbols_.find(name); entry != input_symbols_.end()) return entry->second;
  for (Archive& archive : inputs_.archives) {
    if (const Object* member = archive.member_defining(name))
      return global_in(*pulled_members_.insert(member).first, name);
  }
  if (const Definition stand_in = find_stand_in(name); stand_in.object != nullptr) return stand_in;
  const Definition shared = find_in_dependencies(name);
  return needed_by_inputs_.contains(shared.object) ? shared : Definition{};
}

bool Scope::may_come_from_system(const Object& user, const std::string& name) const {
  if (!target_->toolchain().links_system_libraries()) return false;
  // A linked file says which libraries it needs, and those of the inputs have been searched.
  if (user.linked) return is_from_system(user) && find_in_dependencies(name).object != nullptr;
  if (is_left_out(name) || name == "_GLOBAL_OFFSET_TABLE_") return false;
  if (c_library_ == CLibrary::left_out && !is_math_function(name) && !is_compiler_helper(name)) return false;
  // In assembly text, a table called `index` or `signal` is the user's own.
  const bool is_assembly_text = !user.line_table.marks.empty();
  return !is_assembly_text || is_called(name) || name.starts_with("__") || is_cpp_runtime(name);
}

Definition Scope::find_in_dependencies(const std::string& name) const {
  const auto entry = dependency_symbols_.find(name);
  return entry == dependency_symbols_.end() ? Definition{} : entry->second;
}

Definition Scope::find_stand_in(const std::string& name) {
  if (!stand_ins_)
    stand_ins_ = std::make_unique<Object>(
        read_object(std::string(target_->toolchain().stand_ins()), "pipescope's stand-ins"));
  return global_in(stand_ins_.get(), name);
}

Definition Scope::search_system(const std::string& name) {
  if (is_compiler_helper(name)) {
    if (!libgcc_) libgcc_ = read_libgcc();
    if (const Object* member = libgcc_ ? libgcc_->member_defining(name) : nullptr) {
      from_system_.insert(member);
      return global_in(member, name);
    }
  }
  for (const char* library : {is_cpp_runtime(name) ? "libstdc++.so.6" : "libc.so.6", "libm.so.6"}) {
    if (find_in_dependencies(name).object == nullptr && find_library(library, Object()))
      add_dependency(library, Object());
  }
  return find_in_dependencies(name);
}

}  // namespace pipescope::program
