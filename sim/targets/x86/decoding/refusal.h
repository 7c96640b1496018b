#pragma once

#include <span>
#include <string>

#include "targets/x86/decoding/decoder.h"

namespace pipescope::x86 {

// "x87", "XOP" or "AVX512_FP16" for instructions of the sets that the executor leaves out whole; else empty.
std::string excluded_set(const ZydisInstruction& parsed);

// Why the executor does not run this instruction, whose text is given.
Trap refusal_of(const ZydisInstruction& parsed, const std::string& text);
// The same for bytes that Zydis cannot decode.
Trap refusal_of(std::span<const uint8_t> bytes, Mode mode);

}  // namespace pipescope::x86
