#pragma once

#include "isa/machine.h"
#include "program/image.h"

namespace pipescope::alpha {

std::unique_ptr<isa::Machine> make_machine(const program::Image& image, const isa::CpuIdentity& cpu);

}  // namespace pipescope::alpha
