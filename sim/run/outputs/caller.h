// One of the two functions, called afresh in each trial.
#pragma once

#include <optional>

#include "run/outputs/runs.h"
#include "run/planning/call_runner.h"

namespace pipescope::run {

// How far into a buffer one trial went. Buffers are large, so only that much is filled and compared.
struct BufferUse {
  uint64_t read = 0;         // bytes from its start, not counting what the trial had stored itself
  uint64_t overwritten = 0;  // bytes from its start, without a gap
  uint64_t written = 0;      // by the call, not the set-up
};

class Caller {
 public:
  // `buffers` are those to watch.
  Caller(const program::Plan& plan, std::vector<program::Buffer> buffers);

  // Gives a buffer the contents that each trial starts from. It must come before the first reset.
  void set_first_contents(size_t buffer, const program::Bytes& bytes);
  // Undoes the last trial.
  void reset();
  void write(size_t buffer, const program::Bytes& bytes);
  program::Bytes read(size_t buffer, uint64_t size);

  // Runs the set-up and the call. Throws InputError on a fault, or after `most_instructions`.
  void call(uint64_t units, const TrialInputs& inputs, uint64_t most_instructions);

  // Of the last call.
  const BufferUse& use(size_t buffer) const { return uses_[buffer]; }
  const program::Registers& marked() const { return marked_; }
  const program::Registers& returned() const { return returned_; }
  const std::vector<std::string>& destroyed() const { return destroyed_; }
  Flags flags_read() const { return flags_.read(); }
  uint64_t instructions() const { return instructions_; }

 private:
  void run(std::span<const program::Call> calls, uint64_t units, uint64_t most_instructions);
  void note(const Executed& executed);
  void note_access(const Executed& executed);

  program::Program program_;
  program::CallPlan steps_;
  std::vector<program::Buffer> buffers_;
  std::optional<planning::CallRunner> runner_;
  bool has_faulted_ = false;

  std::vector<BufferUse> uses_;
  program::Registers marked_;
  program::Registers returned_;
  std::vector<std::string> destroyed_;
  IncomingFlags flags_;
  uint64_t instructions_ = 0;
};

}  // namespace pipescope::run
