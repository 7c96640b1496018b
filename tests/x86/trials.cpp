#include "trials.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <cstring>

#include "encodings.h"
#include "states.h"

namespace pipescope::x86 {
namespace {

// The flags that the manuals leave undefined. For shifts that depends on the count.
Flags undefined_flags(const Variant& variant, const State& state) {
  const Instruction& instruction = variant.instruction;
  if (!variant.is_shift) return variant.undefined_flags;
  const unsigned count = shift_count(instruction, state);
  if (count == 0) return 0;
  const bool shifts_all_out = instruction.mnemonic[0] == 's' && count >= 8U * instruction.operands[0].bytes;
  return (variant.undefined_flags & ~kOverflow) | (count == 1 ? 0 : kOverflow) |
         (shifts_all_out ? kCarry : 0);
}

bool is_stray(const Outcome& outcome, Address data) {
  const auto is_outside = [&](Address address) {
    return address != 0 && address - data > kDataSize - kVectorBytes;
  };
  return outcome.fault == Fault::Kind::wild_access || outcome.fault == Fault::Kind::wild_jump ||
         is_outside(outcome.first.load_address) || is_outside(outcome.first.store_address);
}

std::string try_form(const Form& form, int encodings, int states, Sandbox& sandbox,
                     const std::function<std::string(const Trial&)>& check) {
  Random random(std::hash<std::string>{}(form.instruction.text));
  int completed = 0;
  for (int i = 0; i < encodings; ++i) {
    const Variant variant = random_variant(form, sandbox, random);
    sandbox.install(variant.bytes);
    for (int j = 0; j < states; ++j) {
      const State before = random_state(variant.instruction, sandbox, random);
      const Outcome simulated = sandbox.simulate(before);
      if (is_stray(simulated, sandbox.data_address())) continue;
      completed += !simulated.fault;
      const std::string complaint =
          check({sandbox, variant.instruction, undefined_flags(variant, before), before, simulated});
      if (!complaint.empty()) return fmt::format("{}: {}", variant.instruction.text, complaint);
    }
  }
  return completed > 0 ? "" : form.instruction.text + ": no trial ran to its end";
}

std::string hex(const void* bytes, size_t size) {
  std::string text;
  for (size_t i = size; i-- > 0;) {
    text += fmt::format("{:02x}{}", static_cast<const uint8_t*>(bytes)[i], i % 4 == 0 && i != 0 ? "_" : "");
  }
  return text;
}

}  // namespace

void try_all_forms(int encodings, int states, const std::function<std::string(const Trial&)>& check,
                   Mode mode) {
  Sandbox sandbox(mode);
  for (const Form& form : mode == Mode::bits64 ? sample_forms() : find_forms(mode)) {
    const std::string complaint = try_form(form, encodings, states, sandbox, check);
    if (!complaint.empty()) ADD_FAILURE() << complaint;
  }
}

std::string differences(const State& before, const State& expected, const State& actual) {
  if (expected == actual) return "";
  std::string text;
  const auto compare = [&](const std::string& name, const void* part, size_t size) {
    const size_t offset = static_cast<const char*>(part) - reinterpret_cast<const char*>(&before);
    const auto in = [&](const State& state) {
      return hex(reinterpret_cast<const char*>(&state) + offset, size);
    };
    if (in(expected) == in(actual)) return;
    text += fmt::format("\n  {} was {}\n    expected {}\n    actual   {}", name, in(before), in(expected),
                        in(actual));
  };
  const x86::Registers& registers = before.registers;
  for (uint8_t i = 0; i < kVectorRegisters; ++i) {
    if (i < 16) compare(name_of({RegisterFile::general, i, 8}), &registers.general[i], 8);
    compare(name_of({RegisterFile::vector, i, kVectorBytes}), registers.vector[i].data(), kVectorBytes);
    if (i < 8) compare(name_of({RegisterFile::mmx, i, 8}), &registers.mmx[i], 8);
    if (i < 8) compare(name_of({RegisterFile::mask, i, 8}), &registers.mask[i], 8);
  }
  compare("flags", &registers.flags, 8);
  for (size_t i = 0; i < kDataSize; i += 32) compare(fmt::format("data+{}", i), &before.data[i], 32);
  return fmt::format("with MXCSR {:#x}{}", before.mxcsr, text);
}

}  // namespace pipescope::x86
