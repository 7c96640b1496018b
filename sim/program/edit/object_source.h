#pragma once

#include "program/elf/object.h"
#include "program/text/translation.h"

namespace pipescope::program {

// Assembly for the functions that hold `roots`, and for all of the object that they refer to. It has the
// whole object if there are no roots, or if they reach a private variable. Throws InputError.
Assembly disassemble(const Object& object, const std::vector<Location>& roots);

}  // namespace pipescope::program
