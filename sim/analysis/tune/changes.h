#pragma once

#include <cstddef>
#include <cstdint>

namespace pipescope::tune {

// How a version of a kernel differs from the original. The counts are of instructions.
struct Changes {
  size_t blocks = 0;
  size_t instructions = 0;  // in those blocks
  size_t moved = 0;
  size_t renamed = 0;
  size_t recoded = 0;
  size_t added = 0;  // to move pointers
  int64_t bytes_saved = 0;
  uint64_t alignment = 0;  // of the hottest loop, if it has been aligned
  bool is_rotated = false;
};

}  // namespace pipescope::tune
