// tune/ searches for faster code: other orders, registers and encodings of the hottest blocks.
#pragma once

#include "isa/register_use.h"

namespace pipescope::tune {

using isa::Address;
using isa::RegisterSet;

// The registers and flags whose values something may still read.
struct Live {
  RegisterSet registers = 0;
  isa::Flags flags = 0;

  Live operator|(Live other) const { return {registers | other.registers, isa::Flags(flags | other.flags)}; }
  bool operator==(const Live&) const = default;
};

inline constexpr Live kAllLive = {~RegisterSet{0}, isa::kStatusFlags};

// A register that is written only in part counts as read too, so every write ends a value's life.
struct Effects {
  RegisterSet read = 0;
  RegisterSet written = 0;
  isa::Flags flags_read = 0;
  isa::Flags flags_written = 0;
  isa::Flags flags_passed_on = 0;  // read only if they are live afterwards
  bool loads = false;
  bool stores = false;
  bool keeps_upper_parts = false;  // of the vector registers that it writes

  isa::Flags flags_needed(Live after) const { return flags_read | (flags_passed_on & after.flags); }
  Live live_before(Live after) const {
    return {(after.registers & ~written) | read,
            isa::Flags((after.flags & ~flags_written) | flags_needed(after))};
  }
};

// With `has_wide_vectors`, the upper part of a vector register that a narrow instruction keeps may matter.
Effects effects_of(const isa::Instruction& instruction, bool has_wide_vectors);

}  // namespace pipescope::tune
