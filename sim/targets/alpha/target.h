// targets/alpha/ decodes, executes, assembles and links the integer instructions of the Alpha.
#pragma once

#include "isa/target.h"

namespace pipescope::alpha {

const isa::Target& target();
const program::Toolchain& toolchain();

}  // namespace pipescope::alpha
