// Random encodings of an instruction form, and random states to run them from.
#pragma once

#include <functional>

#include "sandbox.h"
#include "support/random.h"
#include "targets/x86/forms.h"

namespace pipescope::x86 {

struct Trial {
  Sandbox& sandbox;
  const Instruction& instruction;
  Flags undefined_flags;
  const State& before;
  const Outcome& simulated;
};

// Runs seeded trials of every form on a Machine. `check` returns what is wrong with one, or nothing; the
// first complaint about each form is a test failure.
void try_all_forms(int encodings, int states, const std::function<std::string(const Trial&)>& check,
                   Mode mode = Mode::bits64);

// What differs between two states, and what it was in a third.
std::string differences(const State& before, const State& expected, const State& actual);

}  // namespace pipescope::x86
