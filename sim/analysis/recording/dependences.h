#pragma once

#include "analysis/recording/recording.h"

namespace pipescope::recording {

// Fills in what each µop depends on, and which of that the recording's critical path runs through. The
// dependences are the program's: they pass through eliminated moves, and through stores long since written.
void add_dependences(Recording& recording, const model::Model& model, const isa::Target& target);

}  // namespace pipescope::recording
