#include "run/outputs/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "run/isa.h"

namespace pipescope::run {
namespace {

program::Bytes bytes_of(Register reg, const program::Registers& registers) {
  if (reg.file == RegisterFile::vector)
    return {registers.vector[reg.number].begin(), registers.vector[reg.number].begin() + reg.bytes};
  const uint64_t word = reg.file == RegisterFile::general
                            ? registers.general[reg.number]
                            : (reg.file == RegisterFile::mmx ? registers.mmx : registers.mask)[reg.number];
  const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(word);
  return {bytes.begin(), bytes.begin() + reg.bytes};
}

}  // namespace

bool Runs::attempt(const std::function<void()>& first, const std::function<void()>& second) {
  ending = Ending::unusable;
  try {
    first();
    ending = Ending::second_faults;
    second();
    ending = Ending::finished;
  } catch (const Fault& failure) {
    using enum Fault::Kind;
    if (failure.kind == unsupported || failure.kind == system_call) ending = Ending::unusable;
    fault = failure.what();
  } catch (const InputError& endless) {
    fault = endless.what();
  }
  return ending == Ending::finished;
}

uint64_t access_bytes(const Instruction& instruction) {
  uint64_t bytes = 0;
  for (const Operand& operand : instruction.operands) {
    if (operand.kind == Operand::Kind::memory) bytes = std::max<uint64_t>(bytes, operand.bytes);
  }
  return bytes;
}

KernelInput register_input(const Target& target, Register reg, const program::Registers& registers) {
  return {target.name_of(reg), bytes_of(reg, registers), true};
}

void add_flag_inputs(std::vector<KernelInput>& inputs, Flags read, Flags values) {
  constexpr std::array<std::pair<Flags, const char*>, 6> kNames = {
      {{kCarry, "CF"}, {kParity, "PF"}, {kAdjust, "AF"}, {kZero, "ZF"}, {kSign, "SF"}, {kOverflow, "OF"}}};
  for (const auto& [flag, name] : kNames) {
    if ((read & flag) != 0) inputs.push_back({name, {static_cast<uint8_t>((values & flag) != 0)}, true});
  }
}

std::string number_text(program::Bytes bytes) {
  std::ranges::reverse(bytes);
  return fmt::format("0x{:02x}", fmt::join(bytes, ""));
}

Output register_output(const Target& target, Register reg, const program::Registers& first,
                       const program::Registers& second) {
  const bool is_scalar = reg.file == RegisterFile::vector && reg.bytes < 16;
  const std::string name =
      !is_scalar ? target.name_of(reg)
                 : fmt::format("the {} in {}", reg.bytes == 4 ? "float" : "double", target.name_of(reg));
  return {name, bytes_of(reg, first), bytes_of(reg, second), true, 0, is_scalar};
}

}  // namespace pipescope::run
