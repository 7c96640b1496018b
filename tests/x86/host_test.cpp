// Every form, against the host CPU.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>

#include "states.h"
#include "trials.h"

namespace pipescope::x86 {
namespace {

bool contains(const Instruction& instruction, std::string_view part) {
  return instruction.mnemonic.find(part) != std::string::npos;
}

bool host_can_run(const Instruction& instruction) {
  // The VEX forms of these need their own extension as well as AVX.
  if (contains(instruction, "aes") && !host_has("aes")) return false;
  if (contains(instruction, "pclmul") && !host_has("pclmul")) return false;
  return host_has(instruction.extension);
}

// Answers about the machine, and results that the manuals leave undefined.
bool has_no_single_answer(const Trial& trial) {
  const Instruction& instruction = trial.instruction;
  const std::string& name = instruction.mnemonic;
  if (name == "cpuid" || name == "xgetbv" || name.starts_with("rd")) return true;
  const bool is_word = !instruction.operands.empty() && instruction.operands[0].bytes == 2;
  if (name == "shld" || name == "shrd") return is_word && shift_count(instruction, trial.before) > 16;
  return name == "bswap" && is_word;
}

// Takes over the host's lanes where they differ only as two makers' CPUs may.
template <class Real>
void tolerate(const Trial& trial, const State& host, State& simulated, bool (*agree)(Real, Real)) {
  const int destination = trial.instruction.operands[0].reg.number;
  for (size_t at = 0; at < 32; at += sizeof(Real)) {
    const uint8_t* theirs = &host.registers.vector[destination][at];
    uint8_t* ours = &simulated.registers.vector[destination][at];
    Real a, b;
    std::memcpy(&a, theirs, sizeof a);
    std::memcpy(&b, ours, sizeof b);
    if (agree(a, b)) std::memcpy(ours, theirs, sizeof a);
  }
}

template <class Real>
bool both_nan(Real a, Real b) {
  return std::isnan(a) && std::isnan(b);
}

// The manuals allow a relative error of 1.5 / 2^12, and leave open just where tiny results become 0.
bool close_estimates(float a, float b) {
  const bool both_tiny = std::abs(a) < 0x1.01p-126F && std::abs(b) < 0x1.01p-126F;
  return both_tiny || (std::isfinite(b) && std::abs(a - b) <= std::abs(b) * 0x1.9p-12F);
}

std::string compare_with_host(const Trial& trial) {
  const Instruction& instruction = trial.instruction;
  if (!host_can_run(instruction) || has_no_single_answer(trial)) return "";
  if (trial.simulated.fault && contains(instruction, "sha")) return "";  // only Intel's check the alignment
  const Outcome host = trial.sandbox.run_on_host(trial.before);
  if (host.fault && contains(instruction, "clflush")) return "";  // the executor ignores its address
  if (host.fault != trial.simulated.fault)
    return host.fault ? "only the host faults" : "the host does not fault";
  if (host.has_branched != trial.simulated.has_branched) return "branches the other way";

  State simulated = trial.simulated.state;
  simulated.registers.flags ^=
      (simulated.registers.flags ^ host.state.registers.flags) & trial.undefined_flags;
  if (contains(instruction, "rcp") || contains(instruction, "rsqrt"))
    tolerate(trial, host.state, simulated, close_estimates);
  if (contains(instruction, "dpps")) tolerate(trial, host.state, simulated, both_nan<float>);
  if (contains(instruction, "dppd")) tolerate(trial, host.state, simulated, both_nan<double>);
  return differences(trial.before, host.state, simulated);
}

TEST(Executor, ComputesWhatTheHostComputes) {
  try_all_forms(12, 16, compare_with_host);
}

TEST(Executor, ComputesWhatTheHostComputesIn32BitMode) {
  try_all_forms(4, 8, compare_with_host, Mode::bits32);
}

}  // namespace
}  // namespace pipescope::x86
