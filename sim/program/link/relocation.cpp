// Applies relocations, and makes the pointers and stubs that some of them need.
#include <fmt/core.h>

#include "program/elf/names.h"
#include "program/extents.h"
#include "program/link/linker.h"
#include "support/error.h"

namespace pipescope::program {
namespace {

using Value = RelocationRule::Value;

bool fits(uint64_t value, const RelocationRule& rule) {
  if (rule.bytes == 8) return true;
  const uint64_t range = uint64_t{1} << 8 * rule.bytes;
  return (rule.is_signed ? value + range / 2 : value) < range;
}

[[noreturn]] void refuse(const Object& object, const Relocation& relocation) {
  throw InputError(fmt::format("{}: relocation type {} is not supported", object.name, relocation.type));
}

}  // namespace

Address Linker::address_of(Definition definition) {
  const ObjectSymbol& symbol = *definition.symbol;
  if (symbol.section == 0) return symbol.offset;
  const Address address = address_of(definition.location());
  if (symbol.kind != ObjectSymbol::Kind::indirect_function) return address;

  const auto [entry, is_new] = indirect_functions_.try_emplace(address);
  if (is_new) {
    const Address slot = memory_.add_pointers({0});
    memory_.write_number(slot, resolving_stub(slot, address));
    entry->second = memory_.add_stub(toolchain().jump_through(slot));
  }
  return entry->second;
}

// An indirect function is resolved by its first call, since only the executor can run its resolver.
Address Linker::resolving_stub(Address slot, Address resolver) {
  const Address resolve = address_of(scope_.find_stand_in("__pipescope_resolve"));
  return memory_.add_stub(toolchain().resolve_through(memory_.add_pointers({resolve}), slot, resolver));
}

// An object's .init is a piece of a function's body. One more call gives it the stack alignment that it
// expects.
Address Linker::call_of_init_piece(Address address, uint64_t size) {
  memory_.write(address + size, toolchain().return_instruction());
  return memory_.add_stub(toolchain().call_and_return(address));
}

Address Linker::target_of(Definition definition) {
  const ObjectSymbol& symbol = *definition.symbol;
  if (definition.object != nullptr) return address_of(definition);
  if (symbol.name == "_GLOBAL_OFFSET_TABLE_") return kPointersStart;
  if (symbol.is_weak) return 0;
  if (symbol.is_function() || scope_.is_called(symbol.name)) return memory_.undefined_function(symbol.name);
  return memory_.undefined_data(symbol.name);
}

Address Linker::pointers_for(Value kind, Address target) {
  Address& entry = pointers_[{kind, target}];
  if (entry != 0) return entry;
  if (kind == Value::descriptor_pointer) {
    const Address function = address_of(scope_.find_stand_in("__pipescope_tls_descriptor"));
    return entry = memory_.add_pointers({function, target});
  }
  return entry =
             kind == Value::pair_pointer ? memory_.add_pointers({target, 0}) : memory_.add_pointers({target});
}

// All relocatable objects make one module, whose thread-local offsets count from the thread block.
Address Linker::value_of(const Object& object, const Relocation& relocation, Address target) {
  switch (const Value kind = relocation.rule.value) {
    case Value::symbol:
    case Value::called:
    case Value::entry:
      return target;
    case Value::pointer:
    case Value::pair_pointer:
      return pointers_for(kind, target);
    case Value::pointer_with_addend:
      return pointers_for(Value::pointer, target + relocation.addend) - relocation.addend;
    case Value::pointer_table:
      return kPointersStart;
    case Value::thread_offset:
      return target - kThreadBlock;
    case Value::thread_offset_pointer:
    case Value::descriptor_pointer:
      return pointers_for(kind, target - kThreadBlock);
    case Value::module_pair_pointer:
      return pointers_for(Value::pair_pointer, kThreadBlock);
    default:
      refuse(object, relocation);
  }
}

void Linker::relocate(Location section, const Relocation& relocation) {
  const RelocationRule& field = relocation.rule;
  if (field.value == Value::nothing) return;
  const Object& object = *section.object;
  const Definition definition = scope_.resolve(object, object.symbols[relocation.symbol]);
  const Address place = address_of(section) + relocation.offset;
  const std::array<Address, 3> origins = {0, place, kPointersStart};
  const uint64_t value = value_of(object, relocation, target_of(definition)) + relocation.addend -
                         origins.at(static_cast<size_t>(field.origin)) +
                         (field.value == Value::entry ? definition.symbol->entry_offset : 0);
  if (relocation.offset > section.in().size || field.bytes > section.in().size - relocation.offset) {
    throw InputError(object.name + ": the ELF file is damaged (a relocation lies outside its section)");
  }
  const auto patches = [&] {
    return toolchain().patch(relocation, static_cast<int64_t>(value),
                             memory_.bytes_at(place, section.in().size - relocation.offset));
  };
  if (field.is_in_instruction ? !patches() : !fits(value, field)) {
    throw InputError(fmt::format(
        "{}: '{}' is {}, and its address does not fit the {}-bit field here",
        place_of({&object, section.section, relocation.offset}), demangle(definition.symbol->name),
        definition.object != nullptr ? "too far away" : "not defined", 8 * field.bytes));
  }
  if (!field.is_in_instruction) memory_.write_number(place, value, field.bytes);
}

void Linker::relocate_dynamic(const Object& object, const Relocation& relocation) {
  const Address base = placements_[&object].base;
  const Address place = base + relocation.offset;
  const uint64_t addend = relocation.addend;
  const Value kind = relocation.rule.value;
  if (kind == Value::nothing || kind == Value::copied) return;
  if (kind == Value::load_base) return memory_.write_number(place, base + addend);
  if (kind == Value::resolved) {
    return memory_.write_number(place, resolving_stub(place, base + addend));
  }

  const ObjectSymbol& symbol = object.symbols[relocation.symbol];
  const Definition definition = scope_.resolve(object, symbol);
  if (kind == Value::called) {
    scope_.note_call(symbol.name);
    if (definition.object != nullptr && definition.symbol->kind == ObjectSymbol::Kind::indirect_function) {
      const Address stub = resolving_stub(place, address_of(definition.location()));
      if (is_foreign(*definition.object) && !is_foreign(object)) import_stubs_.emplace_back(stub, definition);
      return memory_.write_number(place, stub);
    }
  }
  // Without a symbol, a thread-local relocation is about the object's own data.
  const Address target = relocation.symbol == 0 ? placements_[&object].thread_data : target_of(definition);
  const Address module = placements_[definition.object != nullptr ? definition.object : &object].thread_data;
  if (kind == Value::module) return memory_.write_number(place, module);
  if (kind == Value::module_offset) return memory_.write_number(place, target + addend - module);
  if (kind == Value::descriptor) {
    memory_.write_number(place, address_of(scope_.find_stand_in("__pipescope_tls_descriptor")));
    return memory_.write_number(place + 8, target + addend - kThreadBlock);
  }
  if (relocation.rule.bytes != 8 || relocation.rule.origin != RelocationRule::Origin::zero)
    refuse(object, relocation);
  memory_.write_number(place, value_of(object, relocation, target) + addend);
}

// Thread-local data, and the variables that an executable takes over from libraries, may hold pointers.
void Linker::copy_relocated_data(const Object& object) {
  const Placement& placement = placements_[&object];
  const LinkedParts::Mapping& initial = object.linked->thread_data;
  memory_.write(placement.thread_data, memory_.read(placement.base + initial.address, initial.bytes.size()));
  for (const Relocation& relocation : object.linked->relocations) {
    if (relocation.rule.value != Value::copied) continue;
    const Definition original = scope_.find_in_dependencies(object.symbols[relocation.symbol].name);
    if (original.object == nullptr) continue;
    const uint64_t size = std::min(original.symbol->size, object.symbols[relocation.symbol].size);
    memory_.write(placement.base + relocation.offset, memory_.read(address_of(original), size));
  }
}

}  // namespace pipescope::program
