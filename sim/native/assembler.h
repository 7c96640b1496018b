#pragma once

#include <Zydis/Zydis.h>

#include <initializer_list>

#include "program/image.h"
#include "targets/x86/registers.h"

namespace pipescope::native {

using program::Address;
using Operand = ZydisEncoderOperand;

Operand reg(int number);  // a 64-bit general register
Operand reg(ZydisRegisterClass file, int number);
Operand imm(uint64_t value);
Operand mem(Address address, uint16_t bytes = 8);
Operand mem(const Operand& base, int64_t displacement);

// Writes the harness's machine code.
class Assembler {
 public:
  explicit Assembler(Address origin, x86::Mode mode = x86::Mode::bits64) : origin_(origin), mode_(mode) {}

  Address here() const { return origin_ + bytes_.size(); }
  const program::Bytes& bytes() const { return bytes_; }

  void emit(ZydisMnemonic mnemonic, std::initializer_list<Operand> operands = {});
  void nop(size_t length);
  // Emits a far jump to the other kind of code segment. In 32-bit code, 64-bit registers and memory stand for
  // their low halves.
  void switch_to(x86::Mode mode);
  // Goes on in that mode without a jump, for code that is entered in it.
  void assume(x86::Mode mode) { mode_ = mode; }
  Address align();  // to a cache line; returns here()

  // A short forward branch, whose target is wherever land() is called with what this returned.
  size_t branch_ahead(ZydisMnemonic mnemonic);
  void land(size_t branch);

 private:
  Address origin_;
  x86::Mode mode_;
  program::Bytes bytes_;
};

}  // namespace pipescope::native
