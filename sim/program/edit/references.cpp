#include "program/edit/references.h"

#include <fmt/format.h>

#include <algorithm>

#include "isa/target.h"
#include "program/extents.h"
#include "program/toolchain.h"
#include "support/error.h"
#include "support/text.h"
#include "support/words.h"

namespace pipescope::program {
namespace {

using Value = RelocationRule::Value;

bool can_be_written(const ObjectSymbol& symbol, const Object& object) {
  const auto is_plain = [](char letter) {
    return is_word_character(letter) || letter == '$' || letter == '@';
  };
  const bool is_reserved =
      object.target->register_named(symbol.name) ||
      is_one_of(lower_case(symbol.name), "and or xor not mod shl shr offset ptr byte word size length type");
  return !symbol.name.empty() && !is_digit(symbol.name[0]) && std::ranges::all_of(symbol.name, is_plain) &&
         !contains(symbol.name, "pipescope") && symbol.name != object.sections[symbol.section].name &&
         (symbol.is_global || !is_reserved);
}

std::string with_offset(const std::string& name, int64_t offset) {
  return offset == 0 ? name : fmt::format("{}{:+}", name, offset);
}

}  // namespace

References::References(const Object& object, Dialect dialect) : object_(object), dialect_(dialect) {
  for (uint32_t i = 0; i < object.sections.size(); ++i) {
    for (const Relocation& relocation : object.sections[i].relocations) {
      if (relocation.type != 0) relocations_[{&object, i, relocation.offset}] = &relocation;
    }
  }
  std::set<std::string_view> names;
  for (const ObjectSymbol& symbol : object.symbols) {
    if (symbol.section == 0) continue;
    const Location location{&object, symbol.section, symbol.offset};
    if (can_be_written(symbol, object) && names.insert(symbol.name).second)
      symbols_.emplace(location, &symbol);
    if (!symbol.name.empty() && is_digit(symbol.name[0])) numeric_labels_[location] = symbol.name;
  }
}

const Relocation* References::relocation_at(Location location) const {
  const auto found = relocations_.find(location);
  return found == relocations_.end() ? nullptr : found->second;
}

Reference References::of(const Relocation& relocation, int64_t added) const {
  const ObjectSymbol& symbol = object_.symbols[relocation.symbol];
  Reference reference{.offset = relocation.addend + added, .value = relocation.rule.value};
  if (symbol.is_global || symbol.section == 0 || reference.value != Value::symbol) reference.symbol = &symbol;
  if (symbol.section != 0) reference.place = {&object_, symbol.section, symbol.offset + reference.offset};
  reference.counts_from_table = relocation.rule.origin == RelocationRule::Origin::pointer_table;
  if (relocation.rule.is_in_instruction) reference.value = Value::unsupported;
  return reference;
}

// In a linked file, a relative address may lie in any section.
std::optional<Location> References::place_of_address(uint32_t section, Address offset) const {
  if (!object_.linked) return Location{&object_, section, offset};
  const Address address = object_.sections[section].address + offset;
  for (uint32_t i = 0; i < object_.sections.size(); ++i) {
    const Section& each = object_.sections[i];
    if (each.is_loaded && address - each.address < each.size)
      return Location{&object_, i, address - each.address};
  }
  return std::nullopt;
}

std::vector<Reference> References::of(uint32_t section, const Scanned& instruction) const {
  std::vector<Reference> found;
  const auto last = relocations_.lower_bound({&object_, section, instruction.end()});
  for (auto each = relocations_.lower_bound({&object_, section, instruction.address}); each != last; ++each) {
    const Relocation& relocation = *each->second;
    const bool is_relative = relocation.rule.origin == RelocationRule::Origin::place;
    // The assembler itself adds the distance from the start of the instruction to the table's field.
    const Address origin =
        relocation.rule.value == Value::pointer_table ? instruction.address : instruction.end();
    found.push_back(of(relocation, is_relative ? static_cast<int64_t>(origin - relocation.offset) : 0));
    found.back().field = relocation.offset - instruction.address;
  }
  const auto relative = instruction.target ? instruction.target : instruction.operand;
  if (relative && std::ranges::count(found, instruction.field_offset, &Reference::field) == 0)
    found.push_back({instruction.field_offset, place_of_address(section, *relative)});
  for (Reference& reference : found) reference.is_branch = instruction.target.has_value();
  return found;
}

std::string References::label_for(Location location) {
  if (const auto symbol = symbols_.find(location); symbol != symbols_.end()) return symbol->second->name;
  const std::string name =
      fmt::format("{}{}_{:x}", is_gnu(dialect_) ? "" : "at_", location.section, location.offset);
  return new_labels_[location] = local_label(name, dialect_);
}

// An address such as `table-8` lies outside what it refers to.
std::string References::near_symbol(Location location) {
  const auto offset = static_cast<int64_t>(location.offset);
  auto near =
      symbols_.upper_bound({&object_, location.section, static_cast<uint64_t>(std::max<int64_t>(offset, 0))});
  if (near == symbols_.begin() || std::prev(near)->first.section != location.section)
    return with_offset(label_for({&object_, location.section}), offset);
  --near;
  return with_offset(near->second->name, offset - static_cast<int64_t>(near->first.offset));
}

std::string References::text_of(const Reference& reference, Location from) {
  static const std::map<Value, std::string> kSuffixes = {{Value::symbol, ""},
                                                         {Value::pointer, "@GOTPCREL"},
                                                         {Value::thread_offset, "@tpoff"},
                                                         {Value::thread_offset_pointer, "@gottpoff"}};
  if (reference.value == Value::pointer_table) return with_offset("_GLOBAL_OFFSET_TABLE_", reference.offset);
  if (reference.counts_from_table) {
    Reference plain = reference;
    plain.counts_from_table = false;
    plain.value = Value::symbol;
    std::string text = text_of(plain, from);
    return text.insert(std::min(text.find_first_of("+-"), text.size()),
                       reference.value == Value::pointer ? "@GOT" : "@GOTOFF");
  }
  const auto suffix = kSuffixes.find(reference.value);
  if (suffix == kSuffixes.end() || (reference.symbol == nullptr && !reference.place))
    throw InputError(place_of(from) + ": this reference cannot be written as assembly");
  if (reference.symbol != nullptr)
    return with_offset(reference.symbol->name + suffix->second, reference.offset);

  const Location place = *reference.place;
  if (!symbols_.contains(place) && numeric_labels_.contains(place))
    return numeric_labels_[place] + (place <= from ? "b" : "f");
  // Code may move, so only a label keeps its place there. Data after a symbol stays with it.
  const auto next = symbols_.upper_bound(place);
  const bool follows_data = next != symbols_.begin() && !std::prev(next)->second->is_function() &&
                            !object_.line_table.marks.empty();
  return reference.is_branch || (place.in().is_code && !follows_data) ? label_for(place) : near_symbol(place);
}

isa::SymbolicInstruction References::symbolic(Location location, const isa::Bytes& bytes) {
  const std::string_view code = location.in().bytes.substr(location.offset);
  const Scanned scanned = *object_.target->toolchain().scan(code, location.offset);
  const isa::Bytes own(code.begin(), code.begin() + scanned.length);
  isa::SymbolicInstruction instruction{bytes.empty() ? own : bytes};
  for (const Reference& reference : of(location.section, scanned)) {
    const bool is_displacement = object_.target->rewriter().is_displacement(own, reference.field);
    (is_displacement ? instruction.displacement : instruction.immediate) = text_of(reference, location);
  }
  return instruction;
}

}  // namespace pipescope::program
