// elf/ reads object files, archives, shared libraries and executables.
#pragma once

#include <compare>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "program/image.h"

namespace pipescope::program {

// How a relocation's field is worked out: a value, plus the addend, less an origin.
struct RelocationRule {
  enum class Value : uint8_t {
    unsupported,
    nothing,
    symbol,
    pointer,              // the place of a pointer to the symbol
    pointer_table,        // the start of those pointers
    pointer_with_addend,  // the place of a pointer to the symbol plus the addend
    entry,                // of a function, past the instructions that find its pointer table
    // For thread-local data.
    thread_offset,          // from the thread block
    thread_offset_pointer,  // the place of that offset
    descriptor_pointer,     // the place of a descriptor
    pair_pointer,           // the place of the arguments of __tls_get_addr
    module_pair_pointer,    // the same for the start of the module's data
    // Only in linked files.
    load_base,
    resolved,  // what the function at the load base returns
    called,    // a function that may be resolved at its first call
    copied,    // the executable takes the variable over from a library
    module,
    module_offset,
    descriptor,
  };
  enum class Origin : uint8_t { zero, place, pointer_table };

  Value value = Value::unsupported;
  Origin origin = Origin::zero;
  uint8_t bytes = 0;
  bool is_signed = true;
  bool is_in_instruction = false;  // its bits are spread as only the toolchain knows
};

struct Relocation {
  uint64_t offset = 0;
  uint32_t type = 0;
  uint32_t symbol = 0;
  int64_t addend = 0;
  RelocationRule rule;
};

struct Section {
  std::string name;
  std::string_view bytes;  // zeros follow, up to `size`
  uint64_t size = 0;
  uint64_t alignment = 1;
  Address address = 0;  // 0 in a relocatable object
  bool is_loaded = false;
  bool is_writable = false;
  bool is_code = false;
  bool is_thread_local = false;
  std::vector<Relocation> relocations;
};

struct ObjectSymbol {
  enum class Kind { label, function, indirect_function, data };

  std::string name;
  Kind kind = Kind::label;
  uint32_t section = 0;  // 0 if it is undefined or absolute
  uint64_t offset = 0;
  uint64_t size = 0;
  bool is_absolute = false;
  bool is_global = false;
  bool is_weak = false;
  uint8_t entry_offset = 0;  // for RelocationRule::Value::entry

  bool is_defined() const { return section != 0 || is_absolute; }
  bool is_function() const { return kind == Kind::function || kind == Kind::indirect_function; }
};

// What a linker has already settled in a shared library or an executable.
struct LinkedParts {
  struct Mapping {
    Address address = 0;
    uint64_t size = 0;
    std::string_view bytes;
    bool is_writable = false;
    bool is_code = false;
  };

  bool is_movable = false;
  std::vector<Mapping> mappings;
  Mapping thread_data;
  uint64_t thread_alignment = 1;
  std::vector<Relocation> relocations;  // their offsets are addresses
  std::vector<std::string> needed;
  std::string search_path;
  Address initializer = 0;
};

// The code at `offset` in a section, up to the next mark, comes from one of the object's lines.
struct LineMark {
  uint32_t section = 0;
  uint64_t offset = 0;
  uint32_t line = 0;
};

struct LineTable {
  std::vector<SourceLine> lines;
  std::vector<LineMark> marks;
};

struct Object {
  std::string name;  // "libgmp.a(add_n.o)" for an archive's member
  const isa::Target* target = nullptr;
  std::shared_ptr<std::string> file;  // all views point into it
  std::vector<Section> sections;
  std::vector<ObjectSymbol> symbols;
  std::optional<LinkedParts> linked;
  LineTable line_table;  // empty where debug information has the lines
  std::string source;    // the text that `name` stands for, if we compiled it
};

// A byte of an object.
struct Location {
  const Object* object = nullptr;
  uint32_t section = 0;
  uint64_t offset = 0;

  const Section& in() const { return object->sections[section]; }
  auto operator<=>(const Location&) const = default;
};

bool is_elf(std::string_view file);

// Throws InputError for a file that is damaged, or for no known instruction set.
Object read_object(std::string file, const std::string& name);

// Throws InputError if the file is a binary of a known kind that we cannot load.
void refuse_foreign_binary(std::string_view file, const std::string& name);

}  // namespace pipescope::program
