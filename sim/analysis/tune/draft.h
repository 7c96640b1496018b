#pragma once

#include "analysis/planner.h"
#include "analysis/tune/block_text.h"
#include "analysis/tune/changes.h"
#include "analysis/tune/hot_blocks.h"

namespace pipescope::tune {

// What the user knows of the kernel, and the code does not show.
struct Promises {
  std::optional<RegisterSet> results;  // of a snippet: no other register or flag is needed afterwards
  bool has_separate_buffers = false;
};

std::vector<Profile> profiles_of(analysis::Planner& kernel, const std::vector<const model::Model*>& models);

// One text of a kernel, with the hot blocks that can be changed in it.
class Draft {
 public:
  // `kernel` is what the listing loads as.
  Draft(program::Listing listing, std::shared_ptr<analysis::Planner> kernel,
        const std::vector<const model::Model*>& models, const program::LoadOptions& options,
        const Promises& promises);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;

  const program::Listing& listing() const { return listing_; }
  const std::vector<Profile>& profiles() const { return profiles_; }
  const std::vector<std::unique_ptr<Block>>& blocks() const { return blocks_; }

  // `versions` has one for each block. With an `alignment`, the hottest loop starts on such a boundary.
  std::string text_with(const std::vector<Code>& versions, uint64_t alignment = 0);
  Changes changes_in(const std::vector<Code>& versions) const;
  bool has_loop() const { return loop_head().has_value(); }

  // If the hottest block is a whole loop, the text in which its second half waits for the next iteration, and
  // is joined to the first half of that.
  std::optional<std::string> text_with_rotated_loop(const std::vector<Code>& versions);

 private:
  // By the first line that it replaces: how many it does, and with what.
  using Edits = std::map<size_t, std::pair<size_t, std::string>>;

  Edits edits_for(const std::vector<Code>& versions);
  std::string edited(const Edits& edits) const;
  size_t first_line(const Block& block) const;
  size_t last_line(const Block& block) const;
  std::optional<size_t> loop_head() const;

  program::Listing listing_;
  std::shared_ptr<analysis::Planner> kernel_;
  BlockText text_;
  std::vector<Profile> profiles_;
  std::optional<Liveness> liveness_;
  std::vector<std::unique_ptr<Block>> blocks_;
};

}  // namespace pipescope::tune
