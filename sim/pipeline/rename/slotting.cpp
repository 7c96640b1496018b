#include "pipeline/rename/slotting.h"

#include <bit>

namespace pipescope::pipeline {

bool Slotting::starts_group(const Stream& stream) const {
  const uint32_t address = stream.entries[stream.renamed].operation().address;
  return address != next_address_ || address % group_bytes_ == 0;
}

void Slotting::slot_group(const Stream& stream) {
  uint32_t upper = 0;
  uint32_t lower = 0;
  const Operation& first = stream.entries[stream.renamed].operation();
  const uint32_t places = std::min<uint32_t>(group_bytes_ / first.length, 32);
  const uint32_t first_place = first.address % group_bytes_ / first.length;
  for (uint64_t place = first_place, next = stream.renamed; place < places && next < stream.admitted;
       ++place, ++next) {
    const PortSet ports = stream.entries[next].operation().uops.front().ports;
    if (ports != 0 && (ports & ~upper_) == 0) upper |= 1U << place;
    if (ports != 0 && (ports & upper_) == 0) lower |= 1U << place;
    if (stream.entries[next].step.taken) break;
  }

  // Those with a settled neighbour choose first.
  for (const bool needs_neighbour : {true, false}) {
    for (uint32_t place = 0; place < places; ++place) {
      const uint32_t neighbour = 1U << (place ^ 1);
      if (((upper | lower) >> place & 1) != 0 || (needs_neighbour && ((upper | lower) & neighbour) == 0))
        continue;
      const auto has_half = [&](uint32_t side) { return 2U * std::popcount(side) >= places; };
      (has_half(lower) || ((lower & neighbour) != 0 && !has_half(upper)) ? upper : lower) |= 1U << place;
    }
  }
  upper_places_ = upper >> first_place % 32;
}

PortSet Slotting::take_next(const Stream& stream) {
  const FrontEndEntry& entry = stream.entries[stream.renamed];
  if (upper_ != 0 && starts_group(stream)) slot_group(stream);
  next_address_ = entry.step.taken ? 0 : entry.operation().address + entry.operation().length;
  const bool is_upper = (upper_places_ & 1) != 0;
  upper_places_ >>= 1;
  return is_upper ? upper_ : ~upper_;
}

}  // namespace pipescope::pipeline
