#include "lowering/history.h"

#include <algorithm>
#include <bit>

#include "lowering/operands.h"
#include "lowering/translate.h"
#include "lowering/uops.h"

namespace pipescope::lowering {
namespace {

using Kind = isa::Operand::Kind;
using pipeline::Uop;
using pipeline::UopKind;

uint32_t general_bit(isa::Register reg) {
  return reg.file == isa::RegisterFile::general ? 1U << reg.number : 0;
}

void note_registers(Effects& effects, const isa::Instruction& instruction,
                    const model::InstructionGroup& group, const model::Model& model) {
  const bool moves_stack = moves_stack_pointer(instruction);
  const bool zeroes = group.same_sources != model::SameSources::dependent && has_same_sources(instruction) &&
                      instruction.flags_read == 0;
  for (const isa::Operand& operand : instruction.operands) {
    if (moves_stack && operand.is_implicit) continue;
    effects.wide_reads |= general_bit(operand.base) | general_bit(operand.index);
    if (operand.kind != Kind::reg) continue;
    const bool is_wide = operand.reg.bytes >= 4;
    if (operand.is_read && is_wide && !zeroes) effects.wide_reads |= general_bit(operand.reg);
    const bool is_separate = model.rename.separate_partial_registers ||
                             (model.rename.separate_high_bytes && operand.reg.is_high_byte);
    if (operand.is_written && (is_wide || is_separate))
      (is_wide ? effects.full_writes : effects.narrow_writes) |= general_bit(operand.reg);
  }
  // Even a core that makes `xor eax,eax` wait for eax notes that the upper bits are then zero.
  const bool clears =
      has_same_sources(instruction) && instruction.flags_read == 0 &&
      (instruction.action == isa::Action::bit_xor || instruction.action == isa::Action::subtract);
  if (clears && !model.rename.separate_high_bytes) effects.zeroed = effects.full_writes;

  effects.moves_stack = moves_stack && model.rename.stack_engine;
  effects.reads_stack_pointer = (effects.wide_reads >> kStackPointer & 1) != 0;
  effects.writes_stack_pointer = (effects.full_writes >> kStackPointer & 1) != 0;
}

void note_pointers(Effects& effects, const isa::Instruction& instruction, const pipeline::Operation& plain,
                   const model::Memory& figures) {
  if (plain.uops.size() == 1 && plain.uops.front().kind == UopKind::load)
    effects.loaded = effects.full_writes;
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.kind == Kind::memory && operand.is_read && !operand.index && operand.value >= 0 &&
        operand.value < figures.chased_bytes)
      effects.chased_base = general_bit(operand.base);
  }
}

void note_upper_halves(Effects& effects, const isa::Instruction& instruction) {
  effects.cleans_upper_halves = instruction.clears_upper_halves;
  for (const isa::Operand& operand : instruction.operands) {
    if (operand.reg.file != isa::RegisterFile::vector || !operand.is_written || operand.reg.number >= 16)
      continue;
    // Only what zeroes them all has such results that are not in its text.
    (operand.is_implicit ? effects.cleans_upper_halves : effects.dirties_upper_halves) |=
        operand.reg.bytes > 16;
    effects.keeps_upper_half = !instruction.is_vex;
  }
}

void merge_upper_half(pipeline::Operation& operation) {
  for (Uop& uop : operation.uops) {
    if (uop.kind != UopKind::compute || uop.ports == 0) continue;
    for (const Register result : uop.results) {
      if (result >= vector_register(0, 0) && result < mmx_register(0)) uop.sources.add(result);
    }
    uop.is_move = false;
  }
}

void shorten_division(pipeline::Operation& operation, int cycles) {
  const auto time = [](const Uop& uop) { return uop.kind == UopKind::compute ? uop.latency : 0; };
  Uop& divider = *std::ranges::max_element(operation.uops, {}, time);
  divider.latency = std::max(divider.latency - cycles, 1);
  // No table gives the rate of short divisions, so two are taken to overlap at most, as long ones do.
  divider.busy = std::min<int>(divider.busy, std::max(divider.busy - cycles, divider.latency / 2 + 1));
}

}  // namespace

Effects effects_of(const isa::Instruction& instruction, const model::InstructionGroup& group,
                   const pipeline::Operation& plain, const model::Model& model) {
  Effects effects;
  note_registers(effects, instruction, group, model);

  if (model.rename.partial_flags_latency != 0)
    effects.flags_needed = instruction.flags_read & ~instruction.flags_passed_on;
  effects.flags_kept = instruction.flags_written == 0 ? isa::kStatusFlags : 0;
  effects.flags_made = group.partial_flags ? 0 : instruction.flags_written;
  effects.is_tracked = model.rename.partial_flags_latency != 0 || model.rename.separate_partial_registers ||
                       model.rename.separate_high_bytes || effects.moves_stack ||
                       effects.reads_stack_pointer || effects.writes_stack_pointer;

  if (model.memory.computed_base_latency != 0) note_pointers(effects, instruction, plain, model.memory);
  if (model.rename.merges_upper_halves) note_upper_halves(effects, instruction);
  const bool is_move = group.eliminated && plain.uops.front().is_move;
  effects.may_stay_a_move = is_move && model.rename.eliminated_percent < 100;
  if (model.rename.shared_registers != 0 && is_move && effects.full_writes != 0)
    effects.shared = general_bit(instruction.operands.back().reg);
  effects.is_fast_string = is_fast_string(instruction, model);
  effects.quotient_bits = instruction.action == isa::Action::divide ? group.quotient_bits : 0;
  if (effects.quotient_bits != 0) effects.dividend_bits = 8 * instruction.operands.front().bytes;
  effects.borrows_ports = model.issue.lent_ports != 0 && vector_bytes_of(instruction) > 32;
  effects.may_lack_ports = std::ranges::any_of(
      plain.uops, [&](const Uop& uop) { return uop.is_vector && (uop.ports & model.issue.lent_ports) != 0; });
  effects.is_tracked |= effects.borrows_ports || effects.may_lack_ports || instruction.elements != 0;
  const bool follows_writes = model.memory.computed_base_latency != 0 || model.rename.shared_registers != 0;
  effects.is_tracked |= (follows_writes && effects.full_writes != 0) || effects.chased_base != 0 ||
                        effects.may_stay_a_move || effects.dirties_upper_halves ||
                        effects.cleans_upper_halves || effects.keeps_upper_half || effects.is_fast_string ||
                        effects.quotient_bits != 0;
  return effects;
}

