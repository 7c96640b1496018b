#pragma once

#include <functional>
#include <memory>

#include "analysis/tune/block.h"
#include "analysis/tune/liveness.h"
#include "analysis/tune/profile.h"

namespace pipescope::tune {

// What the source allows for an instruction.
struct Freedom {
  bool may_move = true;
  bool may_pass_previous = true;  // no label or directive stands between them
  bool names_symbol = false;
};

// The instructions that matter to the time, in the object that has most of them. Empty if the kernel spends
// its time in code that the user did not supply.
std::vector<Address> hot_addresses(const std::vector<Profile>& profiles);

// The blocks among `hot`, the hottest first. They refer to the first profile's plan.
std::vector<std::unique_ptr<Block>> hot_blocks(
    const std::vector<Profile>& profiles, const std::vector<Address>& hot, const Liveness& liveness,
    bool has_separate_buffers, const std::function<Freedom(Address, size_t length)>& freedom_at);

}  // namespace pipescope::tune
