// Issue in program order.
#include <algorithm>

#include "pipeline/issue/issue.h"

namespace pipescope::pipeline {

bool Issue::can_start_in_order(const InFlightUop& entry, int issued, Cycle now) const {
  const Uop& uop = *entry.uop;
  const auto is_ready = [&](const InFlightUop& each) {
    return each.unknown_sources == 0 && each.ready <= now;
  };
  if (!is_ready(entry) || (uop.unit >= 0 && unit_free_[uop.unit] > now)) return false;
  if (issued != 0 && (entry.starts_group || (uop.is_branch && figures_.branches_alone))) return false;
  // A store whose data needs no port of its own reads both its registers at once.
  if (uop.kind == UopKind::store_address && entry.sequence + 1 != window_.next) {
    const InFlightUop& data = window_[entry.sequence + 1];
    if (data.ports == 0 && !is_ready(data)) return false;
  }
  return renames_registers_ || !is_held(entry, lowest_port(entry.ports), now);
}

// Slotting gives way to the next instruction of the group, if that has only one port.
PortSet Issue::leave_to_next(PortSet usable) const {
  if (figures_.group_bytes == 0 || next_in_order_ + 1 == window_.next) return usable;
  const InFlightUop& next = window_[next_in_order_ + 1];
  return !next.starts_group && is_one_port(next.ports) && (usable & ~next.ports) != 0 ? usable & ~next.ports
                                                                                      : usable;
}

void Issue::select_in_order(Cycle now) {
  std::array<int, model::kMaxPorts> started{};
  next_in_order_ = std::max(next_in_order_, window_.oldest);
  for (int issued = 0; issued < figures_.width && next_in_order_ != window_.next; ++next_in_order_) {
    InFlightUop& entry = window_[next_in_order_];
    if (entry.ports == 0 && entry.starts_group && issued != 0) return;
    if (entry.ports == 0) continue;
    if (!can_start_in_order(entry, issued, now)) return;

    PortSet usable = 0;
    for (PortSet rest = entry.ports; rest != 0; rest &= rest - 1) {
      const unsigned port = lowest_port(rest);
      if (ports_[port].free <= now && started[port] < ports_[port].width) usable |= port_bit(port);
    }
    if (usable == 0) return;
    const Port port = lowest_port(leave_to_next(usable));
    ++started[port];
    issue(entry, port, now);
    issued += entry.uop->is_branch && figures_.branches_alone ? figures_.width : 1;
  }
}

}  // namespace pipescope::pipeline
