// What an instruction's µops owe to the instructions before it, and to its data.
#pragma once

#include <array>

#include "isa/instruction.h"
#include "model/model.h"
#include "pipeline/operation.h"

namespace pipescope::lowering {

// How one execution of an instruction differs from the plain one.
struct Context {
  uint32_t merged_registers = 0;
  bool syncs_stack = false;
  bool stalls_on_flags = false;
  bool chases_pointer = false;
  bool merges_upper_half = false;
  bool keeps_move = false;  // it cannot be eliminated
  bool pays_for_string = false;
  bool lacks_lent_ports = false;
  uint8_t saved_cycles = 0;                    // by a division with a short quotient
  const pipeline::Operation* fused = nullptr;  // the branch or NOP that follows it in its slot
  bool operator==(const Context&) const = default;
};

// How an instruction changes the history, and is changed by it. Only what the model's mechanisms track is
// noted.
struct Effects {
  bool is_tracked = false;  // any of these may matter
  uint32_t wide_reads = 0;  // general registers, a bit each
  uint32_t narrow_writes = 0;
  uint32_t full_writes = 0;
  uint32_t zeroed = 0;
  uint32_t loaded = 0;       // straight from memory
  uint32_t chased_base = 0;  // of a load that is faster if that register was
  uint32_t shared = 0;       // by a move that may be eliminated
  isa::Flags flags_needed = 0;
  isa::Flags flags_kept = 0;
  isa::Flags flags_made = 0;
  bool may_stay_a_move = false;
  bool moves_stack = false;
  bool reads_stack_pointer = false;
  bool writes_stack_pointer = false;
  bool dirties_upper_halves = false;
  bool cleans_upper_halves = false;
  bool keeps_upper_half = false;
  bool is_fast_string = false;
  bool borrows_ports = false;   // it has a µop of 512 bits
  bool may_lack_ports = false;  // it has a narrower vector µop that a lent port could run
  uint8_t dividend_bits = 0;
  uint8_t quotient_bits = 0;  // found in a cycle
};

Effects effects_of(const isa::Instruction& instruction, const model::InstructionGroup& group,
                   const pipeline::Operation& plain, const model::Model& model);

// A repeated copy or fill, on a CPU that moves many elements a step.
bool is_fast_string(const isa::Instruction& instruction, const model::Model& model);

// What rename knows from the instructions so far.
class History {
 public:
  explicit History(const model::Model& model)
      : most_shared_(model.rename.shared_registers),
        eliminated_percent_(model.rename.eliminated_percent),
        loan_length_(model.schedulers.front().size) {}

  Context advance(const Effects& effects, const isa::Executed& executed);

 private:
  bool share(const Effects& effects);
  bool is_next_to_fail();

  bool has_stack_offset_ = false;
  uint32_t partly_written_ = 0;
  uint32_t known_zero_ = 0;                     // their upper bits, so nothing needs merging
  isa::Flags whole_flags_ = isa::kStatusFlags;  // those that the last writer supplies
  uint32_t loaded_ = 0;
  bool has_dirty_upper_halves_ = false;
  int most_shared_;
  int eliminated_percent_;
  int loan_length_;  // in vector instructions: about as long as a µop can stay in the scheduler
  int loan_left_ = 0;
  int failures_due_ = 0;  // in hundredths
  std::array<uint32_t, isa::kGeneralRegisters>
      sharers_{};  // for each shared value, the registers that hold it
};

// Makes a plain operation into its variant. Leaves its needs to be counted.
void apply(const Context& context, pipeline::Operation& operation, const model::Model& model);

}  // namespace pipescope::lowering