bool is_fast_string(const isa::Instruction& instruction, const model::Model& model) {
  return instruction.is_repeated && model.memory.string_bytes != 0 &&
         std::ranges::any_of(instruction.operands, [](const isa::Operand& operand) {
           return operand.kind == Kind::memory && operand.is_written;
         });
}

Context History::advance(const Effects& effects, const isa::Executed& executed) {
  Context context;
  context.syncs_stack = has_stack_offset_ && effects.reads_stack_pointer;
  has_stack_offset_ = effects.moves_stack ||
                      (has_stack_offset_ && !effects.reads_stack_pointer && !effects.writes_stack_pointer);

  context.merged_registers = effects.wide_reads & partly_written_;
  known_zero_ = (known_zero_ & ~effects.full_writes) | effects.zeroed;
  partly_written_ =
      (partly_written_ & ~effects.wide_reads & ~effects.full_writes) | (effects.narrow_writes & ~known_zero_);

  context.stalls_on_flags = (effects.flags_needed & ~whole_flags_) != 0;
  whole_flags_ = ((context.stalls_on_flags ? isa::kStatusFlags : whole_flags_) & effects.flags_kept) |
                 effects.flags_made;

  context.chases_pointer = (effects.chased_base & loaded_) != 0;
  loaded_ = (loaded_ & ~effects.full_writes) | effects.loaded;
  context.merges_upper_half = effects.keeps_upper_half && has_dirty_upper_halves_;
  has_dirty_upper_halves_ =
      effects.dirties_upper_halves || (has_dirty_upper_halves_ && !effects.cleans_upper_halves);
  if (most_shared_ != 0) context.keeps_move = !share(effects);
  if (effects.may_stay_a_move) context.keeps_move |= is_next_to_fail();

  context.lacks_lent_ports = effects.may_lack_ports && loan_left_ > 0;
  loan_left_ = effects.borrows_ports ? loan_length_ : loan_left_ - (context.lacks_lent_ports ? 1 : 0);
  context.pays_for_string = effects.is_fast_string && executed.next_address != executed.instruction->address;
  if (const int step = effects.quotient_bits; step != 0)
    context.saved_cycles = (effects.dividend_bits + step - 1) / step -
                           (std::max<int>(executed.quotient_bits, 1) + step - 1) / step;
  return context;
}

// Which moves a core fails to eliminate is not known, so the failures are spread evenly.
bool History::is_next_to_fail() {
  failures_due_ += 100 - eliminated_percent_;
  const bool fails = failures_due_ >= 100;
  failures_due_ %= 100;
  return fails;
}

// A shared value keeps its entry until all its registers are overwritten. Returns false for a move that finds
// none free.
bool History::share(const Effects& effects) {
  const std::span entries = std::span(sharers_).first(most_shared_);
  for (uint32_t& sharers : entries) sharers &= ~effects.full_writes;
  if (effects.shared == 0) return true;
  const auto unused = std::ranges::find(entries, 0);
  if (unused == entries.end()) return false;
  const auto known =
      std::ranges::find_if(entries, [&](uint32_t sharers) { return (sharers & effects.shared) != 0; });
  *(known == entries.end() ? unused : known) |= effects.shared | effects.full_writes;
  return true;
}

void apply(const Context& context, pipeline::Operation& operation, const model::Model& model) {
  for (Uop& uop : operation.uops) {
    if (context.chases_pointer && uop.kind == UopKind::load)
      uop.latency -= model.memory.computed_base_latency;
    if (context.keeps_move) uop.is_move = false;
    if (context.lacks_lent_ports) avoid_ports(uop, model.issue.lent_ports);
  }
  if (context.merges_upper_half) merge_upper_half(operation);
  if (context.saved_cycles != 0) shorten_division(operation, context.saved_cycles);
  if (context.pays_for_string && model.memory.string_latency != 0) {
    // Nothing more is delivered while the microcode starts; µops that are already in flight go on.
    operation.is_microcoded = true;
    operation.start_up_cycles = model.memory.string_latency;
  }
  if (context.syncs_stack) prepend_update(operation, general_register(kStackPointer), model);
  for (unsigned rest = context.merged_registers; rest != 0; rest &= rest - 1) {
    prepend_update(operation, general_register(std::countr_zero(rest)), model);
    operation.rename_stall = model.rename.partial_register_latency;
  }
  for (size_t group = 0; context.stalls_on_flags && group < model.rename.flag_groups.size(); ++group) {
    operation.awaits_retirement.add(flag_group(static_cast<int>(group)));
  }
}

}  // namespace pipescope::lowering
