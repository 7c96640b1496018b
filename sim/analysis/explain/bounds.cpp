#include "analysis/explain/bounds.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "analysis/explain/rows.h"
#include "analysis/explain/wait_names.h"
#include "lowering/registers.h"
#include "pipeline/front/decode.h"
#include "support/wording.h"

namespace pipescope::analysis {
namespace {

using model::Cause;
using model::PortSet;
using pipeline::Path;

// The two ends of a timed stretch may differ in how much is done but not yet retired, so a kernel that runs
// at a bound can come out below it by this much.
constexpr double kEdgeError = 0.005;
constexpr double kNoWork = 1e-7;  // less is what rounding leaves of a long call less a short one

// The work of one unit, by the resource that it needs.
struct Demand {
  double fetched_bytes = 0;
  double predecoded = 0;
  double taken_branches = 0;
  double decoded = 0;
  double decoded_slots = 0;
  double complex = 0;
  double cached_slots = 0;
  double slots = 0;
  double accesses = 0;
  double stores = 0;
  double issued_uops = 0;
  double issued_branches = 0;
  double microcode_cycles = 0;
  double merges = 0;  // of partial registers
  std::array<double, model::kMaxDispatchLimits> dispatched{};

  std::map<PortSet, double> port_cycles;
  PortSet held_ports = 0;  // some µop keeps them for several cycles
  std::map<int, double> unit_cycles;
  std::map<int, double> unit_uops;

