#pragma once

#include <functional>

#include "analysis/tune/block.h"
#include "support/random.h"

namespace pipescope::tune {

// What a schedule needs to know of a CPU.
struct Timing {
  std::vector<int> latencies;  // by Form::origin
  int width = 1;

  int latency(const Form& form) const { return form.origin == Form::kAdded ? 1 : latencies[form.origin]; }
};

// Moves the instruction at `from` to `to`, and with it all in between that it cannot pass.
void shift(Code& code, const Block& block, size_t from, size_t to);
// The same, but a setter of flags and its readers move as one, and so can pass another such group. `live_out`
// may differ from the block's.
void shift_with_flags(Code& code, const Block& block, Live live_out, size_t from, size_t to);

// How a list scheduler picks among the instructions that may come next. Each figure is in cycles.
struct Priorities {
  double height = 1;     // the weight of the longest path from an instruction to the end
  double readiness = 1;  // of waiting for its operands
  double position = 0;   // of its place in the present order
  double noise = 0;
};

// Orders the instructions from `begin` to `end` anew.
void schedule(Code& code, const Block& block, size_t begin, size_t end, const Timing& timing,
              Priorities priorities, Random& random);

// For each instruction, how many cycles it can be late before the block's critical path grows.
std::vector<int> slack_of(const Code& code, const Timing& timing);
// How many instructions would have to move to get back to the order as written.
size_t moved_instructions(const Code& code);

}  // namespace pipescope::tune
