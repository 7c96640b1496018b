#pragma once

#include <Zydis/Encoder.h>

#include <optional>

#include "isa/rewriter.h"
#include "targets/x86/decoding/decoder.h"

namespace pipescope::x86 {

// `code` must start with an instruction.
ZydisInstruction parse_whole(Rewriter::Code code, Mode mode);

// What would encode it again, without redundant prefixes.
std::optional<ZydisEncoderRequest> request_for(const ZydisInstruction& parsed);
std::optional<Bytes> encode(const ZydisEncoderRequest& request);

ZydisRegister zydis_register(Register reg);

}  // namespace pipescope::x86
