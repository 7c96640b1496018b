#pragma once

#include <string>

#include "isa/machine.h"

namespace pipescope::guest {

using isa::Address;
using isa::Fault;

// A Fault that does not know its place yet. The Machine adds that, and the instruction's text.
class Trap : public InputError {
 public:
  Trap(Fault::Kind trap_kind, const std::string& cause) : InputError(cause), kind(trap_kind) {}

  Fault::Kind kind;
};

}  // namespace pipescope::guest
