#pragma once

#include "analysis/tune/ordering.h"

namespace pipescope::tune {

// The steps of the search. Each gives a legal version, which may be the one that it got.
class Moves {
 public:
  // The block must outlive it.
  Moves(const Block& block, Timing timing, uint64_t seed)
      : block_(block), timing_(std::move(timing)), random_(seed) {}

  // A version that is scheduled afresh as a whole.
  Code fresh_start(Code code);
  Code neighbour(Code code);

  Random& random() { return random_; }

 private:
  Priorities some_priorities();
  size_t critical_place(const Code& code);
  void shift_one(Code& code);
  void schedule_part(Code& code);
  void rename_one(Code& code);
  void recode_one(Code& code);

  const Block& block_;
  Timing timing_;
  Random random_;
};

}  // namespace pipescope::tune
