#pragma once

#include "targets/x86/decoding/decoder.h"

namespace pipescope::x86 {

EvexFeatures evex_features_of(const ZydisInstruction& parsed);

}  // namespace pipescope::x86
