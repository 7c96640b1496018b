#include "analysis/recording/dependences.h"

#include <algorithm>
#include <unordered_map>

#include "lowering/registers.h"

namespace pipescope::recording {
namespace {

using pipeline::Register;
using pipeline::Stage;
using pipeline::UopKind;
using pipeline::UopRecord;
using pipeline::Wait;

Dependence through_register(const UopRecord& producer, const UopRecord& consumer, size_t source,
                            const model::Model& model, const isa::Target& target) {
  const Register reg = consumer.uop().sources[source];
  Dependence dependence;
  if (producer.sequence >= consumer.sequence - consumer.index) {
    dependence.kind = Dependence::Kind::internal;
  } else {
    dependence.kind = lowering::is_flag_group(reg) ? Dependence::Kind::flags : Dependence::Kind::reg;
    dependence.name = lowering::name_of(reg, model, target);
  }
  const bool is_skipped_by_rename = producer.eliminated || consumer.producers[source] != producer.sequence;
  dependence.latency = is_skipped_by_rename ? 0 : producer.uop().latency;
  const pipeline::Event& ready = consumer.at(Stage::ready);
  if (ready.wait == Wait::operand && ready.by == producer.sequence)
    dependence.latency += static_cast<int>(ready.cycle - producer.at(Stage::complete).cycle);
  return dependence;
}

// The load's own latency is on the edges that leave it, so this has what forwarding takes on top.
Dependence through_memory(const UopRecord& data, const UopRecord& load, const model::Model& model) {
  const pipeline::Event& arrival = load.at(Stage::complete);
  const bool is_renamed = load.has_renamed_memory;
  pipeline::Cycle round_trip = is_renamed ? 0 : model.memory.forward_latency;
  if (!is_renamed && arrival.by == data.sequence) round_trip = arrival.cycle - data.at(Stage::issue).cycle;
  return {.kind = Dependence::Kind::memory,
          .name = "memory",
          .latency = std::max(0, static_cast<int>(round_trip) - load.uop().latency)};
}

void add_register_dependences(Recording& recording, const model::Model& model, const isa::Target& target) {
  std::array<std::optional<size_t>, pipeline::kRegisters> writers;
  for (size_t index = 0; index < recording.records.size(); ++index) {
    const UopRecord& record = recording.records[index];
    const pipeline::SourceList& sources = record.uop().sources;
    for (size_t source = 0; source < sources.size(); ++source) {
      const std::optional<size_t> writer = writers[static_cast<size_t>(sources[source])];
      if (!writer) continue;
      const bool was_set_afresh =
          record.producers[source] == pipeline::kNoUop && !recording.records[*writer].eliminated;
      if (was_set_afresh) continue;
      Dependence dependence = through_register(recording.records[*writer], record, source, model, target);
      dependence.producer = *writer;
      recording.uops[index].dependences.push_back(std::move(dependence));
    }
    for (const Register result : record.uop().results) writers[static_cast<size_t>(result)] = index;
  }
}

void add_memory_dependences(Recording& recording, const model::Model& model) {
  const std::vector<UopRecord>& records = recording.records;
  std::unordered_map<uint32_t, size_t> stores;  // for each byte, the address µop of its last store
  for (size_t index = 0; index + 1 < records.size(); ++index) {
    const UopRecord& record = records[index];
    std::vector<Dependence>& dependences = recording.uops[index].dependences;
    for (uint32_t offset = 0; offset < record.uop().access_bytes; ++offset) {
      if (record.uop().kind == UopKind::store_address) stores[record.address + offset] = index;
      const auto store = stores.find(record.address + offset);
      if (record.uop().kind != UopKind::load || store == stores.end()) continue;
      const size_t data = store->second + 1;
      if (std::ranges::count(dependences, data, &Dependence::producer) != 0) continue;
      dependences.push_back(through_memory(records[data], record, model));
      dependences.back().producer = data;
    }
  }
}

// Marks the way from `producer` to `consumer`, which may lead through moves, stores and loads that rename
// skipped.
bool mark_way(Recording& recording, size_t producer, size_t consumer, int detours) {
  std::vector<Dependence>& dependences = recording.uops[consumer].dependences;
  auto way = std::ranges::find(dependences, producer, &Dependence::producer);
  if (way == dependences.end() && detours > 0) {
    way = std::ranges::find_if(dependences, [&](const Dependence& dependence) {
      const UopRecord& between = recording.records[dependence.producer];
      const bool passes_on = between.eliminated || between.uop().kind != UopKind::compute;
      return dependence.producer > producer && passes_on &&
             mark_way(recording, producer, dependence.producer, detours - 1);
    });
  }
  if (way == dependences.end()) return false;
  way->is_critical = true;
  return true;
}

void mark_critical_dependences(Recording& recording) {
  constexpr int kMostDetours = 8;
  for (const analysis::PathStep& step : recording.path) {
    const std::optional<size_t> consumer = recording.index_of(step.uop);
    const std::optional<size_t> producer = recording.index_of(step.by);
    if (!consumer || !producer) continue;
    const Wait wait = recording.records[*consumer].at(step.stage).wait;
    if (wait == Wait::operand) mark_way(recording, *producer, *consumer, kMostDetours);
    if (wait == Wait::store_data || wait == Wait::failed_forward)
      mark_way(recording, *producer, *consumer, 0);
  }
}

}  // namespace

void add_dependences(Recording& recording, const model::Model& model, const isa::Target& target) {
  add_register_dependences(recording, model, target);
  add_memory_dependences(recording, model);
  mark_critical_dependences(recording);
}

}  // namespace pipescope::recording
