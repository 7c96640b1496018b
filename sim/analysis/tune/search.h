#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

#include "analysis/tune/block.h"
#include "analysis/tune/profile.h"

namespace pipescope::tune {

// How long a search may go on: for so many trials, which makes it reproducible, or else for so many seconds.
struct Budget {
  std::optional<uint64_t> trials;
  double seconds = 0;
  uint64_t seed = 0;
  const std::atomic<bool>* interrupted = nullptr;  // ends it early

  Budget part(double share) const;
  bool is_interrupted() const { return interrupted != nullptr && *interrupted; }
};

struct Candidate {
  Code code;
  double cost = 1;  // its time, against 1 for the block as written
};

struct Findings {
  std::vector<Candidate> best;  // the fastest first; those from different stages of the search differ widely
  uint64_t trials = 0;
};

// Simulated annealing, in several chains side by side. `on_round` is told the share of the budget that is
// spent.
Findings search(const Block& block, const std::vector<Profile>& profiles, const Budget& budget,
                const std::function<void(double)>& on_round = {});

}  // namespace pipescope::tune
