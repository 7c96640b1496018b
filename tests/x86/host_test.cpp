// Every form, against the host CPU.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <boost/crc.hpp>
#include <cmath>
#include <cstring>
#include <map>

#include "isa/register_use.h"
#include "states.h"
#include "support/output_file.h"
#include "support/text.h"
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
  return host_has(instruction.extension) && host_has(std::string(instruction.encoding_extension));
}

// Answers about the machine, and results that the manuals leave undefined.
bool has_no_single_answer(const Trial& trial) {
  const Instruction& instruction = trial.instruction;
  const std::string& name = instruction.mnemonic;
  if (name == "cpuid" || name == "xgetbv" || name.starts_with("rd")) return true;
  // Whether a misaligned access faults even with nothing selected is left to the maker.
  if (instruction.is_masked() && instruction.alignment > 1 &&
      (trial.before.registers.mask.at(instruction.operands.back().reg.number) & 1) == 0)
    return true;
  const bool is_word = !instruction.operands.empty() && instruction.operands[0].bytes == 2;
  if (name == "shld" || name == "shrd") return is_word && shift_count(instruction, trial.before) > 16;
  return name == "bswap" && is_word;
}

// Takes over the host's lanes where they differ only as two makers' CPUs may.
template <class Real>
void tolerate(const Trial& trial, const State& host, State& simulated, bool (*agree)(Real, Real)) {
  const int destination = trial.instruction.operands[0].reg.number;
  for (size_t at = 0; at < kVectorBytes; at += sizeof(Real)) {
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
template <class Real>
bool close_estimates(Real a, Real b) {
  const bool both_tiny = std::max(std::abs(a), std::abs(b)) < std::numeric_limits<Real>::min() * 1.004;
  const bool both_huge =
      std::min(std::abs(a), std::abs(b)) > std::numeric_limits<Real>::max() * 0.999 && (a < 0) == (b < 0);
  return both_tiny || both_huge || (std::isfinite(b) && std::abs(a - b) <= std::abs(b) * 0x1.9p-12);
}

bool is_estimate(const Instruction& instruction) {
  return contains(instruction, "rcp") || contains(instruction, "rsqrt");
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
  if (is_estimate(instruction) && instruction.reals == Reals::floats)
    tolerate(trial, host.state, simulated, close_estimates<float>);
  if (is_estimate(instruction) && instruction.reals == Reals::doubles)
    tolerate(trial, host.state, simulated, close_estimates<double>);
  // A host without AVX-512 has no bytes there to clear.
  for (size_t i = 0; !host_has("avx512bw") && i < 16; ++i)
    std::copy_n(&host.state.registers.vector.at(i)[32], 32, &simulated.registers.vector.at(i)[32]);
  if (contains(instruction, "dpps")) tolerate(trial, host.state, simulated, both_nan<float>);
  if (contains(instruction, "dppd")) tolerate(trial, host.state, simulated, both_nan<double>);
  return differences(trial.before, host.state, simulated);
}

TEST(Executor, ComputesWhatTheHostComputes) {
  try_all_forms(10, 10, compare_with_host);
}

TEST(Executor, ComputesWhatTheHostComputesIn32BitMode) {
  // Makers differ on the bits of VEX and EVEX that only 64-bit mode gives a meaning.
  const auto is_left_to_maker = [](const Instruction& instruction) {
    const RegisterUse use = use_of(instruction);
    return instruction.is_evex || (instruction.is_vex && ((use.read | use.written) & kAllGeneral) != 0);
  };
  try_all_forms(
      4, 8,
      [&](const Trial& trial) { return is_left_to_maker(trial.instruction) ? "" : compare_with_host(trial); },
      Mode::bits32);
}

// Not every host has AVX-512, so a digest of what one computed is kept for each mnemonic. To record them anew
// on such a host, set PIPESCOPE_RECORD.
TEST(Executor, ComputesWhatWasRecordedOnAHostWithAvx512) {
  const std::string file = "tests/x86/recorded-avx512.txt";
  const bool records = std::getenv("PIPESCOPE_RECORD") != nullptr;
  std::map<std::string, boost::crc_32_type> digests;
  try_all_forms(3, 4, [&](const Trial& trial) {
    const Instruction& instruction = trial.instruction;
    const bool is_new = instruction.is_evex || instruction.extension.starts_with("avx512");
    if (!is_new || trial.simulated.fault || is_estimate(instruction)) return "";
    const State state = records ? trial.sandbox.run_on_host(trial.before).state : trial.simulated.state;
    digests[instruction.mnemonic].process_bytes(&state.registers, sizeof state.registers);
    digests[instruction.mnemonic].process_bytes(state.data.data(), state.data.size());
    return "";
  });
  std::string text;
  for (const auto& [mnemonic, digest] : digests)
    text += fmt::format("{} {:08x}\n", mnemonic, digest.checksum());
  if (records) write_file_atomically(file, text);
  EXPECT_EQ(text, read_text(file));
}

}  // namespace
}  // namespace pipescope::x86
