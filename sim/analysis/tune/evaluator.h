#pragma once

#include <map>
#include <unordered_map>

#include "analysis/tune/ordering.h"
#include "analysis/tune/profile.h"
#include "lowering/lowering.h"

namespace pipescope::tune {

// Times versions of a block on one CPU, by replaying a piece of the profile with each in the block's place.
// Nothing is executed: an instruction has the addresses that it had in the profile. It is for one thread.
class Evaluator {
 public:
  enum class Length : uint8_t { brief, full };

  // The profile and the block must outlive it.
  Evaluator(const Profile& profile, const Block& block);

  // False if this CPU hardly runs the block.
  bool is_usable() const { return starts_.size() >= 2; }
  // From one execution of the block to the next.
  double cycles(const Code& code, Length length);
  Timing timing();

 private:
  // Where an instruction of the replay lies, which copy of the block it is in, and whether it ends the block.
  struct Place {
    uint32_t address = 0;
    uint32_t copy = 0;
    bool is_timed = false;
  };

  size_t executions_for(Length length) const;
  void replay(const Code& code, size_t executions);
  void lay_out();
  uint32_t moved(uint32_t address, int growth) const;

  const Profile& profile_;
  const Block& block_;
  model::Model model_;
  lowering::Lowering lowering_;
  std::vector<size_t> starts_;    // of the block's executions in the profile
  std::vector<uint32_t> copies_;  // the addresses at which it lies
  std::vector<isa::Executed> executed_;
  std::vector<Place> places_;
  std::vector<pipeline::Step> steps_;
  // For each copy, the operations with their addresses in the present version.
  std::vector<std::unordered_map<const pipeline::Operation*, pipeline::Operation>> placed_;
};

}  // namespace pipescope::tune
