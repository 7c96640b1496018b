#include "program/link/linker.h"

#include <fmt/core.h>

#include <algorithm>

#include "program/elf/debug_lines.h"
#include "program/extents.h"
#include "support/error.h"

namespace pipescope::program {
namespace {

using Value = RelocationRule::Value;

}  // namespace

void Linker::keep(Location location) {
  const Object& object = *location.object;
  const auto [entry, is_new] = placements_.try_emplace(&object);
  Placement& placement = entry->second;
  if (is_new) {
    objects_.push_back(&object);
    if (objects_.size() == 1) scope_.set_target(*(image().target = object.target));
    if (object.target != image().target) {
      throw InputError(fmt::format("{}: this is {} code, and cannot be linked with the {} code of {}",
                                   object.name, object.target->name(), image().target->name(),
                                   objects_.front()->name));
    }
    placement.is_kept.assign(object.sections.size(), object.linked.has_value());
    placement.addresses.resize(object.sections.size());
    // Libraries come last, so that what they refer to does not move the user's code.
    if (object.linked)
      unvisited_.insert(is_foreign(object) ? unvisited_.begin() : unvisited_.end(), location);
  }
  if (!placement.is_kept[location.section]) {
    placement.is_kept[location.section] = true;
    sections_.push_back({&object, location.section});
    unvisited_.push_back(sections_.back());
  }
}

void Linker::keep(Definition definition) {
  if (definition.object == nullptr || definition.symbol->section == 0) return;
  keep(definition.location());
  if (definition.symbol->kind == ObjectSymbol::Kind::indirect_function) {
    keep(scope_.find_stand_in("__pipescope_resolve"));
  }
}

void Linker::keep_what_is_referred_to(const Object& object, const std::vector<Relocation>& relocations) {
  for (const Relocation& relocation : relocations) {
    const Value value = relocation.rule.value;
    if (value == Value::nothing || value == Value::load_base) continue;
    const ObjectSymbol& symbol = object.symbols[relocation.symbol];
    const Definition definition = scope_.resolve(object, symbol);
    keep(definition);
    if (definition.object != nullptr && definition.symbol->is_function() && is_foreign(*definition.object) &&
        !is_foreign(object)) {
      imports_.push_back(definition);
    }
    if (value == Value::copied) keep(scope_.find_in_dependencies(symbol.name));
    if (value == Value::resolved) keep(scope_.find_stand_in("__pipescope_resolve"));
    if (value == Value::descriptor || value == Value::descriptor_pointer) {
      keep(scope_.find_stand_in("__pipescope_tls_descriptor"));
    }
  }
}

void Linker::keep_all_that_is_reached() {
  while (!unvisited_.empty()) {
    const Location next = unvisited_.back();
    unvisited_.pop_back();
    const Object& object = *next.object;
    for (const Relocation& relocation : next.in().relocations) {
      if (toolchain().is_branch(next.in(), relocation))
        scope_.note_call(object.symbols[relocation.symbol].name);
    }
    keep_what_is_referred_to(object, object.linked ? object.linked->relocations : next.in().relocations);
  }
}

void Linker::link(uint64_t code_offset) {
  keep_all_that_is_reached();
  // A weak reference may now find a member that was pulled in after it was seen.
  for (size_t kept = 0; kept != sections_.size();) {
    kept = sections_.size();
    unvisited_ = sections_;
    keep_all_that_is_reached();
  }
  keep_c_library_start_up();
  if (code_offset != 0 && objects_.front()->linked) {
    throw InputError(objects_.front()->name + ": code that is already linked cannot be moved by an offset");
  }
  memory_.add_stack_and_thread_block();
  // An executable's code takes its thread-local data to be the nearest to the thread block.
  for (const Object* object : objects_) {
    if (object->linked && !scope_.is_from_system(*object)) place_linked_file(*object);
  }
  place_sections(code_offset);
  for (const Object* object : objects_) {
    if (object->linked && scope_.is_from_system(*object)) place_linked_file(*object);
  }

  for (const Location& section : sections_) {
    for (const Relocation& relocation : section.in().relocations) relocate(section, relocation);
  }
  for (const Object* object : objects_) {
    if (!object->linked) continue;
    for (const Relocation& relocation : object->linked->relocations) relocate_dynamic(*object, relocation);
  }
  for (const Object* object : objects_) {
    if (object->linked) copy_relocated_data(*object);
    describe(*object);
  }
  set_c_library_defaults();
}

void Linker::place_sections(uint64_t code_offset) {
  const auto place = [&](Segment segment, uint64_t alignment, const auto& belongs) {
    segment.address = memory_.reserve(0, alignment);
    for (const Location& location : sections_) {
      const Section& section = location.in();
      if (section.is_thread_local || !belongs(section)) continue;
      const uint64_t shift = location == sections_.front() && section.is_code ? code_offset : 0;
      // One byte more, for the `ret` that ends a piece of .init.
      const uint64_t size = shift + section.size + (section.name == ".init" ? 1 : 0);
      placements_[location.object].addresses[location.section] =
          memory_.reserve(size, std::max(section.alignment, kLineBytes)) + shift;
      segment.writable |= section.is_writable;
    }
    segment.size = memory_.reserve(0, 1) - segment.address;
    memory_.map(std::move(segment));
  };
  const auto is_constant = [](const Section& section) { return !section.is_code && !section.is_writable; };
  const auto is_variable = [](const Section& section) { return !section.is_code && section.is_writable; };
  place({.name = ".text", .executable = true}, kPageBytes, [](const Section& s) { return s.is_code; });
  // Data grows up from the cache set that the stack grows down from.
  place({.name = ".rodata"}, kCacheWayBytes, is_constant);
  place({.name = ".data"}, kPageBytes, [&](const Section& s) { return is_variable(s) && !s.bytes.empty(); });
  place({.name = ".bss"}, kPageBytes, [&](const Section& s) { return is_variable(s) && s.bytes.empty(); });

  for (const Location& location : sections_) {
    const Section& section = location.in();
    Address& address = placements_[location.object].addresses[location.section];
    if (section.is_thread_local) address = memory_.add_thread_data(section.size, section.alignment);
    memory_.write(address, section.bytes);
  }
}

void Linker::place_linked_file(const Object& object) {
  const LinkedParts& linked = *object.linked;
  Placement& placement = placements_[&object];
  Address begin = ~Address{0};
  Address end = 0;
  for (const LinkedParts::Mapping& mapping : linked.mappings) {
    begin = std::min(begin, mapping.address / kCacheWayBytes * kCacheWayBytes);
    end = std::max(end, align_up(mapping.address + mapping.size, kPageBytes));
  }
  if (linked.is_movable) {
    placement.base = memory_.reserve(end - begin, kCacheWayBytes) - begin;
  } else if (begin < kLowestAddress || end > kObjectsStart) {
    throw InputError(
        fmt::format("{}: it must lie at {:#x} to {:#x}, where there is no room; build it with -pie",
                    object.name, begin, end));
  }
  for (const LinkedParts::Mapping& mapping : linked.mappings) {
    const Address address = placement.base + mapping.address;
    memory_.map({object.name, address, mapping.size, {}, mapping.is_writable, mapping.is_code});
    memory_.write(address, mapping.bytes);
  }
  placement.thread_data = memory_.add_thread_data(linked.thread_data.size, linked.thread_alignment);
  for (size_t i = 0; i < object.sections.size(); ++i) {
    const Section& section = object.sections[i];
    placement.addresses[i] =
        section.address +
        (section.is_thread_local ? placement.thread_data - linked.thread_data.address : placement.base);
  }
}

void Linker::describe(const Object& object) {
  Image& image = memory_.image();
  const Placement& placement = placements_[&object];
  for (const Extent& function : functions_of(object)) {
    if (!placement.is_kept[function.begin.section]) continue;
    image.symbols.push_back({function.name, address_of(function.begin), function.size, true});
  }
  if (is_foreign(object)) return;
  for (const ObjectSymbol& symbol : object.symbols) {
    const Location location = {&object, symbol.section, symbol.offset};
    if (symbol.is_function() || symbol.name.empty() || !location.in().is_loaded) continue;
    if (placement.is_kept[symbol.section])
      image.symbols.push_back({symbol.name, address_of(location), symbol.size});
  }

  const LineTable table = line_table_of(object);
  for (const LineMark& mark : table.marks) {
    if (!placement.is_kept[mark.section]) continue;
    const Location location = {&object, mark.section, mark.offset};
    image.lines.try_emplace(address_of(Location{&object, mark.section, location.in().size}));
    image.lines.insert_or_assign(address_of(location), table.lines[mark.line]);
  }
}

Address Linker::address_of(Location location) const {
  return placements_.at(location.object).addresses[location.section] + location.offset;
}

std::vector<PlacedSection> Linker::placed_code() const {
  std::vector<PlacedSection> placed;
  for (const Object* object : objects_) {
    for (uint32_t i = 0; i < object->sections.size() && !is_foreign(*object); ++i) {
      if (object->sections[i].is_code && placements_.at(object).is_kept[i])
        placed.push_back({object->name, i, address_of(Location{object, i}), object->sections[i].size});
    }
  }
  return placed;
}

}  // namespace pipescope::program
