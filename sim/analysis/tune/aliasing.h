#pragma once

#include <optional>

#include "analysis/tune/effects.h"
#include "program/image.h"

namespace pipescope::tune {

// Which accesses of a block are sure never to overlap, whatever its inputs.
class Aliasing {
 public:
  struct Assumptions {
    bool has_private_frame = false;
    // The user promises that pointers which led to different buffers in one run always do.
    bool has_separate_buffers = false;
  };

  Aliasing(const program::Image& image, Assumptions assumptions);

  // Takes the block's instructions in order, each with an address that it has accessed.
  void add(const isa::Instruction& instruction, Address accessed);
  bool may_overlap(size_t first, size_t second) const;

 private:
  // An unknown number, told from others by its `root`, plus a constant. Root 0 is zero.
  struct Value {
    size_t root = 0;
    int64_t offset = 0;
  };
  struct Access {
    size_t base = 0;
    size_t index = 0;
    uint8_t scale = 0;
    int64_t offset = 0;
    int64_t bytes = 0;
    bool is_on_stack = false;
    const program::Segment* named = nullptr;  // where its symbol lies
    const program::Segment* seen = nullptr;
  };

  Value value_of(isa::Register reg);
  Access access_of(const isa::Operand& operand);
  std::optional<Value> result_of(const isa::Instruction& instruction);

  const program::Image& image_;
  Assumptions assumptions_;
  std::array<Value, isa::kGeneralRegisters> values_;
  size_t roots_ = 0;
  std::vector<Access> accesses_;
};

}  // namespace pipescope::tune
