#include "run/planning/dataflow.h"

#include "isa/target.h"

namespace pipescope::run::planning {
namespace {

bool is_general(const Operand& operand) {
  return operand.kind == Operand::Kind::reg && operand.reg.file == RegisterFile::general;
}

uint64_t largest(uint64_t bytes) {
  return ~uint64_t{0} >> (64 - 8 * std::min<uint64_t>(bytes, 8));
}

Value unknown(GeneralSet mixed = {}) {
  return {.is_unknown = true, .mixed = mixed};
}

// Data that has been cut down to at most `limit` is safe in an address, wherever it came from.
Value at_most(uint64_t limit, const Value& source) {
  constexpr uint64_t kLargestIndex = 0xffff;
  return limit <= kLargestIndex ? Value{.spread = limit} : unknown(source.inputs());
}

// Runs one iteration on Values in place of numbers.
class Follower {
 public:
  Follower(Dataflow& flow, Iteration& iteration, Address thread_block)
      : flow_(flow), iteration_(iteration), registers_(iteration.registers), thread_block_(thread_block) {}

  void step(const Instruction& instruction) {
    note_accesses(instruction);
    if (instruction.flags_written != 0) iteration_.last_comparison = comparison(instruction);
    // Where there are no flags, a branch tests a register.
    if (instruction.branch == Branch::conditional && is_general(instruction.operands[0]))
      iteration_.last_comparison = read(instruction.operands[0]);
    if (instruction.action == Action::divide) note_division(instruction.operands[0]);
    if (step_special(instruction)) return;

    const std::optional<Value> result = arithmetic(instruction);
    if (instruction.action == Action::decrement && result) {  // even a byte of it may count a loop down
      registers_[instruction.operands[0].reg.number] = *result;
      return;
    }
    const Value scrambled = unknown(inputs_of(instruction));
    for (const Operand& operand : instruction.operands) {
      if (operand.is_written) write(operand, result.value_or(scrambled));
    }
  }

 private:
  Value address_of(const Operand& operand) const {
    Value address{.constant = static_cast<uint64_t>(operand.value)};
    if (operand.base) address = address + registers_[operand.base.number];
    if (operand.index.file == RegisterFile::general) {
      address = address + registers_[operand.index.number] * operand.scale;
    }
    return address;
  }

  Value read(const Operand& operand) const {
    if (operand.kind == Operand::Kind::immediate) return {.constant = static_cast<uint64_t>(operand.value)};
    if (operand.kind == Operand::Kind::address) return address_of(operand);
    return is_general(operand) ? registers_[operand.reg.number] : unknown();
  }

  // The low byte or word of a pointer or an index only moves it about within its region.
  void write(const Operand& operand, const Value& value) {
    if (is_general(operand) && operand.bytes >= 4) registers_[operand.reg.number] = value;
  }

  GeneralSet inputs_of(const Instruction& instruction) const {
    GeneralSet inputs;
    for (const Operand& operand : instruction.operands) {
      if (operand.is_read && is_general(operand)) inputs |= read(operand).inputs();
    }
    return inputs;
  }

