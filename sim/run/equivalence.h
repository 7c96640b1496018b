// Whether two kernels compute the same, judged by running both on the same random inputs and edge values.
#pragma once

#include <string>
#include <vector>

#include "program/plan.h"

namespace pipescope::run {

// A register, a flag or a stretch of memory, as the kernels found it.
struct KernelInput {
  std::string name;
  program::Bytes bytes;
  bool is_number = false;

  // "0x00ff" for a number; otherwise the bytes in memory's order, as `hex:` takes them, in groups of eight.
  std::string text(size_t most_bytes = SIZE_MAX) const;
};

struct Agreement {
  enum class Outcome : uint8_t { same, different, not_compared };

  Outcome outcome = Outcome::not_compared;
  std::vector<std::string> compared;  // "buffer ciphertext", "rax"
  int trials = 0;                     // with random inputs
  int edge_trials = 0;
  std::string detail;  // the first difference, why there was no comparison, or what it left out

  std::vector<KernelInput> inputs;  // that showed the difference
  int skipped_trials = 0;           // A faulted, or the simulator could not run one of the two
  std::string skipped_because;      // in the first of those

  // Of the callee-saved registers, the stack pointer and the direction flag. Only functions have to keep
  // them.
  bool has_checked_convention = false;
  std::vector<std::string> first_destroys;
  std::vector<std::string> second_destroys;

  double tolerance = 0;  // that floating-point numbers were given
};

struct ComparisonOptions {
  // The registers that count, such as "eax" or "xmm0"; if there are none they are worked out.
  std::vector<std::string> results;
  bool tries_edge_values = true;
  double tolerance = 0;  // of floating-point numbers, relative to the greater
};

// The first kernel is the reference: inputs on which it faults are skipped. Throws InputError for a result
// that is no register.
Agreement compare_outputs(const program::Plan& first, const program::Plan& second,
                          const ComparisonOptions& options = {});

}  // namespace pipescope::run
