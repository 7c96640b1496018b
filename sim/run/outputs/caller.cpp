#include "run/outputs/caller.h"

#include <fmt/core.h>

#include <algorithm>

#include "run/outputs/convention.h"

namespace pipescope::run {

Caller::Caller(const program::Plan& plan, std::vector<program::Buffer> buffers)
    : program_(plan.program),
      steps_(std::get<program::CallPlan>(plan.steps)),
      buffers_(std::move(buffers)),
      uses_(buffers_.size()) {}

void Caller::set_first_contents(size_t buffer, const program::Bytes& bytes) {
  for (program::Segment& segment : program_.image.segments) {
    const uint64_t offset = buffers_[buffer].address - segment.address;
    if (offset >= segment.size) continue;
    segment.bytes.resize(std::max<size_t>(segment.bytes.size(), offset + bytes.size()));
    std::ranges::copy(bytes, segment.bytes.data() + offset);
  }
}

void Caller::reset() {
  // The last stores before a fault were never seen, so they cannot be undone.
  if (runner_ && !has_faulted_) {
    runner_->undo();
  } else {
    runner_.emplace(program_, steps_, program_.image.target->universal_cpu());
  }
  has_faulted_ = false;
  uses_.assign(buffers_.size(), {});
  instructions_ = 0;
}

void Caller::write(size_t buffer, const program::Bytes& bytes) {
  runner_->write(buffers_[buffer].address, bytes);
}

program::Bytes Caller::read(size_t buffer, uint64_t size) {
  return runner_->machine().read(buffers_[buffer].address, size);
}

void Caller::call(uint64_t units, const TrialInputs& inputs, uint64_t most_instructions) {
  const auto& function = std::get<program::Function>(program_.kernel);
  marked_ = marked_registers(program_.image.target->convention(function.call.convention), inputs.number(),
                             inputs.has_garbage());
  marked_.flags = inputs.flags();
  runner_->set_callers_registers(marked_);

  has_faulted_ = true;
  run(function.setup, units, most_instructions);
  run(function.before_check, units, most_instructions);
  for (BufferUse& use : uses_) use.written = 0;
  flags_ = {};
  run({&function.call, 1}, units, most_instructions);
  returned_ = runner_->machine().registers();
  run(function.after_check, units, most_instructions);
  has_faulted_ = false;

  marked_.general[kStackPointer] = frame_of(function.call, units, program_.image).stack_pointer;
  destroyed_ = not_preserved(*program_.image.target, function.call.convention, marked_, returned_);
}

void Caller::run(std::span<const program::Call> calls, uint64_t units, uint64_t most_instructions) {
  runner_->run_untimed(calls, units, [&](std::span<const Executed> batch) {
    for (const Executed& executed : batch) note(executed);
    instructions_ += batch.size();
    if (instructions_ <= most_instructions) return;
    throw InputError(fmt::format("{}: the call is still running after {} instructions",
                                 program_.image.place(batch.back().instruction->address), most_instructions));
  });
}

void Caller::note(const Executed& executed) {
  flags_.note(*executed.instruction);
  if (executed.load_address == 0 && executed.store_address == 0) return;
  for_each_access(executed, [&](const Executed& access) { note_access(access); });
}

void Caller::note_access(const Executed& executed) {
  for (size_t index = 0; index < buffers_.size(); ++index) {
    const program::Buffer& buffer = buffers_[index];
    BufferUse& use = uses_[index];
    if (const uint64_t offset = executed.load_address - buffer.address; offset < buffer.size) {
      const uint64_t end = std::min(offset + access_bytes(*executed.instruction), buffer.size);
      if (end > use.overwritten) use.read = std::max(use.read, end);
    }
    if (const uint64_t offset = executed.store_address - buffer.address; offset < buffer.size) {
      const uint64_t end = std::min(offset + access_bytes(*executed.instruction), buffer.size);
      if (offset <= use.overwritten && !executed.instruction->is_masked())
        use.overwritten = std::max(use.overwritten, end);
      use.written = std::max(use.written, end);
    }
  }
}

}  // namespace pipescope::run
