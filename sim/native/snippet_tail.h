#pragma once

#include "native/assembler.h"
#include "program/plan.h"

namespace pipescope::native {

// The code that follows a snippet's last copy: it counts rounds and passes, and restores pointers. In
// straight code it is timed with the kernel, so it takes few µops and neither breaks nor lengthens the
// kernel's chains.
class SnippetTail {
 public:
  // `cells` is memory for four words.
  SnippetTail(const program::SnippetPlan& steps, Address cells);

  // The caller sets the first two before the first pass; the last holds what a loop's counter starts with.
  const Operand& passes_left() const { return passes_left_; }
  const Operand& rounds_left() const { return rounds_left_; }
  const Operand& loop_counter_start() const { return loop_counter_start_; }
  uint64_t rounds() const;

  program::Bytes assemble(Address exit, x86::Mode mode) const;

 private:
  void repeat_while(const Operand& counter, Assembler& code) const;
  void restore(const program::RestoredRegister& restored, Assembler& code) const;

  const program::SnippetPlan& steps_;
  Operand passes_left_;
  Operand rounds_left_;
  Operand spare_;
  Operand loop_counter_start_;
};

}  // namespace pipescope::native
