#include "program/choice.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "program/elf/names.h"
#include "support/error.h"
#include "support/suggest.h"
#include "support/text.h"
#include "support/words.h"

namespace pipescope::program {
namespace {

using Matcher = std::function<bool(const std::string&)>;

// Definitions in code whose names match, each place once; global ones if there are any.
std::vector<Definition> matching(const std::vector<const Object*>& objects, const Matcher& matches) {
  std::vector<Definition> found;
  std::set<Location> places;
  for (const Object* object : objects) {
    for (const ObjectSymbol& symbol : object->symbols) {
      if (!object->sections[symbol.section].is_code || symbol.name.empty() || !matches(symbol.name)) continue;
      const Definition definition = {object, &symbol};
      const bool is_copy = symbol.is_weak && std::ranges::any_of(found, [&](const Definition& other) {
                             return other.symbol->name == symbol.name;
                           });
      if (!is_copy && places.insert(definition.location()).second) found.push_back(definition);
    }
  }
  const auto is_local = [](const Definition& definition) { return !definition.symbol->is_global; };
  if (!std::ranges::all_of(found, is_local)) std::erase_if(found, is_local);
  return found;
}

// "add_n.o" for "libgmp.a(add_n.o)".
std::string member_name(const Object& object) {
  const size_t open = object.name.rfind('(');
  return object.name.ends_with(')') && open != std::string::npos
             ? object.name.substr(open + 1, object.name.size() - open - 2)
             : "";
}

std::vector<Extent> all_functions(KernelFiles& files) {
  std::vector<Extent> functions;
  for (const Object* object : files.all_objects()) {
    for (Extent& function : functions_of(*object)) functions.push_back(std::move(function));
  }
  return functions;
}

std::vector<std::string> names_of(const std::vector<Extent>& extents) {
  std::vector<std::string> names;
  names.reserve(extents.size());
  for (const Extent& extent : extents) names.push_back(demangle(extent.name));
  return names;
}

[[noreturn]] void fail_to_find(KernelFiles& files, const std::string& name, const std::string& place) {
  for (const Object* object : files.all_objects()) {
    const auto symbol = std::ranges::find(object->symbols, name, &ObjectSymbol::name);
    if (symbol != object->symbols.end() && symbol->is_defined())
      throw InputError(fmt::format("{}: '{}' is data, not a function", place, name));
    if (symbol != object->symbols.end() && files.inputs.archives.empty()) {
      throw InputError(fmt::format("{}: '{}' is used here, but defined in some other file", place, name));
    }
  }
  const std::vector<std::string> names = names_of(all_functions(files));
  std::vector<std::string> longer;
  std::ranges::copy_if(names, std::back_inserter(longer),
                       [&](const std::string& each) { return contains(lower_case(each), lower_case(name)); });
  std::ranges::sort(longer, {},
                    [](const std::string& each) { return std::pair(each.size(), std::string_view(each)); });
  std::string advice =
      !longer.empty() ? "; there " + std::string(longer.size() == 1 ? "is " : "are ") + list_names(longer, 6)
                      : did_you_mean(name, names);
  if (advice.empty())
    advice = names.empty()
                 ? "; there are no named functions"
                 : "; there " + std::string(names.size() == 1 ? "is " : "are ") + list_names(names, 6);
  const bool is_compiled = std::ranges::any_of(
      files.inputs.objects, [&](const Object& object) { return contains(object.source, name + "("); });
  throw InputError(fmt::format("{}: no function is called '{}'{}{}", place, name,
                               is_compiled ? " (a static or inline one may have been optimized away)" : "",
                               advice));
}

}  // namespace

Definition find_function(KernelFiles& files, const std::string& name, const std::string& place) {
  const Matcher is_exact = [&](const std::string& symbol) { return symbol == name; };
  if (!files.inputs.archives.empty()) {
    for (const Object& object : files.inputs.objects) {
      if (const auto found = matching({&object}, is_exact); !found.empty()) return found[0];
    }
  }
  // An archive's index answers for a global symbol without reading every member.
  for (Archive& archive : files.inputs.archives) {
    const Object* member = archive.member_defining(name);
    if (member == nullptr) continue;
    if (const auto found = matching({member}, is_exact); !found.empty()) return found[0];
  }

  std::vector<const Object*> objects = files.all_objects();
  std::vector<Definition> found = matching(objects, is_exact);
  if (found.empty())
    found = matching(objects, [&](const std::string& symbol) { return is_short_for(name, symbol); });
  if (const size_t colon = name.find(".o:"); found.empty() && colon != std::string::npos) {
    std::erase_if(objects,
                  [&](const Object* object) { return member_name(*object) != name.substr(0, colon + 2); });
    const std::string local = name.substr(colon + 3);
    found = matching(
        objects, [&](const std::string& symbol) { return symbol == local || is_short_for(local, symbol); });
  }
  if (found.empty()) fail_to_find(files, name, place);
  if (found.size() == 1) return found[0];

  std::map<std::string, int> uses;
  for (const Definition& definition : found) ++uses[demangle(definition.symbol->name)];
  std::vector<std::string> candidates;
  for (const Definition& definition : found) {
    const std::string member = definition.symbol->is_global ? "" : member_name(*definition.object);
    // Only a hash tells the instances of a generic Rust function apart.
    const std::string readable = demangle(definition.symbol->name);
    candidates.push_back(fmt::format("'{}{}'", member.empty() ? "" : member + ":",
                                     uses[readable] > 1 ? definition.symbol->name : readable));
  }
  throw InputError(fmt::format("{}: '{}' could be {} functions; name one of {}", place, name, found.size(),
                               list_names(candidates)));
}

Extent only_function(KernelFiles& files, const std::string& setup) {
  const bool is_one_object =
      !files.is_archive && (files.inputs.objects.size() == 1 || files.has_linked_files);
  std::vector<Extent> functions =
      is_one_object ? functions_of(files.inputs.objects[0]) : all_functions(files);
  if (is_one_object && !files.inputs.objects[0].linked) {
    // Code before the first name is what the user means to run, and the named functions are its helpers.
    const Extent code = whole_code(files.inputs.objects[0]);
    const bool starts_unnamed = std::ranges::none_of(functions, [&](const Extent& function) {
      return function.symbol->is_global || function.symbol->is_function() || function.begin == code.begin;
    });
    if (starts_unnamed) return code;
  }
  if (!setup.empty())
    std::erase_if(functions, [&](const Extent& function) {
      return is_short_for(setup, function.name) || setup == function.name;
    });
  functions.erase(std::ranges::unique(functions, {}, &Extent::begin).begin(), functions.end());
  for (const auto is_helper : {+[](const Extent& f) { return !f.symbol->is_global; },
                               +[](const Extent& f) { return f.symbol->is_weak; }}) {
    if (!std::ranges::all_of(functions, is_helper)) std::erase_if(functions, is_helper);
  }
  if (functions.size() == 1) return functions[0];
  if (functions.empty()) throw InputError(files.name + ": it has no function symbols; was it stripped?");
  throw InputError(fmt::format("{}: it has {} functions, so choose one with --function: {}", files.name,
                               functions.size(), list_names(names_of(functions))));
}

Extent find_loop(KernelFiles& files, const std::string& label, const std::string& function) {
  const size_t plus = label.rfind("+0x");
  const std::string owner = !function.empty()                              ? function
                            : plus != std::string::npos && label[0] != '.' ? label.substr(0, plus)
                                                                           : "";
  std::optional<Extent> within;
  if (!owner.empty()) {
    const Location entry = find_function(files, owner, files.name).location();
    for (const Extent& each : functions_of(*entry.object)) {
      if (each.begin == entry) within = each;
    }
  }
  std::vector<Extent> loops;
  std::vector<Extent> found;
  for (const Object* object : within ? std::vector{within->begin.object} : files.all_objects()) {
    std::set<Location> heads;
    for (const Definition& each : matching({object}, [&](const std::string& symbol) {
           return symbol == label || symbol + ":" == label || (label[0] == '.' && symbol.ends_with(label));
         })) {
      heads.insert(each.location());
    }
    for (const Extent& loop : loops_of(*object)) {
      const uint64_t offset = within ? loop.begin.offset - within->begin.offset : 0;
      if (within && (loop.begin.section != within->begin.section || offset >= within->size)) continue;
      loops.push_back(loop);
      const bool is_at_offset = within && label == fmt::format("{}+{:#x}", owner, offset);
      if (loop.name == label || is_at_offset || heads.contains(loop.begin)) found.push_back(loop);
    }
  }
  if (found.size() == 1) return found[0];
  if (found.size() > 1) {
    throw InputError(fmt::format(
        "{}: {} loops are called '{}', at {} and {}; add --function, or give one a label of its own",
        files.name, found.size(), label, place_of(found[0].begin), place_of(found[1].begin)));
  }
  throw InputError(fmt::format(
      "{}: no loop starts at '{}'; {}", files.name, label,
      loops.empty() ? "nothing there branches backward" : "the loops are " + list_names(names_of(loops))));
}

Extent whole_code(const Object& object) {
  for (uint32_t i = 0; i < object.sections.size(); ++i) {
    const Section& section = object.sections[i];
    if (section.is_code && !section.bytes.empty()) return {"", {&object, i}, section.size};
  }
  const auto is_in_macro = [](const SourceLine& line) { return !line.macro.empty(); };
  const bool has_macros = std::ranges::any_of(object.line_table.lines, is_in_macro);
  const bool has_static = contains(object.source, "static ") || contains(object.source, "inline ");
  throw InputError(object.name + ": there are no instructions to run" +
                   (has_macros   ? "; add a line that uses one of the macros"
                    : has_static ? "; a static or inline function that nothing calls is not compiled"
                                 : ""));
}

}  // namespace pipescope::program
