#include "native/snippet_tail.h"

#include <algorithm>

#include "targets/x86/registers.h"

namespace pipescope::native {
namespace {

constexpr uint16_t kCarry = 1;

bool is_register(const Operand& operand) {
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER;
}

bool fits_displacement(int64_t value) {
  return value == static_cast<int32_t>(value);
}

}  // namespace

// Memory serves when the snippet leaves too few registers. The busiest counter chooses first, and gets rcx if
// that is free. rsp stays out, since it cannot be an index.
SnippetTail::SnippetTail(const program::SnippetPlan& steps, Address cells)
    : steps_(steps), loop_counter_start_(mem(cells + 24)) {
  std::vector<uint8_t> free = steps.free_registers;
  std::erase(free, x86::rsp);
  std::ranges::partition(free, [](uint8_t number) { return number == x86::rcx; });
  const auto slot = [&](size_t i) { return i < free.size() ? reg(free[i]) : mem(cells + 8 * i); };
  rounds_left_ = slot(rounds() > 1 ? 0 : 2);
  passes_left_ = slot(rounds() > 1 ? 1 : 0);
  spare_ = slot(rounds() > 1 ? 2 : 1);
}

uint64_t SnippetTail::rounds() const {
  return steps_.is_loop ? 1 : steps_.pass_iterations / steps_.copies;
}

program::Bytes SnippetTail::assemble(Address exit, x86::Mode mode) const {
  Assembler code(steps_.end, mode);
  if (rounds() > 1) {
    repeat_while(rounds_left_, code);
    code.emit(ZYDIS_MNEMONIC_MOV, {rounds_left_, imm(rounds())});
  }
  // A loop is timed by the slope between two lengths of pass, which needs passes that do not overlap.
  if (steps_.is_loop) code.emit(ZYDIS_MNEMONIC_LFENCE);
  for (const program::RestoredRegister& restored : steps_.restored) restore(restored, code);
  repeat_while(passes_left_, code);
  code.emit(ZYDIS_MNEMONIC_JMP, {imm(exit)});
  return code.bytes();
}

// dec keeps the carry flag. If other flags matter too, only jrcxz can branch without them.
void SnippetTail::repeat_while(const Operand& counter, Assembler& code) const {
  if ((steps_.carried_flags & ~kCarry) == 0) {
    code.emit(ZYDIS_MNEMONIC_DEC, {counter});
    code.emit(ZYDIS_MNEMONIC_JNZ, {imm(steps_.begin)});
    return;
  }
  const Operand rcx = reg(x86::rcx);
  const bool borrows_rcx = counter.reg.value != rcx.reg.value;
  if (borrows_rcx) {
    code.emit(ZYDIS_MNEMONIC_MOV, {spare_, rcx});
    code.emit(ZYDIS_MNEMONIC_MOV, {rcx, counter});
  }
  code.emit(ZYDIS_MNEMONIC_LEA, {rcx, mem(rcx, -1)});
  if (borrows_rcx) code.emit(ZYDIS_MNEMONIC_MOV, {counter, rcx});
  const size_t done = code.branch_ahead(ZYDIS_MNEMONIC_JRCXZ);
  if (borrows_rcx) code.emit(ZYDIS_MNEMONIC_MOV, {rcx, spare_});
  code.emit(ZYDIS_MNEMONIC_JMP, {imm(steps_.begin)});
  code.land(done);
  if (borrows_rcx) code.emit(ZYDIS_MNEMONIC_MOV, {rcx, spare_});
}

// In straight code the new value must wait for the old, or the next pass would start before this one ends.
void SnippetTail::restore(const program::RestoredRegister& restored, Assembler& code) const {
  const Operand target = reg(restored.number);
  const auto first = static_cast<int64_t>(steps_.registers.general[restored.number]);
  const auto back = static_cast<int64_t>(-steps_.pass_iterations * restored.step.value_or(0));
  if (steps_.short_pass && steps_.short_pass->counter == restored.number) {
    code.emit(ZYDIS_MNEMONIC_MOV, {target, loop_counter_start_});
  } else if (steps_.is_loop) {
    code.emit(ZYDIS_MNEMONIC_MOV, {target, imm(first)});
  } else if (restored.step && fits_displacement(back)) {
    code.emit(ZYDIS_MNEMONIC_LEA, {target, mem(target, back)});
  } else if (is_register(spare_) && fits_displacement(first) && first < INT32_MAX) {
    Operand sum = mem(target, first + 1);  // x + ~x is -1
    sum.mem.index = spare_.reg.value;
    sum.mem.scale = 1;
    code.emit(ZYDIS_MNEMONIC_MOV, {spare_, target});
    code.emit(ZYDIS_MNEMONIC_NOT, {spare_});
    code.emit(ZYDIS_MNEMONIC_LEA, {target, sum});
  } else {
    code.emit(ZYDIS_MNEMONIC_LFENCE);
    code.emit(ZYDIS_MNEMONIC_MOV, {target, imm(first)});
  }
}

}  // namespace pipescope::native