  void add(const OperationCount& count, const model::Model& model) {
    const pipeline::Operation& operation = count.operation;
    const auto by = [&](Path path) { return count.by_path[static_cast<size_t>(path)]; };
    const double decodings = by(Path::decoders) + by(Path::instruction_loop);
    const int front_end_slots = operation.is_microcoded ? 0 : operation.decode_slots;
    fetched_bytes += by(Path::decoders) * operation.length;
    predecoded += by(Path::decoders);
    taken_branches += count.taken;
    decoded += decodings;
    decoded_slots += decodings * front_end_slots;
    complex += operation.is_complex ? decodings : 0;
    cached_slots += (count.executions() - decodings) * front_end_slots;
    slots += count.executions() * operation.slots;
    merges += operation.rename_stall != 0 ? count.executions() : 0;
    if (operation.is_microcoded)
      microcode_cycles += count.executions() * pipeline::microcode_cycles(model.decode, operation);
    for (const pipeline::Uop& uop : operation.uops) {
      for (unsigned rest = uop.slot.dispatch_limits; rest != 0; rest &= rest - 1)
        dispatched.at(std::countr_zero(rest)) += count.executions();
      stores += uop.kind == pipeline::UopKind::store_address ? count.executions() : 0;
      const double issued = count.executions() - (uop.is_move ? count.eliminated : 0);

      accesses +=
          uop.kind == pipeline::UopKind::store_address || uop.kind == pipeline::UopKind::load ? issued : 0;
      if (uop.ports == 0 || issued < kNoWork) continue;
      issued_uops += issued;
      issued_branches += uop.is_branch ? issued : 0;
      if (uop.unit < 0 && uop.busy > 1) held_ports |= uop.ports;
      port_cycles[uop.ports] += issued * (uop.unit < 0 ? uop.busy : 1);
      if (uop.unit < 0) continue;
      unit_cycles[uop.unit] += issued * uop.busy;
      unit_uops[uop.unit] += issued;
    }
  }
};

// "3 a cycle", "one every 2 cycles".
std::string rate_text(double width) {
  return width < 1 ? fmt::format("one every {} cycles", figure(1 / width)) : figure(width) + " a cycle";
}

std::string verb_for(double count) {
  return figure(count) == "1" ? " needs" : " need";
}

std::string counted_branches(double count) {
  return figure(count) == "1" ? "1 taken branch" : figure(count) + " taken branches";
}

// What a stage or a resource needs for its work; `owner` has the kind, the cause and the name.
Bound rate_bound(Bound owner, std::string key, const std::string& work, double count, double width) {
  owner.reason = fmt::format("{} at {}", work, rate_text(width));
  owner.cycles = count / width;
  owner.figure = std::move(key);
  owner.need = owner.reason + verb_for(count);
  return owner;
}

// The highest of the front end's limits, with all that tie: lifting only one of those would gain nothing.
std::vector<Bound> front_end_bounds(const Demand& demand, const FrontEndWork& work,
                                    const model::Model& model) {
  const Bound fetch{.kind = Bound::Kind::front_end, .cause = Cause::fetch, .name = "front end"};
  const Bound decode{.kind = Bound::Kind::front_end, .cause = Cause::decode, .name = "front end"};
  const auto bound = [](const Bound& owner, std::string key, double count, std::string_view noun,
                        double width) {
    return rate_bound(owner, std::move(key), counted(count, noun), count, width);
  };
  const model::UopCache& cache = model.uop_cache;
  const int branch_latency = model.fetch.taken_branch_latency;
  std::vector<Bound> candidates = {
      bound(fetch, "fetch.block_bytes", demand.fetched_bytes, "byte", model.fetch.block_bytes),
      bound(decode, "decode.width", demand.decoded, "instruction", model.decode.width),
      bound(fetch, "fetch.width", demand.predecoded, "instruction", model.fetch.width),
      rate_bound(fetch, "fetch.taken_branch_latency", counted_branches(demand.taken_branches),
                 demand.taken_branches, 1.0 / branch_latency),
      bound(decode, "decode.uop_width", demand.decoded_slots, "decoded µop", model.decode.uop_width),
      bound(decode, "decode.complex_decoders", demand.complex, "complex instruction",
            model.decode.complex_decoders),
      bound(fetch, "uop_cache.width", demand.cached_slots, "cached µop",
            static_cast<double>(cache.width) / cache.interval),
      bound(decode, "decode.microcode_width", demand.microcode_cycles, "microcode step", 1)};
  const double highest = std::ranges::max(candidates, {}, &Bound::cycles).cycles;
  std::vector<Bound> tied;
  std::ranges::copy_if(candidates, std::back_inserter(tied),
                       [&](const Bound& one) { return one.cycles > highest - kNoWork; });
  if (highest < kNoWork) tied.resize(1);

  // Whole blocks and reads explain more only where they are part empty.
  candidates = {
      rate_bound(fetch, "loop_buffer.size", counted_branches(work.loop_passes), work.loop_passes, 1)};
  // A taken branch ends its block, and the next block comes after the branch's latency.
  Bound& blocks =
      candidates.emplace_back(bound(fetch, "fetch.block_bytes", work.fetch_blocks, "fetch block", 1));
  if (branch_latency > 1 && demand.taken_branches > kNoWork) {
    const double bubbles = demand.taken_branches * (branch_latency - 1);
    blocks.reason = fmt::format("{} and {} after taken branches", counted(work.fetch_blocks, "fetch block"),
                                counted(bubbles, "idle cycle"));
    blocks.cycles += bubbles;
    blocks.need = blocks.reason + " need";
  }
  const double reads = work.cache_reads + work.uop_loop_reads;
  const std::string_view cache_read = cache.window_bytes == 0 ? "trace cache read" : "µop cache read";
  candidates.push_back(bound(fetch, "uop_cache.width", reads,
                             work.uop_loop_reads > work.cache_reads ? "loop buffer read" : cache_read,
                             1.0 / cache.interval));
  const Bound& whole = *std::ranges::max_element(candidates, {}, &Bound::cycles);
  return whole.cycles > highest * (1 + kEdgeError) ? std::vector{whole} : tied;
}

// The sets that µops name, and the unions of those that overlap.
std::set<PortSet> contended_sets(const Demand& demand) {
  constexpr size_t kMostSets = 256;
  std::set<PortSet> sets;
  for (const auto& [ports, cycles] : demand.port_cycles) {
    for (const PortSet known : std::set(sets)) {
      if ((known & ports) != 0 && sets.size() < kMostSets) sets.insert(known | ports);
    }
    sets.insert(ports);
  }
  return sets;
}

Bound execution(std::string name) {
  return {.kind = Bound::Kind::port, .cause = Cause::port, .name = std::move(name)};
}

// The µops that only a set of ports can run keep it busy for so long.
void add_port_bounds(std::vector<Bound>& bounds, const Demand& demand, const model::Model& model) {
  for (const PortSet set : contended_sets(demand)) {
    double cycles = 0;
    for (const auto& [ports, busy] : demand.port_cycles) cycles += (ports & ~set) == 0 ? busy : 0;
    int width = 0;
    for (PortSet rest = set; rest != 0; rest &= rest - 1) width += model.port_widths[std::countr_zero(rest)];
    const std::string name = (std::has_single_bit(set) ? "port " : "ports ") + short_port_names(set, model);
    const std::string_view noun = (set & demand.held_ports) != 0 ? "busy cycle" : "µop";
    bounds.push_back(rate_bound(execution(name), "", counted(cycles, noun), cycles, width));
    bounds.back().ports = set;
    bounds.back().need =
        fmt::format("{} on {} at {}{}", counted(cycles, noun), name, rate_text(width), verb_for(cycles));
  }
  for (const auto& [unit, cycles] : demand.unit_cycles) {
    const double uops = demand.unit_uops.at(unit);
    const std::string work = fmt::format("{} on the {}", counted(uops, "µop"), model.units[unit]);
    bounds.push_back(rate_bound(execution(model.units[unit]), "", work, uops, uops / cycles));
    bounds.back().reason = "not fully pipelined";
  }
}

void add_issue_bounds(std::vector<Bound>& bounds, const Demand& demand, const model::Model& model) {
  for (size_t index = 0; index < model.dispatch_limits.size(); ++index) {
    const model::DispatchLimit& limit = model.dispatch_limits[index];
    const double slots = demand.dispatched.at(index);
    if (slots < kNoWork) continue;
    bounds.push_back(rate_bound(execution(limit.name + " dispatch"), "dispatch_width." + limit.name,
                                counted(slots, "fused µop"), slots, limit.width));
  }
  if (!model.issue.in_order) return;
  const double alone = model.issue.branches_alone && model.issue.width > 1 ? demand.issued_branches : 0;
  const double others = demand.issued_uops - alone;
  Bound& bound = bounds.emplace_back(
      rate_bound(execution("issue"), "issue.width", counted(others, "µop"), others, model.issue.width));
  if (alone < kNoWork) return;
  bound.reason += fmt::format(" and {} issued alone", counted(alone, "branch µop"));
  bound.cycles += alone;
  bound.need = bound.reason + " need";
}

void add_memory_bounds(std::vector<Bound>& bounds, const Demand& demand, const Prediction& prediction,
                       const model::Memory& memory) {
  if (memory.in_order_width != 0 && demand.accesses > kNoWork) {
    const std::string accesses =
        figure(demand.accesses) == "1" ? "1 access" : figure(demand.accesses) + " accesses";
    bounds.push_back(rate_bound(execution("cache ports"), "memory.in_order_width", accesses, demand.accesses,
                                memory.in_order_width));
  }
  // Stores reach the cache after they retire, so a run from an empty pipeline ends with a queue of them.
  const Stretch& first = prediction.stretches.front();
  const double stores = demand.stores - (first.after == 0 ? memory.store_queue_size * first.weight : 0);
  if (stores < kNoWork) return;
  bounds.push_back(rate_bound(
      execution("cache writes"), memory.store_interval > 1 ? "memory.store_interval" : "memory.store_width",
      counted(stores, "store"), stores, static_cast<double>(memory.store_width) / memory.store_interval));
}

// Retirement is left out where it is at least as wide as rename, whose bound then covers it.
void add_rename_bounds(std::vector<Bound>& bounds, const Demand& demand, const model::Model& model) {
  const auto add = [&](Cause cause, const std::string& stage, int width) {
    bounds.push_back(rate_bound({.kind = Bound::Kind::rename, .cause = cause, .name = stage},
                                stage + ".width", counted(demand.slots, "fused µop"), demand.slots, width));
  };
  add(Cause::rename, "rename", model.rename.width);
  if (model.retire.width < model.rename.width) add(Cause::retire, "retire", model.retire.width);
  if (demand.merges > kNoWork) {
    const std::string stall = counted(model.rename.partial_register_latency, "cycle");
    bounds.push_back(
        {Bound::Kind::rename, Cause::partial_register, "partial registers",
         fmt::format("{} of {}", counted(demand.merges, "stall"), stall),
         demand.merges * model.rename.partial_register_latency, "rename.partial_register_latency",
         counted(demand.merges, "partial register stall") + " of " + stall + verb_for(demand.merges)});
  }
}

// A chain is named for the registers that carry it from one turn of its loop to the next, and for flags and
// memory anywhere along it, which are easily overlooked.
Bound chain_bound(Explanation& explanation, const Tally& tally, const program::Plan& plan,
                  const model::Model& model) {
  const auto address_of = [&](uint32_t id) {
    return original_address(plan, tally.instructions[id].instruction.address);
  };
  std::set<program::Address> rows;
  std::set<std::string> carriers;
  bool has_memory = false;
  for (const ChainLink& link : tally.chain) {
    rows.insert(address_of(link.consumer));
    const auto reg = static_cast<pipeline::Register>(link.reg);
    has_memory |= link.reg == pipeline::kNone;
    const bool runs_back = address_of(link.producer) >= address_of(link.consumer);
    if (lowering::is_flag_group(reg) || (runs_back && !lowering::is_temporary(reg)))
      carriers.insert(lowering::name_of(reg, model, *plan.program.image.target));
  }
  explanation.chain.assign(rows.begin(), rows.end());
  std::vector<std::string> names(carriers.begin(), carriers.end());
  if (has_memory) names.insert(names.begin(), "memory");
  const std::string through = "through " + listed(names, 4);
  return {.name = "chain",
          .reason = names.empty() ? "none found" : through,
          .cycles = tally.chain_cycles,
          .need = names.empty() ? "the longest dependency chain needs"
                                : "the dependency chain " + through + " needs"};
}

}  // namespace

void add_bounds(Explanation& explanation, const Tally& tally, const program::Plan& plan,
                const model::Model& model) {
  Demand demand;
  for (const InstructionTally& entry : tally.instructions) {
    for (const OperationCount& count : entry.variants) demand.add(count, model);
  }
  std::vector<Bound>& bounds = explanation.bounds;
  bounds.push_back(chain_bound(explanation, tally, plan, model));
  add_port_bounds(bounds, demand, model);
  add_issue_bounds(bounds, demand, model);
  add_memory_bounds(bounds, demand, explanation.prediction, model.memory);
  add_rename_bounds(bounds, demand, model);
  std::ranges::copy(front_end_bounds(demand, explanation.prediction.front_end, model),
                    std::back_inserter(bounds));
  explanation.taken_branches = demand.taken_branches;
  const double total = explanation.prediction.cycles_per_unit;
  for (Bound& bound : bounds) {
    bound.cycles = rounded(std::max(bound.cycles, 0.0));
    if (bound.cycles > total && bound.cycles < total * (1 + kEdgeError)) bound.cycles = total;
  }
  std::ranges::stable_sort(bounds, std::greater{}, &Bound::cycles);

  for (size_t port = 0; port < model.ports.size(); ++port) {
    explanation.ports.push_back({model.ports[port], rounded(std::max(tally.port_uops[port], 0.0)),
                                 rounded(std::max(tally.port_cycles[port], 0.0) / model.port_widths[port])});
  }
}

}  // namespace pipescope::analysis
