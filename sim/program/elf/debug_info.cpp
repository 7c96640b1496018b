#include "program/elf/debug_info.h"

#include <cstring>

#include "isa/target.h"

namespace pipescope::program {
namespace {

// A relocatable object has no addresses yet, so its sections are given these: the number, then the offset.
int section_shift(const Object& object) {
  return object.target->address_bytes() == 4 ? 22 : 32;
}

}  // namespace

DebugInfo::DebugInfo(const Object& object) : object_(object), file_(*object.file), elf_(open_elf(file_)) {
  if (!elf_) return;
  if (!object.linked) relocate();
  dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
}

void DebugInfo::relocate() {
  for (size_t i = 0; i < object_.sections.size(); ++i) {
    if (!object_.sections[i].name.starts_with(".debug_")) continue;
    Elf_Scn* section = elf_getscn(elf_.get(), i);
    elf_compress(section, 0, 0);
    const Elf_Data* data = elf_getdata(section, nullptr);
    if (data == nullptr || data->d_buf == nullptr) continue;
    for (const Relocation& relocation : object_.sections[i].relocations) {
      const size_t size = relocation.rule.value == RelocationRule::Value::symbol &&
                                  relocation.rule.origin == RelocationRule::Origin::zero
                              ? relocation.rule.bytes
                              : 0;
      if (relocation.offset > data->d_size || size > data->d_size - relocation.offset) continue;
      const ObjectSymbol& symbol = object_.symbols[relocation.symbol];
      const uint64_t value = address_of({&object_, symbol.section, symbol.offset}) + relocation.addend;
      std::memcpy(static_cast<char*>(data->d_buf) + relocation.offset, &value, size);
    }
  }
}

Address DebugInfo::address_of(Location location) const {
  const uint64_t number = location.in().is_loaded ? location.section : 0;
  return (object_.linked ? location.in().address : number << section_shift(object_)) + location.offset;
}

std::optional<Location> DebugInfo::locate(Address address) const {
  for (uint32_t i = 0; i < object_.sections.size(); ++i) {
    const Section& section = object_.sections[i];
    const uint64_t offset = address - address_of({&object_, i});
    if (section.is_code && offset < section.size) return Location{&object_, i, offset};
  }
  return std::nullopt;
}

std::optional<Dwarf_Die> DebugInfo::find_function(const FunctionTest& is_wanted) const {
  struct Search {
    const FunctionTest& is_wanted;
    std::optional<Dwarf_Die> found;
  } search{is_wanted};
  const auto visit = [](Dwarf_Die* function, void* context) -> int {
    auto& state = *static_cast<Search*>(context);
    if (!state.is_wanted(*function)) return DWARF_CB_OK;
    state.found = *function;
    return DWARF_CB_ABORT;
  };
  Dwarf_Die root;
  for (Dwarf_CU* unit = nullptr;
       dwarf_ && !search.found &&
       dwarf_get_units(dwarf(), unit, &unit, nullptr, nullptr, &root, nullptr) == 0;) {
    dwarf_getfuncs(&root, visit, &search, 0);
  }
  return search.found;
}

}  // namespace pipescope::program
