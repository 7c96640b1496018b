#include "lowering/operands.h"

#include <algorithm>
#include <utility>

namespace pipescope::lowering {

using Kind = isa::Operand::Kind;
using isa::RegisterFile;

RegisterList address_registers(const isa::Operand& operand, const model::Model& model) {
  RegisterList list;
  if (operand.base) list.add(general_register(operand.base.number));
  if (operand.index.file == RegisterFile::general) list.add(general_register(operand.index.number));
  if (operand.index.file != RegisterFile::vector) return list;
  list.add(vector_register(operand.index.number, 0));
  if (8 * operand.index.bytes > model.issue.vector_bits) list.add(vector_register(operand.index.number, 1));
  return list;
}

Operands::Operands(const isa::Instruction& instruction, const model::InstructionGroup& group,
                   const model::Model& model, int half)
    : instruction_(instruction),
      model_(model),
      half_(half),
      sources_(instruction.operands.size()),
      results_(instruction.operands.size()) {
  Temporary next_loaded = Temporary::loaded;
  for (size_t place = 0; place < instruction.operands.size(); ++place) {
    const isa::Operand& operand = instruction.operands[place];
    if (operand.kind == Kind::reg) add_register(place, group);
    if (operand.kind == Kind::address && instruction.action != isa::Action::nop)
      sources_[place] = address_registers(operand, model);
    if (operand.kind != Kind::memory) continue;
    const int part = half == 1 && 8 * operand.bytes > model.issue.vector_bits ? 1 : 0;
    if (operand.is_read)
      sources_[place].add(temporary(std::exchange(next_loaded, Temporary::loaded_second), part));
    if (operand.is_written) results_[place].add(temporary(Temporary::stored, part));
  }
  add_flags();
}

void Operands::add_register(size_t place, const model::InstructionGroup& group) {
  const isa::Operand& operand = instruction_.operands[place];
  if (operand.is_stepped) return pointers_.add(general_register(operand.reg.number));

  const bool is_narrow = operand.reg.file == RegisterFile::general && operand.reg.bytes < 4;
  const bool merges = is_narrow && (operand.reg.is_high_byte || !model_.rename.separate_partial_registers);
  const bool is_idiom = group.same_sources != model::SameSources::dependent && has_same_sources(instruction_);
  const bool is_crossed = group.halves == model::Halves::crossed;
  if ((operand.is_read && !is_idiom) || (operand.is_written && (merges || group.reads_destination))) {
    sources_[place] = renamed(operand.reg, is_crossed);
  }
  // Crossed halves both read the old value, so the second writes for both.
  if (operand.is_written && (!is_crossed || half_ != 0)) results_[place] = renamed(operand.reg, is_crossed);
}

RegisterList Operands::renamed(isa::Register reg, bool both_halves) const {
  RegisterList list;
  if (reg.file == RegisterFile::general) list.add(general_register(reg.number));
  if (reg.file == RegisterFile::mmx) list.add(mmx_register(reg.number));
  if (reg.file == RegisterFile::mask) list.add(mask_register(reg.number));
  if (reg.file != RegisterFile::vector) return list;

  const bool has_halves = 8 * reg.bytes > model_.issue.vector_bits;
  if (!has_halves || both_halves || half_ != 1) list.add(vector_register(reg.number, 0));
  if (has_halves && (both_halves || half_ != 0)) list.add(vector_register(reg.number, 1));
  return list;
}

void Operands::add_flags() {
  // A core that stalls on partial flags does so instead of merging them.
  const bool merges = model_.rename.partial_flags_latency == 0;
  const isa::Flags read = instruction_.flags_read & ~(merges ? 0 : instruction_.flags_passed_on);
  for (size_t index = 0; index < model_.rename.flag_groups.size(); ++index) {
    const isa::Flags group = flags_named(model_.rename.flag_groups[index]);
    const isa::Flags written = instruction_.flags_written & group;
    if (written != 0) flag_results_.add(flag_group(static_cast<int>(index)));
    if ((read & group) != 0 || (merges && written != 0 && written != group))
      flag_sources_.add(flag_group(static_cast<int>(index)));
  }
}

RegisterList Operands::named(std::string_view name, const std::vector<RegisterList>& lists,
                             const RegisterList& flags) const {
  if (name == "flags") return flags;
  if (name == "mask") return instruction_.is_masked() ? lists.back() : RegisterList{};
  RegisterList list;
  if (name == "base" || name == "index") {
    for (const isa::Operand& operand : instruction_.operands) {
      const isa::Register reg = name == "base" ? operand.base : operand.index;
      if (operand.kind == Kind::address && reg && &lists == &sources_) list.add(general_register(reg.number));
    }
    return list;
  }
  if (name.starts_with('t')) {
    list.add(temporary(static_cast<Temporary>(name[1] - '0'), std::max(half_, 0)));
    return list;
  }
  const int implied = name == "rax" ? 0 : (name == "rcx" ? 1 : 2);
  const auto is_implied = [&](const isa::Operand& operand) {
    return operand.kind == Kind::reg && operand.reg.file == RegisterFile::general &&
           operand.reg.number == implied;
  };
  for (size_t place = 0; place < lists.size(); ++place) {
    const bool is_numbered = name.starts_with("op") && static_cast<size_t>(name[2] - '1') == place;
    if (name == "in" || name == "out" || is_numbered ||
        (name.starts_with('r') && is_implied(instruction_.operands[place]))) {
      list.add(lists[place]);
    }
  }
  return list;
}

}  // namespace pipescope::lowering
