#include "pipeline/rename/port_binding.h"

namespace pipescope::pipeline {
namespace {
// Those of the ports that are preferred; all of them if none is.
PortSet within(PortSet preferred, PortSet ports) {
  return (ports & preferred) != 0 ? ports & preferred : ports;
}
}  // namespace

PortBinding::PortBinding(const model::Model& model, Window& window, Schedulers& schedulers)
    : imbalance_limit_(model.rename.imbalance_limit),
      alternating_ports_(model.rename.alternating_ports),
      slot_ranks_(model.rename.slot_ranks),
      schedulers_(schedulers),
      lanes_(model),
      spreading_(model, window, schedulers),
      slotting_(model.issue) {}

bool PortBinding::slot(const Stream& stream) {
  const bool is_first = slotting_.starts_group(stream);
  lane_ = slotting_.take_next(stream);
  return is_first;
}

Hold PortBinding::obstacle_to_group() const {
  const PortSet full_lanes = lanes_.full_lanes(schedulers_.open_ports());
  return full_lanes == 0 ? Hold{} : full(schedulers_.scheduler_of(full_lanes));
}

Hold PortBinding::obstacle(std::span<const Uop> slot, bool eliminates_moves) const {
  if (spreading_.ports() != 0) {
    if (const Hold hold = full(spreading_.lacks_room(slot))) return hold;
  }
  if (schedulers_.are_all_open()) return {};
  for (const Uop& uop : slot) {
    const PortSet ports = within(lane_, uop.ports);
    if (ports == 0 || (ports & schedulers_.open_ports()) != 0 || (uop.is_move && eliminates_moves)) continue;
    return {Wait::scheduler_full, schedulers_.scheduler_of(ports)};
  }
  return {};
}

void PortBinding::start_group(const Stream& stream, const Uop* first_slot) {
  place_ = 0;
  if (!lanes_.exist()) return;
  lanes_.form_line(stream, first_slot);
  lane_ = lanes_.next();
}

void PortBinding::bind(InFlightUop& entry) {
  if (const PortSet spread = entry.uop->ports & spreading_.ports(); spread != 0) {
    entry.ports = spread;  // the choice among them waits for the end of the group
  } else if (is_one_port(entry.uop->ports)) {
    schedulers_.enter(entry, entry.uop->ports);
  } else {
    const PortSet candidates = within(schedulers_.open_ports(), within(lane_, entry.uop->ports));
    schedulers_.enter(entry, is_one_port(candidates)       ? candidates
                             : entry.uop->takes_two_passes ? next_in_turn(candidates)
                                                           : choose(candidates));
  }
  entry.ready += schedulers_.latency(schedulers_.scheduler_of(entry.ports));
}

void PortBinding::end_slot(Sequence first_uop, uint8_t uops) {
  ++place_;
  if (spreading_.ports() != 0) spreading_.add(first_uop, uops);
  if (!lanes_.exist()) return;
  lanes_.take();
  lane_ = lanes_.next();
}

void PortBinding::end_group() {
  if (spreading_.ports() != 0) spreading_.share_out();
}

// Narrows the ports that could run a µop to one, or to those of one scheduler that binds at issue.
PortSet PortBinding::choose(PortSet candidates) {
  if ((candidates & ~alternating_ports_) == 0) return next_in_turn(candidates);
  switch (schedulers_.binding_of(schedulers_.scheduler_of(candidates))) {
    case model::Binding::least_loaded:
      return least_loaded(candidates, schedulers_.counts());
    case model::Binding::by_slot:
      return by_slot(candidates);
    case model::Binding::round_robin:
      return next_in_turn(candidates);
    default:
      return of_emptiest_scheduler(candidates);
  }
}

// A tie goes to the highest port, as the lowest tends to have the units that no other has.
PortSet PortBinding::least_loaded(PortSet candidates, const Schedulers::Counts& counts) {
  unsigned best = lowest_port(candidates);
  for (PortSet rest = candidates & (candidates - 1); rest != 0; rest &= rest - 1) {
    best = counts[lowest_port(rest)] <= counts[best] ? lowest_port(rest) : best;
  }
  return port_bit(best);
}

// The µops of a group are bound side by side, so none sees the others' choice. The place in the group spreads
// them instead: each slot takes the port of its own rank, counting from the least loaded.
PortSet PortBinding::by_slot(PortSet candidates) const {
  const Schedulers::Counts& aged = schedulers_.aged_counts();
  const PortSet least = least_loaded(candidates, aged);
  PortSet chosen = least;
  for (int rank = slot_ranks_[place_ % slot_ranks_.size()]; rank > 0 && candidates != chosen; --rank) {
    candidates &= ~chosen;
    chosen = least_loaded(candidates, aged);
  }
  return aged[lowest_port(chosen)] - aged[lowest_port(least)] < imbalance_limit_ ? chosen : least;
}

PortSet PortBinding::next_in_turn(PortSet candidates) {
  Port& last = last_turn_[lowest_port(candidates)];
  const PortSet after_last = candidates & ~(port_bit(last) | (port_bit(last) - 1));
  last = lowest_port(after_last != 0 ? after_last : candidates);
  return port_bit(last);
}

PortSet PortBinding::of_emptiest_scheduler(PortSet candidates) const {
  uint8_t best = schedulers_.scheduler_of(candidates);
  for (PortSet rest = candidates & ~schedulers_.ports_of(best); rest != 0;) {
    const uint8_t other = schedulers_.scheduler_of(rest);
    best = schedulers_.free_entries(other) > schedulers_.free_entries(best) ? other : best;
    rest &= ~schedulers_.ports_of(other);
  }
  return candidates & schedulers_.ports_of(best);
}

void PortBinding::describe(Snapshot& state) const {
  lanes_.describe(state);
  slotting_.describe(state);
  for (const Port port : last_turn_) state.add(port);
}

}  // namespace pipescope::pipeline
