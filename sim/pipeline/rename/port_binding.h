#pragma once

#include "pipeline/rename/dispatch_lanes.h"
#include "pipeline/rename/slotting.h"
#include "pipeline/rename/spreading.h"

namespace pipescope::pipeline {

// The policy that gives each renamed µop its scheduler, and its port unless that is chosen at issue. Every
// model::Binding is here or in the two classes that this one uses, and rename knows none of them.
class PortBinding {
 public:
  PortBinding(const model::Model& model, Window& window, Schedulers& schedulers);

  Hold obstacle_to_cycle() const { return full(spreading_.full_scheduler()); }
  Hold obstacle_to_group() const;
  Hold obstacle(std::span<const Uop> slot, bool eliminates_moves) const;

  // Rename calls these in this order, the middle two for each slot of the group.
  // Returns whether it is the first of an aligned group.
  bool start_instruction(const Stream& stream) { return slotting_.has_groups() && slot(stream); }
  void start_group(const Stream& stream, const Uop* first_slot);
  void bind(InFlightUop& entry);
  void end_slot(Sequence first_uop, uint8_t uops);
  void end_group();

  void describe(Snapshot& state) const;

 private:
  static Hold full(uint8_t scheduler) {
    return scheduler == kNone ? Hold{} : Hold{Wait::scheduler_full, scheduler};
  }
  [[gnu::noinline]] bool slot(const Stream& stream);
  PortSet choose(PortSet candidates);
  static PortSet least_loaded(PortSet candidates, const Schedulers::Counts& counts);
  PortSet by_slot(PortSet candidates) const;
  PortSet next_in_turn(PortSet candidates);
  PortSet of_emptiest_scheduler(PortSet candidates) const;

  int imbalance_limit_;
  PortSet alternating_ports_;
  decltype(model::Rename::slot_ranks) slot_ranks_;
  Schedulers& schedulers_;
  DispatchLanes lanes_;
  Spreading spreading_;
  Slotting slotting_;

  size_t place_ = 0;                                // of the next slot in its group
  PortSet lane_ = ~PortSet{0};                      // the ports that it may use
  std::array<Port, model::kMaxPorts> last_turn_{};  // by the lowest of the ports that take turns
};

}  // namespace pipescope::pipeline
