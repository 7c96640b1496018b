#pragma once

#include <memory>
#include <span>

#include "isa/machine.h"
#include "isa/register_use.h"
#include "isa/secret_flow.h"

namespace pipescope::program {
struct Image;
struct SourceLine;
class Toolchain;
}  // namespace pipescope::program

namespace pipescope::isa {

class Rewriter;

enum class Convention { system_v, windows };

struct CallingConvention {
  std::vector<uint8_t> argument_registers;
  size_t vector_arguments = 0;  // none: a number goes in the vector register of its position
  uint64_t home_bytes = 0;      // of the stack, before the arguments there
  std::vector<uint8_t> preserved;
  std::vector<uint8_t> preserved_vectors;
  std::vector<uint8_t> hidden_arguments;  // what else a callee may read, such as a count of vector arguments
};

// An instruction set. It is asked once for each static instruction or batch, never in a hot loop.
class Target {
 public:
  virtual ~Target() = default;

  virtual std::string_view name() const = 0;
  // Whether a CPU of this instruction set runs code of that one.
  virtual bool runs(const Target& code) const { return &code == this; }
  virtual uint8_t address_bytes() const = 0;  // also the width of a general register
  virtual RegisterSet registers() const = 0;
  // With those that only an extension's encoding can name.
  virtual RegisterSet extended_registers() const { return registers(); }
  int general_registers() const { return count_of(registers() & kAllGeneral); }
  // A CPU that has every extension that the executor runs.
  virtual const CpuIdentity& universal_cpu() const = 0;
  virtual const CallingConvention& convention(Convention which) const = 0;
  virtual const program::Toolchain& toolchain() const = 0;
  virtual const Rewriter& rewriter() const = 0;

  // "eax", "ah", "xmm3".
  virtual std::string name_of(Register reg) const = 0;
  std::string general_name(uint8_t number) const {
    return name_of({RegisterFile::general, number, address_bytes()});
  }
  // The reverse, in any case. An unknown name gives no register.
  virtual Register register_named(std::string_view name) const = 0;
  virtual bool is_mnemonic(std::string_view word) const = 0;
  virtual std::vector<std::string> mnemonics() const = 0;

  // Decodes the instruction at the start of `bytes`. Throws InputError, without a place, if there is none or
  // the executor lacks it.
  virtual Instruction decode(std::span<const uint8_t> bytes, Address address,
                             const CpuIdentity& cpu) const = 0;
  virtual std::unique_ptr<Machine> machine(const program::Image& image, const CpuIdentity& cpu) const = 0;

  // Many instructions have several names, such as `ja` and `jnbe`. This is the one on `line`, or else the one
  // that compilers write. `line` may be null.
  virtual std::string mnemonic_as_written(const Instruction& instruction,
                                          const program::SourceLine* line) const = 0;
  // The instruction's text with that mnemonic, and with symbols in place of addresses.
  virtual std::string text_as_written(const Instruction& instruction, const program::Image& image,
                                      const program::SourceLine* line) const = 0;

  virtual Flow secret_flow(const Instruction& instruction) const = 0;
  // False if this CPU is known not to have the hazard.
  virtual bool may_affect(Hazard hazard, const CpuIdentity& cpu) const = 0;

  // Makes the branch or relative operand of these bytes, which will lie at `address`, name `destination`.
  virtual void aim(std::span<uint8_t> bytes, Address address, Address destination) const = 0;
  // Gives it the shortest displacement, as if a base register pointed near its data, and the shortest
  // immediate that holds its value.
  virtual void shorten(Instruction& instruction) const = 0;
  virtual uint8_t trap_byte() const = 0;  // fills the gaps in code
};

// Those that the program was started with. The first is the default.
inline std::vector<const Target*>& targets() {
  static std::vector<const Target*> all;
  return all;
}

// The default for an empty name; null for an unknown one.
inline const Target* target_named(std::string_view name) {
  const auto found = std::ranges::find_if(
      targets(), [&](const Target* target) { return name.empty() || target->name() == name; });
  return found == targets().end() ? nullptr : *found;
}

// "x86-64, x86-32 or alpha".
inline std::string target_names() {
  std::string names;
  for (const Target* target : targets())
    names.append(names.empty() ? "" : target == targets().back() ? " or " : ", ").append(target->name());
  return names;
}

}  // namespace pipescope::isa
