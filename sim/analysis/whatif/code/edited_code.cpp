#include "analysis/whatif/code/edited_code.h"

#include <algorithm>

#include "lowering/registers.h"

namespace pipescope::analysis {
namespace {

constexpr program::Address kCodeLine = 64;
constexpr program::Address kFarAway = 0x8000'0000;  // where code goes that the profile never saw run
constexpr size_t kFirstSpareRegister =
    static_cast<size_t>(lowering::temporary(lowering::Temporary::stored, 1)) + 1;

// Nothing for flags and temporaries, which the streams share.
RegisterSet bit_of(pipeline::Register reg) {
  const auto from = [&](pipeline::Register first) { return static_cast<int>(reg) - static_cast<int>(first); };
  if (reg >= lowering::flag_group(0)) return 0;
  if (reg >= lowering::mask_register(0))
    return isa::bit_of({isa::RegisterFile::mask}) << from(lowering::mask_register(0));
  if (reg >= lowering::mmx_register(0))
    return isa::bit_of({isa::RegisterFile::mmx}) << from(lowering::mmx_register(0));
  if (reg >= lowering::vector_register(0, 0))
    return isa::bit_of({isa::RegisterFile::vector})
           << from(lowering::vector_register(0, 0)) % isa::kBitsForEachFile;
  return RegisterSet{1} << from(lowering::general_register(0));
}

// The latency is that of the µops that compute, or of the load if there are none.
void set_latency(pipeline::Operation& operation, int latency) {
  using pipeline::UopKind;
  const bool computes = std::ranges::count(operation.uops, UopKind::compute, &pipeline::Uop::kind) != 0;
  for (pipeline::Uop& uop : operation.uops) {
    if (uop.kind != (computes ? UopKind::compute : UopKind::load)) continue;
    uop.latency = latency;
    uop.is_move = false;
  }
}

}  // namespace

EditedCode::EditedCode(const program::Plan& plan, const isa::CpuIdentity& cpu, const CodeProfile& profile,
                       Edits edits)
    : plan_(plan), profile_(profile), edits_(std::move(edits)), trace_(plan, cpu, profile) {
  const Arrangement& arrangement = edits_.arrangement;
  repeats_ = std::max<uint64_t>(1, profile.repeats / arrangement.units_at_once);
  slots_.resize((std::ranges::max(arrangement.layout, {}, &SiteCopy::copy).copy + 1) * profile.sites.size());
  for (size_t slot = 0; slot < arrangement.layout.size(); ++slot)
    slots_[arrangement.layout[slot].copy * profile.sites.size() + arrangement.layout[slot].site] = slot;
  lay_out();
}

// Each instruction follows the one before it. Bytes that never ran between two sites stay between them.
void EditedCode::lay_out() {
  const Arrangement& arrangement = edits_.arrangement;
  program::Address next = 0;
  for (uint64_t repeat = 0; repeat < repeats_; ++repeat) {
    std::optional<SiteNumber> previous;
    for (const auto& [site, copy] : arrangement.layout) {
      isa::Instruction instruction = profile_.sites[site].instruction;
      if (previous && *previous + 1 == site) {
        const isa::Instruction& before = profile_.sites[*previous].instruction;
        next += instruction.address - (before.address + before.length);
      }
      previous = site;
      if (edits_.has_short_encodings) instruction.target->shorten(instruction);
      instruction.twin.reset();
      instruction.id = placed_.size();
      instruction.address = next;
      next += edits_.sites[site].is_removed ? 0 : instruction.length;
      placed_.push_back({std::move(instruction), copy, edits_.sites[site].latency});
    }
  }

  program::Address wanted = profile_.sites[arrangement.loop_head].instruction.address;
  if (edits_.alignment) wanted = wanted / kCodeLine * kCodeLine + *edits_.alignment;
  const program::Address shift = wanted - placed_[slot_of(arrangement.anchor)].instruction.address;
  for (Placed& placed : placed_) placed.instruction.address += shift;
}

const isa::Instruction* EditedCode::place(const Visit& visit) {
  if (visit.site != kUnknownSite)
    return &placed_[repeat_ * edits_.arrangement.layout.size() + slot_of({visit.site, visit.copy})]
                .instruction;
  const auto [stray, is_new] = strays_.try_emplace(visit.executed.instruction->id, placed_.size());
  if (is_new) {
    placed_.push_back({*visit.executed.instruction});
    placed_.back().instruction.twin.reset();
    placed_.back().instruction.id = stray->second;
    placed_.back().instruction.address += kFarAway;
  }
  return &placed_[stray->second].instruction;
}

void EditedCode::start(uint64_t units) {
  std::vector<Visit> visits = trace_.run(units * edits_.arrangement.units_at_once);
  edits_.arrangement.rearrange(visits);
  run_.clear();
  given_ = 0;
  const bool is_snippet = std::holds_alternative<program::SnippetPlan>(plan_.steps);
  for (const Visit& visit : visits) {
    if (visit.site == kUnknownSite || !edits_.sites[visit.site].is_removed) {
      const isa::Instruction* instruction = place(visit);
      if (!run_.empty() && !run_.back().ends_unit) run_.back().next_address = instruction->address;
      run_.push_back(visit.executed);
      run_.back().instruction = instruction;
    }
    if (!visit.executed.ends_unit) continue;
    if (run_.empty()) throw InputError(plan_.program.name + ": no instruction would be left");
    run_.back().ends_unit = true;
    repeat_ = (repeat_ + 1) % repeats_;
    if (is_snippet) run_.back().next_address = place(visits.front())->address;
  }
}

size_t EditedCode::fill(std::span<isa::Executed> out) {
  const size_t count = std::min(out.size(), run_.size() - given_);
  std::copy_n(run_.begin() + given_, count, out.begin());
  given_ += count;
  return count;
}

void EditedCode::adjust(std::span<pipeline::Step> steps) {
  const bool has_streams = edits_.arrangement.own_registers != 0;
  for (pipeline::Step& step : steps) {
    const Placed& placed = placed_[step.operation->id];
    if (placed.latency == 0 && (!has_streams || placed.copy < 2)) continue;
    const auto [entry, is_new] = operations_.try_emplace(step.operation);
    if (is_new) entry->second = edited(*step.operation);
    step.operation = &entry->second;
  }
}

pipeline::Operation EditedCode::edited(const pipeline::Operation& operation) {
  const Placed& placed = placed_[operation.id];
  pipeline::Operation result = operation;
  if (placed.latency != 0) set_latency(result, placed.latency);
  if (placed.copy < 2) return result;
  for (pipeline::Uop& uop : result.uops) {
    uop.sources = pipeline::SourceList(renumbered(uop.sources, placed.copy));
    uop.results = renumbered(uop.results, placed.copy);
  }
  return result;
}

pipeline::RegisterList EditedCode::renumbered(std::span<const pipeline::Register> registers, uint8_t copy) {
  pipeline::RegisterList result;
  for (const pipeline::Register reg : registers) {
    if ((bit_of(reg) & edits_.arrangement.own_registers) == 0) {
      result.add(reg);
      continue;
    }
    const auto spare = static_cast<pipeline::Register>(kFirstSpareRegister + own_registers_.size());
    result.add(own_registers_.try_emplace(copy << 8 | static_cast<int>(reg), spare).first->second);
    if (kFirstSpareRegister + own_registers_.size() > pipeline::kRegisters)
      throw InputError(plan_.program.name + ": so many streams need more registers than the simulator has");
  }
  return result;
}

}  // namespace pipescope::analysis
