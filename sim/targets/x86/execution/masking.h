#pragma once

#include "targets/x86/execution/prepared.h"

namespace pipescope::x86 {

// Puts the write mask, the broadcast and the rounding mode of an EVEX instruction around its handler, which
// need not know of them.
void add_evex_features(Prepared& op);

}  // namespace pipescope::x86
