#include "run/secrecy/tracker.h"

#include <cstring>
#include <set>

namespace pipescope::run::secrecy {
namespace {

constexpr Register kCount{RegisterFile::general, kCounter, 8};
constexpr Register kStack{RegisterFile::general, kStackPointer, 8};
constexpr Register kFrame{RegisterFile::general, kFramePointer, 8};

bool does_nothing(const Executed& executed) {
  return executed.instruction->is_repeated && executed.load_address == 0 && executed.store_address == 0;
}

}  // namespace

void Tracker::observe(const Executed& executed, const program::Registers& before) {
  const Instruction& instruction = *executed.instruction;
  if (instruction.id == flows_.size()) flows_.push_back(instruction.target->secret_flow(instruction));
  const Execution execution{instruction, flows_[instruction.id], executed, before};
  if (instruction.is_repeated && shadow_.of(kCount)) note(instruction, Leak::Kind::branch, name_of(kCount));
  if (does_nothing(executed)) return;

  // What is found at a secret address is secret too.
  const ByteMask from_address = check_addresses(execution) ? kAllBytes : 0;
  const ByteMask inputs = read_inputs(execution) | from_address;
  secret_reads_ += inputs != 0;
  check_time(execution, from_address != 0);
  if (instruction.branch != Branch::none) check_branch(execution);
  if (instruction.is_repeated && instruction.flags_written && inputs)
    note(instruction, Leak::Kind::branch, "flags");

  if (instruction.action == Action::exchange) return exchange(execution, from_address);
  if (instruction.action == Action::enter_frame || instruction.action == Action::leave_frame)
    return move_frame(execution);
  write_outputs(execution, inputs);
}

bool Tracker::check_addresses(const Execution& execution) {
  const auto& [instruction, flow, executed, before] = execution;
  if (instruction.action == Action::address) return false;
  bool leaks = false;
  const auto check = [&](Register reg) {
    if (!shadow_.of(reg)) return;
    note(execution.instruction, Leak::Kind::address, name_of(reg));
    leaks = true;
  };
  for (const Operand& operand : instruction.operands) {
    check(operand.base);
    if (operand.index != operand.base) check(operand.index);
  }
  if (flow.mask_operand >= 0) check(instruction.operands[flow.mask_operand].reg);
  if (flow.offset_operand >= 0) check(instruction.operands[flow.offset_operand].reg);
  return leaks;
}

void Tracker::check_branch(const Execution& execution) {
  const Instruction& instruction = execution.instruction;
  if (shadow_.flags & instruction.flags_read) note(instruction, Leak::Kind::branch, "flags");
  for (const Operand& operand : instruction.operands) {
    if (!operand.is_read || operand.is_stepped || !read(execution, operand)) continue;
    note(instruction, Leak::Kind::branch, operand.reg ? name_of(operand.reg) : "memory");
  }
}

void Tracker::check_time(const Execution& execution, bool has_secret_address) {
  const auto& [hazard, places] = execution.flow.variable_time;
  std::set<std::string> carriers;  // `mulsd xmm0,xmm0` counts once
  for (const size_t place : places) {
    const Operand& operand = execution.instruction.operands[place];
    const bool is_memory = operand.kind == Operand::Kind::memory;
    if (read(execution, operand) || (is_memory && has_secret_address))
      carriers.insert(is_memory ? "memory" : name_of(operand.reg));
  }
  for (const std::string& carrier : carriers) note(execution.instruction, Leak::Kind::time, carrier, hazard);
}

void Tracker::note(const Instruction& instruction, Leak::Kind kind, const std::string& carrier,
                   Hazard hazard) {
  const auto* snippet = std::get_if<program::SnippetPlan>(&plan_.steps);
  const Address address = snippet ? snippet->original(instruction.address) : instruction.address;
  Leak& leak = leaks_[{address, kind, carrier}];
  const program::Image& image = plan_.program.image;
  if (leak.count == 0)
    leak = {
        address, kind, carrier, 0, image.target->text_as_written(instruction, image, image.line_at(address)),
        hazard};
  ++leak.count;
}

std::vector<Leak> Tracker::take_leaks() {
  std::vector<Leak> leaks;
  leaks.reserve(leaks_.size());
  for (auto& [key, leak] : leaks_) leaks.push_back(std::move(leak));
  leaks_.clear();
  return leaks;
}

// For the instructions that load from more places than an Executed has room for.
Address Tracker::address_of(const Execution& execution, const Operand& memory) const {
  const uint64_t base = memory.base ? execution.before.general[memory.base.number] : 0;
  const uint64_t segment = memory.is_fs_relative ? plan_.program.image.thread_block : 0;
  return uint32_t(segment + base + memory.value);
}

ByteMask Tracker::read(const Execution& execution, const Operand& operand) const {
  if (operand.kind != Operand::Kind::memory) return shadow_.of(operand.reg);
  if (execution.instruction.elements != 0) {
    ByteMask secret = 0;
    for_each_access(execution.executed, [&](const Executed& element) {
      secret |= shadow_.of(element.load_address, operand.bytes);
    });
    return secret;
  }
  const bool is_plain_pointer = operand.is_implicit && !operand.index;  // a string comparison has two
  return shadow_.of(is_plain_pointer ? address_of(execution, operand) : execution.executed.load_address,
                    operand.bytes);
}

// The secret bytes of the result.
ByteMask Tracker::read_inputs(const Execution& execution) const {
  const auto& [instruction, flow, executed, before] = execution;
  if (flow.kind == Flow::Kind::constant) return 0;
  if (shadow_.flags & instruction.flags_read & ~instruction.flags_passed_on) return kAllBytes;
  if (flow.kind == Flow::Kind::flags_only) return 0;
  ByteMask secret = 0;
  for (const Operand& operand : instruction.operands) {
    if (operand.is_read && !operand.is_stepped) secret |= read(execution, operand);
    if (instruction.action == Action::address) secret |= shadow_.of(operand.base) | shadow_.of(operand.index);
  }
  if (flow.kind == Flow::Kind::bytewise) return secret & flow.passed_bytes;
  return secret ? kAllBytes : 0;
}

void Tracker::write(const Execution& execution, const Operand& operand, ByteMask secret) {
  if (operand.reg) return shadow_.set(operand.reg, secret, execution.instruction.is_vex);
  // What a mask leaves alone stays secret. The elements of a scatter are all really written.
  const bool may_keep = execution.flow.mask_operand >= 0 && execution.instruction.elements == 0;
  for_each_access(execution.executed, [&](const Executed& access) {
    shadow_.set(access.store_address, operand.bytes,
                secret | (may_keep ? shadow_.of(access.store_address, operand.bytes) : 0));
  });
}

void Tracker::write_outputs(const Execution& execution, ByteMask secret) {
  const Instruction& instruction = execution.instruction;
  for (const Operand& operand : instruction.operands) {
    if (operand.is_written && !operand.is_stepped) write(execution, operand, secret);
  }
  if (instruction.elements != 0) write(execution, instruction.operands[execution.flow.mask_operand], 0);
  shadow_.flags &= ~instruction.flags_written | instruction.flags_passed_on;
  if (secret) shadow_.flags |= instruction.flags_written & ~execution.flow.constant_flags;
  for (uint8_t number = 0; instruction.clears_upper_halves && number < 16; ++number) {
    const Register xmm{RegisterFile::vector, number, 16};
    shadow_.set(xmm, shadow_.of(xmm), true);
  }
}

void Tracker::exchange(const Execution& execution, ByteMask also) {
  const std::vector<Operand>& operands = execution.instruction.operands;
  const ByteMask first = read(execution, operands[0]);
  write(execution, operands[0], read(execution, operands[1]) | also);
  write(execution, operands[1], first | also);
}

void Tracker::move_frame(const Execution& execution) {
  const Executed& executed = execution.executed;
  if (execution.instruction.action == Action::enter_frame) {
    shadow_.set(executed.store_address, 8, shadow_.of(kFrame));
    shadow_.set(kFrame, shadow_.of(kStack));
  } else {
    shadow_.set(kStack, shadow_.of(kFrame));
    shadow_.set(kFrame, shadow_.of(executed.load_address, 8));
  }
}

}  // namespace pipescope::run::secrecy
