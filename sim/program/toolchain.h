#pragma once

#include "program/scan.h"
#include "program/text/translation.h"
#include "support/process.h"

namespace pipescope::program {

// What it takes to assemble and link code of one instruction set.
class Toolchain {
 public:
  using Markers = std::pair<std::string_view, std::string_view>;

  virtual ~Toolchain() = default;

  // Works out the language, and runs its assembler or compiler. Throws InputError.
  virtual Translation translate(const SourceText& source, const LoadOptions& options) const = 0;
  // The C or C++ compiler, and the flags that make it write code for this instruction set.
  virtual std::pair<Tool, std::vector<std::string>> compiler(bool is_cpp) const = 0;
  // As the user wrote it, if `translate` had to spell it otherwise for the assembler.
  virtual std::string readable_name(std::string_view symbol) const = 0;
  // The instruction at the start of `code`, if it is one.
  virtual std::optional<Scanned> scan(std::string_view code, Address address) const = 0;
  // The bytes that begin and end a region for IACA.
  virtual std::span<const Markers> region_markers() const = 0;

  virtual uint16_t elf_machine() const = 0;
  virtual RelocationRule relocation_rule(uint32_t type) const = 0;
  // Puts a value into the instructions at the start of `code`, for a rule with `is_in_instruction`. Returns
  // false if it does not fit.
  virtual bool patch(const Relocation& /*relocation*/, int64_t /*value*/, std::span<uint8_t> /*code*/) const {
    return false;
  }
  // Whether this machine's own libgcc and C library can be linked with it.
  virtual bool links_system_libraries() const { return false; }
  // Whether the relocation is on the operand of a call or a jump.
  virtual bool is_branch(const Section& section, const Relocation& relocation) const = 0;
  // An object file with our own memcpy, malloc and the like.
  virtual std::string_view stand_ins() const = 0;

  // Code for the linker's stubs. Each `pointer` is the place of an address.
  virtual std::string jump_through(Address pointer) const = 0;
  virtual std::string resolve_through(Address pointer, Address slot, Address resolver) const = 0;
  virtual std::string call_and_return(Address function) const = 0;
  virtual std::string return_instruction() const = 0;
};

}  // namespace pipescope::program
