#pragma once

#include "pipeline/issue/issue.h"
#include "pipeline/rename/port_binding.h"
#include "pipeline/rename/register_read_ports.h"

namespace pipescope::pipeline {

// Takes fused µops in order, links each source to the µop that produces it, and dispatches them to the
// schedulers. It stops at the first that finds no room.
class Rename {
 public:
  Rename(const model::Model& model, Stream& stream, Window& window, Schedulers& schedulers,
         LoadStoreUnit& memory, Issue& issue, Listener listener);

  void tick(Cycle now);

  void describe(Snapshot& state) const;

 private:
  // The fused µops that are renamed in one cycle.
  struct Group {
    int slots = 0;
    int moves_left = 0;
    std::array<int16_t, model::kMaxDispatchLimits> dispatches_left{};
  };
  // How far the next instruction has come with a stall that it must serve first.
  enum class Stall : uint8_t { none, awaits_flags, merges_register };

  Hold obstacle_to_instruction() const;
  Hold obstacle_to_group() const;
  Hold obstacle() const;
  Hold obstacle_to_pair() const;
  Hold exceeded_limit(uint8_t limits, uint8_t also_taken = 0) const;
  Wait shortage(const SlotNeeds& needs) const;
  Sequence last_awaited(const Operation& operation) const;

  Hold take_group(Cycle now);
  Hold serve_stall(Hold hold, Cycle now);
  void start_instruction(Cycle now);
  void take(Cycle now);
  void take_uop(const Uop& uop, Cycle now);
  int read_registers(const Uop& uop, Cycle now);
  void link_sources(InFlightUop& entry);
  void finish_at_rename(InFlightUop& entry, Cycle cycle);

  const FrontEndEntry& next_instruction() const { return stream_.entries[stream_.renamed]; }
  Sequence& producer_of(Register reg) { return producers_[static_cast<size_t>(reg)]; }

  model::Rename figures_;
  int window_size_;
  Sequence result_mask_;  // all ones, unless the model is to ignore dependencies
  bool keeps_producers_;
  Group empty_group_;
  Stream& stream_;
  Window& window_;
  Schedulers& schedulers_;
  LoadStoreUnit& memory_;
  Issue& issue_;
  Listener listener_;
  PortBinding binding_;
  RegisterReadPorts read_ports_;

  RegisterProducers producers_{};
  const FrontEndEntry* instruction_ = nullptr;
  const Uop* next_slot_ = nullptr;  // within that instruction; null between instructions
  const Uop* end_slot_ = nullptr;
  Group group_;
  Cycle resume_ = 0;
  Stall stall_ = Stall::none;
  bool starts_group_ = false;  // the next slot, of aligned instructions
  Hold hold_{Wait::transit};
};

}  // namespace pipescope::pipeline
