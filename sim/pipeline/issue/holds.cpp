// Issue where a µop that has its operands may still have to wait: for a hazard, a cluster, or half a cycle.
#include "pipeline/issue/issue.h"

namespace pipescope::pipeline {

// Without renaming, a register must not be overwritten while an older µop has yet to read it or to write it.
Event Issue::hazard_of(const InFlightUop& entry, Cycle now) const {
  if (renames_registers_ || !entry.uop->destination) return {};
  const Register reg = *entry.uop->destination;
  for (Sequence uop = entry.sequence; uop-- > window_.oldest;) {
    const InFlightUop& older = window_[uop];
    const bool writes = older.uop->results.contains(reg);
    const bool is_waiting = older.progress == Progress::waiting && older.done == kNever;
    if (writes && older.done >= now + entry.uop->latency)
      return {now, uop, Stage::issue, Wait::write_after_write, static_cast<uint8_t>(reg)};
    if (writes) break;
    if (is_waiting && older.uop->sources.contains(reg))
      return {now, uop, Stage::issue, Wait::write_after_read, static_cast<uint8_t>(reg)};
  }
  return {};
}

Event Issue::late_operand(const InFlightUop& entry, Port port, Cycle now) const {
  for (size_t source = 0; figures_.cluster_latency != 0 && source < entry.uop->sources.size(); ++source) {
    const Sequence uop = producers_[entry.sequence][source];
    if (uop < window_.oldest) continue;
    const InFlightUop& producer = window_[uop];
    if (producer.cluster != 0 && producer.cluster != cluster_of(port) &&
        producer.done + figures_.cluster_latency > now)
      return {now, uop, Stage::complete, Wait::cluster};
  }
  return {};
}

bool Issue::is_held(const InFlightUop& entry, Port port, Cycle now) const {
  Event reason = hazard_of(entry, now);
  if (reason.wait == Wait::nothing) reason = late_operand(entry, port, now);
  if (reason.wait == Wait::nothing) return false;
  listener_.tell(&Recorder::held_up, entry.sequence, reason);
  return true;
}

// The port takes the oldest µops that nothing holds up, which need not be the oldest that are ready.
void Issue::select_unless_held(Port port, Cycle now) {
  PortState& state = ports_[port];
  Sequence uop = kNoUop;
  for (size_t rest = state.ready.size(), left = state.width; rest > 0 && left > 0 && now >= state.free;
       --rest) {
    uop = state.ready.oldest() > uop ? state.ready.oldest() : state.ready.first_from(uop + 1);
    InFlightUop& entry = window_[uop];
    if (obstacle(*entry.uop, port, now) != Wait::nothing || is_held(entry, port, now)) continue;
    if (entry.uop->kind == UopKind::compute) entry.cluster = cluster_of(port);
    take(entry, port, now);
    --left;
  }
}

// What was computed in the first half of the cycle can be used in the second.
void Issue::select_in_second_half(Cycle now) {
  is_second_half_ = true;
  window_.for_each_ready(now, [&](InFlightUop& entry) { make_ready(entry, now); });
  for (PortSet rest = ports_with_work_ & figures_.double_speed_ports; rest != 0; rest &= rest - 1)
    select_unless_held(lowest_port(rest), now);
  is_second_half_ = false;
}

}  // namespace pipescope::pipeline
