#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "isa/instruction.h"

namespace pipescope::isa {

// The syntax of assembly text. `gnu` is the assembler's own for the target: AT&T on x86.
enum class Dialect : uint8_t { gnu, gnu_intel, nasm, masm };

// Another instruction with the same result, on the conditions given.
struct Alternative {
  Bytes bytes;
  bool changes_flags = false;       // so none of the flags that either writes may be needed
  bool changes_upper_half = false;  // so only the low 32 bits of the result may be needed
};

// An instruction to print, with the expressions that stand for its addresses: "table+8", "f@GOTPCREL".
struct SymbolicInstruction {
  Bytes bytes;
  std::string displacement;
  std::string immediate;  // or the target of a branch
};

// Makes other instructions from existing ones, and writes them as text.
class Rewriter {
 public:
  using Code = std::span<const uint8_t>;

  virtual ~Rewriter() = default;

  // Whether its operands and flags are all that it depends on and all that it changes.
  virtual bool is_movable(Code code) const = 0;
  // The same instruction with other registers or displacements, if there is an encoding for that.
  virtual std::optional<Bytes> with_operands(Code code, std::span<const Operand> operands) const = 0;
  virtual std::vector<Alternative> alternatives(Code code) const = 0;
  // Adds a constant to a register, and leaves the flags alone.
  virtual std::optional<Bytes> pointer_step(Register pointer, int32_t bytes) const = 0;
  // The conditional branch that is taken when this one is not.
  virtual std::optional<Bytes> opposite_branch(Code code) const = 0;

  // Whether the field that starts at this byte is the displacement, and not an immediate or a target.
  virtual bool is_displacement(Code code, size_t offset) const = 0;
  // One line for each. Throws InputError.
  virtual std::vector<std::string> print(std::span<const SymbolicInstruction> instructions,
                                         Dialect dialect) const = 0;
  // The dialect for code that has no source.
  virtual Dialect usual_dialect() const = 0;
};

}  // namespace pipescope::isa