  void note_accesses(const Instruction& instruction) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind != Operand::Kind::memory) continue;
      Value address = address_of(operand);
      if (operand.is_fs_relative) address.constant += thread_block_;
      if (instruction.is_repeated)
        address = address + Value{.spread = 1} * (operand.bytes * registers_[kCounter].constant);
      iteration_.accesses.push_back({instruction.address, address, instruction.alignment});
    }
  }

  void note_division(const Operand& divisor) {
    const bool is_in_memory = divisor.kind == Operand::Kind::memory;
    iteration_.divisions.push_back(
        {.bytes = divisor.bytes,
         .dividend = registers_[kResult],
         .divisor = is_in_memory ? iteration_.accesses.back().address : read(divisor),
         .is_in_memory = is_in_memory,
         .is_high_byte = divisor.reg.is_high_byte});
  }

  Value comparison(const Instruction& instruction) const {
    const auto& operands = instruction.operands;
    if (instruction.action == Action::compare) return read(operands[0]) - read(operands[1]);
    const bool tests_itself = instruction.action == Action::test || instruction.action == Action::bit_or ||
                              instruction.action == Action::bit_and;
    if (tests_itself && is_general(operands[0]) && operands[0].reg == operands[1].reg)
      return read(operands[0]);
    return arithmetic(instruction).value_or(unknown());
  }

  // The instructions that write several registers, each in its own way.
  bool step_special(const Instruction& instruction) {
    const Action action = instruction.action;
    const auto& operands = instruction.operands;
    if (instruction.branch == Branch::call || instruction.branch == Branch::indirect_call)
      return true;  // the callee puts rsp back
    if (action == Action::push) {
      registers_[kStackPointer].constant -= instruction.target->address_bytes();
    } else if (action == Action::pop) {
      registers_[kStackPointer].constant += instruction.target->address_bytes();
      if (!operands[0].is_implicit) write(operands[0], unknown());
    } else if (action == Action::exchange) {
      const Value first = read(operands[0]);
      write(operands[0], read(operands[1]));
      write(operands[1], first);
    } else if (action == Action::count_down) {
      --registers_[kCounter].constant;
      iteration_.last_comparison = registers_[kCounter];
    } else if (is_string(instruction)) {
      step_string(instruction);
    } else {
      return false;
    }
    return true;
  }

  static bool is_string(const Instruction& instruction) {
    return !moves_stack_pointer(instruction) &&
           std::ranges::any_of(instruction.operands, &Operand::is_stepped);
  }

  void step_string(const Instruction& instruction) {
    for (const Operand& operand : instruction.operands) {
      if (operand.kind == Operand::Kind::memory) registers_[operand.base.number].is_unknown = true;
    }
    if (!instruction.is_repeated) return;
    flow_.repeat_counts |= registers_[kCounter].inputs();
    registers_[kCounter] = {};
  }

  // The result of what compilers use to work out addresses and to count.
  std::optional<Value> arithmetic(const Instruction& instruction) const {
    const Action action = instruction.action;
    const auto& operands = instruction.operands;
    if (operands.empty() || !is_general(operands[0])) return std::nullopt;
    // With a destination of its own, the sources come after it.
    const size_t first = operands.size() == 3 && !operands[0].is_read && action != Action::multiply ? 1 : 0;
    const Value a = read(operands[first]);
    if (action == Action::increment) return a + Value{.constant = 1};
    if (action == Action::decrement) return a - Value{.constant = 1};
    if (action == Action::negate) return Value{} - a;
    if (operands.size() < 2) return std::nullopt;

    const Value b = read(operands[first + 1]);
    const bool is_same = operands[first].reg == operands[first + 1].reg;
    if (action == Action::copy || action == Action::widen || action == Action::address) return b;
    if (action == Action::extend) return at_most(largest(operands[1].bytes), read(operands[1]));
    if (is_same && (action == Action::bit_xor || action == Action::subtract)) return Value{};
    if (is_same && (action == Action::bit_and || action == Action::bit_or)) return a;
    if (action == Action::add) return a + b;
    if (action == Action::subtract) return a - b;
    if (action == Action::multiply && operands.size() > 2 && operands[2].kind == Operand::Kind::immediate) {
      return b * operands[2].value;
    }
    if (!b.is_exact() || b.inputs().any()) return std::nullopt;
    if (action == Action::shift_left) return a * (uint64_t{1} << b.constant % 64);
    if (action == Action::shift_right) return at_most(largest(operands[0].bytes) >> b.constant % 64, a);
    if (action == Action::bit_and)
      return static_cast<int64_t>(b.constant) < 0 ? a + Value{.spread = 64} : at_most(b.constant, a);
    return std::nullopt;
  }

  Dataflow& flow_;
  Iteration& iteration_;
  Values& registers_;
  Address thread_block_;
};

}  // namespace

Dataflow follow(const Body& body, const Values& start, const program::Image& image) {
  Dataflow flow{.start = start};
  const Values* before = &start;
  for (Iteration& iteration : flow.iterations) {
    iteration.registers = *before;
    iteration.last_comparison = unknown();
    Follower follower(flow, iteration, image.thread_block);
    for (const Instruction& line : body.lines()) follower.step(line);
    before = &iteration.registers;
  }
  return flow;
}

}  // namespace pipescope::run::planning
