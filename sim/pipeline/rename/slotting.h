#pragma once

#include "pipeline/front/stream.h"

namespace pipescope::pipeline {

// Shares each aligned group of instructions evenly between two sets of ports, before any of them is
// scheduled. An instruction that either set can run goes opposite to its neighbour, unless that side already
// has its half.
class Slotting {
 public:
  explicit Slotting(const model::Issue& figures)
      : group_bytes_(figures.group_bytes), upper_(figures.slotted_ports) {}

  bool has_groups() const { return group_bytes_ != 0; }
  bool starts_group(const Stream& stream) const;
  // The ports that the next instruction to be renamed may use.
  PortSet take_next(const Stream& stream);

  void describe(Snapshot& state) const { state.add(next_address_, upper_places_); }

 private:
  void slot_group(const Stream& stream);

  uint32_t group_bytes_;
  PortSet upper_;
  uint32_t next_address_ = 0;
  uint32_t upper_places_ = 0;  // a bit for each instruction that is left of the group
};

}  // namespace pipescope::pipeline
