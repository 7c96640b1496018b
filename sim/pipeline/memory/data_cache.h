#pragma once

#include <array>

#include "pipeline/memory/footprint.h"
#include "pipeline/set_associative.h"
#include "pipeline/snapshot.h"

namespace pipescope::pipeline {

// L1 and L2, without prefetchers and without a limit on misses under way.
class DataCache {
 public:
  struct Access {
    int delay = 0;  // beyond an L1 hit
    uint8_t missed_level = 0;
  };

  explicit DataCache(const model::Model& model)
      : l1_figures_(model.l1d),
        l2_figures_(model.l2),
        l1_(model.l1d.kilobytes * 1024 / model.l1d.line_bytes, model.l1d.ways),
        l2_(model.l2.kilobytes * 1024 / model.l2.line_bytes, model.l2.ways),
        line_bits_(std::countr_zero<unsigned>(model.l1d.line_bytes)) {}

  Access access(uint32_t address, Cycle now) {
    const uint32_t line = address >> line_bits_;
    if (l1_figures_.kilobytes == 0) return {};
    Fill& fill = fills_[line % fills_.size()];
    if (!l1_.touch(line, line)) {
      const uint32_t outer_line = address / l2_figures_.line_bytes;
      const bool in_l2 = l2_figures_.kilobytes == 0 || l2_.touch(outer_line, outer_line);
      fill = {line, static_cast<uint8_t>(in_l2 ? 1 : 2),
              now + l1_figures_.miss_latency + (in_l2 ? 0 : l2_figures_.miss_latency)};
      last_arrival_ = std::max(last_arrival_, fill.arrival);
      footprint_.add(address >> kLineBits);  // the first touch of a line always misses
    }
    if (now >= last_arrival_ || fill.line != line || now >= fill.arrival) return {};
    return {static_cast<int>(fill.arrival - now), fill.missed_level};
  }

  uint64_t misses() const { return l1_.misses(); }
  const Footprint& footprint() const { return footprint_; }

  void describe(Snapshot& state) const {
    l1_.describe(state);
    state.add_deadline(last_arrival_);
  }

 private:
  // A line on its way, which later accesses wait for too.
  struct Fill {
    uint32_t line = 0;
    uint8_t missed_level = 0;
    Cycle arrival = 0;
  };

  model::Cache l1_figures_;
  model::Cache l2_figures_;
  SetAssociative l1_;
  SetAssociative l2_;
  int line_bits_;
  std::array<Fill, 256> fills_{};
  Cycle last_arrival_ = 0;
  Footprint footprint_;
};

}  // namespace pipescope::pipeline
