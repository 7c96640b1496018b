#pragma once

#include "targets/x86/registers.h"

namespace pipescope::x86 {

void aim(std::span<uint8_t> bytes, Address address, Address destination, Mode mode);
void shorten_encoding(Instruction& instruction);

}  // namespace pipescope::x86
