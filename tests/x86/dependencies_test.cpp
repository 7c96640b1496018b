// The pipeline's dependencies come from the lists of operands and flags, so the lists must tell the whole
// truth.
#include <gtest/gtest.h>

#include <cstring>

#include "support/text.h"
#include "trials.h"

namespace pipescope::x86 {
namespace {

// All of a register, or only the bytes that writing it sets.
std::span<uint8_t> bytes_of(State& state, Register reg, bool whole) {
  x86::Registers& registers = state.registers;
  if (reg.file == RegisterFile::vector)
    return {registers.vector[reg.number].data(), whole ? kVectorBytes : reg.bytes};
  auto* bytes = reinterpret_cast<uint8_t*>(
      reg.file == RegisterFile::general
          ? &registers.general[reg.number]
          : &(reg.file == RegisterFile::mmx ? registers.mmx : registers.mask)[reg.number]);
  return whole ? std::span(bytes, 8) : std::span(bytes + reg.is_high_byte, reg.bytes);
}

void copy_register(Register reg, bool whole, State from, State& to) {
  if (!reg) return;
  const std::span<uint8_t> source = bytes_of(from, reg, whole);
  std::memcpy(bytes_of(to, reg, whole).data(), source.data(), source.size());
}

void copy_memory(const Trial& trial, Address address, size_t size, const State& from, State& to) {
  if (address == 0) return;
  const size_t offset = address - trial.sandbox.data_address();
  std::memcpy(&to.data[offset], &from.data[offset], size);
}

void copy_flags(Flags flags, const State& from, State& to) {
  to.registers.flags ^= (to.registers.flags ^ from.registers.flags) & flags;
}

// Executed holds one address of each kind, and these reach several.
bool reaches_several_places(const Instruction& instruction) {
  const std::string& name = instruction.mnemonic;
  return instruction.is_repeated || instruction.elements != 0 ||
         (name.starts_with("cmps") && instruction.operands[0].is_implicit);
}

// The state with every bit flipped that the instruction is not listed as reading.
State with_unread_flipped(const Trial& trial) {
  State state = trial.before;
  auto* bytes = reinterpret_cast<uint8_t*>(&state.registers);
  for (size_t i = 0; i < offsetof(x86::Registers, flags); ++i) bytes[i] ^= 0xff;
  std::fill(state.registers.general.begin() + 16, state.registers.general.end(), 0);
  state.registers.flags ^= kStatusFlags & ~trial.instruction.flags_read;
  if (!reaches_several_places(trial.instruction)) {
    for (uint8_t& byte : state.data) byte ^= 0xff;
  }
  for (const Operand& operand : trial.instruction.operands) {
    for (const Register reg : {operand.is_read ? operand.reg : Register{}, operand.base, operand.index}) {
      copy_register(reg, true, trial.before, state);
    }
    if (operand.kind == Operand::Kind::memory && operand.is_read) {
      copy_memory(trial, trial.simulated.first.load_address, operand.bytes, trial.before, state);
    }
  }
  return state;
}

// Copies what the instruction is listed as writing.
void copy_written(const Trial& trial, bool whole_registers, const State& from, State& to) {
  copy_flags(trial.instruction.flags_written, from, to);
  for (const Operand& operand : trial.instruction.operands) {
    if (!operand.is_written) continue;
    copy_register(operand.reg, whole_registers, from, to);
    if (operand.kind != Operand::Kind::memory) continue;
    if (trial.instruction.is_repeated || trial.instruction.elements != 0) to.data = from.data;
    copy_memory(trial, trial.simulated.first.store_address, operand.bytes, from, to);
  }
}

std::string check_writes(const Trial& trial) {
  State expected = trial.before;
  const State& after = trial.simulated.state;
  copy_written(trial, true, after, expected);
  copy_flags(Flags(~kStatusFlags), after, expected);
  if (trial.instruction.clears_upper_halves) {
    for (auto& vector : std::span(expected.registers.vector).first(16))
      std::memset(&vector[16], 0, kVectorBytes - 16);
  }
  const std::string changes = differences(trial.before, expected, after);
  return changes.empty() ? "" : "writes what is not listed, " + changes;
}

std::string check_addresses(const Trial& trial) {
  bool loads = false, stores = false;
  for (const Operand& operand : trial.instruction.operands) {
    loads |= operand.kind == Operand::Kind::memory && operand.is_read;
    stores |= operand.kind == Operand::Kind::memory && operand.is_written;
  }
  const Executed& executed = trial.simulated.first;
  const bool may_do_nothing =
      reaches_several_places(trial.instruction) && !executed.load_address && !executed.store_address;
  const bool agrees = loads == (executed.load_address != 0) && stores == (executed.store_address != 0);
  return agrees || may_do_nothing ? "" : "its accesses are not those listed";
}

std::string check_reads(const Trial& trial) {
  const Instruction& instruction = trial.instruction;
  if (instruction.mnemonic.starts_with("rd")) return "";  // each execution gives a new number
  const Outcome again = trial.sandbox.simulate(with_unread_flipped(trial));
  const Outcome& first = trial.simulated;
  if (again.fault || again.has_branched != first.has_branched ||
      again.first.load_address != first.first.load_address ||
      again.first.store_address != first.first.store_address) {
    return "its address or its branch depends on what is not listed";
  }
  State actual = first.state;
  copy_written(trial, false, again.state, actual);
  copy_flags(trial.undefined_flags, first.state, actual);
  if (instruction.mnemonic.find("maskmov") != std::string::npos || instruction.is_masked() ||
      instruction.mnemonic.find("compress") != std::string::npos)
    actual.data = first.state.data;  // stores only some bytes
  const std::string changes = differences(trial.before, first.state, actual);
  return changes.empty() ? "" : "reads what is not listed, " + changes;
}

TEST(Operands, ListAllThatIsReadAndWritten) {
  try_all_forms(4, 6, [](const Trial& trial) {
    return trial.simulated.fault ? "" : check_writes(trial) + check_addresses(trial) + check_reads(trial);
  });
}

}  // namespace
}  // namespace pipescope::x86
