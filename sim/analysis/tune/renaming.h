#pragma once

#include "analysis/tune/block.h"

namespace pipescope::tune {

// A value that an instruction puts in a register, with every later mention of it.
struct LiveRange {
  size_t first = 0;
  size_t last = 0;
  isa::Register reg;
  RegisterSet free = 0;  // the other registers of its kind that could hold it
};

// That of the instruction's first operand. Nothing if it carries on an older value, or outlives the block.
std::optional<LiveRange> range_from(const Code& code, const std::vector<Live>& after, size_t first);

// Returns false, and changes nothing, if an instruction cannot use that register.
bool rename(Code& code, const Block& block, const LiveRange& range, uint8_t number);

// Gives each value the free register that has rested longest, so that more orders become legal.
void spread_registers(Code& code, const Block& block);
// Gives each value the free register that makes the code shortest.
void pack_registers(Code& code, const Block& block);
// Gives each value back its register as written, where that is free.
void restore_registers(Code& code, const Block& block);

}  // namespace pipescope::tune
