// Two kernels, run on the same inputs.
#pragma once

#include <functional>
#include <memory>
#include <span>

#include "program/plan.h"
#include "run/equivalence.h"
#include "run/isa.h"
#include "run/outputs/trial_inputs.h"
#include "support/error.h"

namespace pipescope::run {

// A register or a stretch of memory, as each of the two left it.
struct Output {
  std::string name;
  program::Bytes first;
  program::Bytes second;
  bool is_number = false;
  int64_t origin = 0;     // the byte that the user counts from
  bool is_real = false;   // a float or a double
  size_t real_bytes = 0;  // of each element, in a buffer of floats or doubles
};

struct Runs {
  // `unusable` inputs say nothing about B: A faults on them, or the simulator cannot run one of the two.
  enum class Ending : uint8_t { finished, unusable, second_faults };

  Ending ending = Ending::finished;
  std::string fault;
  std::vector<Output> outputs;
  // Where a return value would be, if nothing says whether there is one.
  std::vector<Output> possible_results;
  std::vector<std::string> first_destroys;  // of what the calling convention preserves
  std::vector<std::string> second_destroys;
  std::string circumstances;  // "with n = 3, "
  std::string left_out;
  bool has_unknown_type = false;

  // Calls `first`, and then `second`. Returns false, with `ending` and `fault` set, if either throws.
  bool attempt(const std::function<void()>& first, const std::function<void()>& second);
};

struct PlanPair {
  const program::Plan& first;
  const program::Plan& second;

  const Target& target() const { return *first.program.image.target; }
};

// The plans must outlive it.
class KernelPair {
 public:
  virtual ~KernelPair() = default;

  virtual Runs run(const TrialInputs& inputs) = 0;
  // What the kernels read in the last run.
  virtual std::vector<KernelInput> inputs_read() = 0;
  // Whether any input differs from trial to trial.
  virtual bool has_inputs() const = 0;
  // What the runs so far have cost, reckoned in instructions executed.
  virtual uint64_t work() const = 0;
};

// Without `results`, the registers to compare are worked out.
std::unique_ptr<KernelPair> pair_functions(PlanPair plans, std::vector<Register> results);
std::unique_ptr<KernelPair> pair_snippets(PlanPair plans, std::vector<Register> results);

inline constexpr uint64_t kBytesForAnInstruction = 16;  // copying so many costs as much as executing one

// The status flags that code reads before it has set them.
class IncomingFlags {
 public:
  void note(const Instruction& instruction) {
    read_ |= instruction.flags_read & ~instruction.flags_passed_on & unset_;
    unset_ &= ~instruction.flags_written | instruction.flags_passed_on;
  }
  Flags read() const { return read_; }

 private:
  Flags read_ = 0;
  Flags unset_ = kStatusFlags;
};

// Of the widest operand in memory.
uint64_t access_bytes(const Instruction& instruction);

Output register_output(const Target& target, Register reg, const program::Registers& first,
                       const program::Registers& second);
KernelInput register_input(const Target& target, Register reg, const program::Registers& registers);
void add_flag_inputs(std::vector<KernelInput>& inputs, Flags read, Flags values);

// "0x00ff", from the lowest byte first.
std::string number_text(program::Bytes bytes);

}  // namespace pipescope::run
