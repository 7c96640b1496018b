// No register is lost between the decoder and the pipeline, for any form on any model.
#include <gmock/gmock.h>

#include <algorithm>
#include <deque>
#include <set>

#include "lowering/lowering.h"
#include "lowering/operands.h"
#include "model/load.h"
#include "targets/x86/forms.h"
#include "targets/x86/machine.h"
#include "targets/x86/target.h"
#include "tests/support/error_message.h"

namespace pipescope::lowering {
namespace {

struct Reached {
  std::set<Register> read;
  std::set<Register> written;
};

class FormLowerer {
 public:
  explicit FormLowerer(const model::Model& model) : lowering_(model, [](isa::Address) { return "k.s:1"; }) {}

  Reached lower(const isa::Instruction& instruction) {
    instructions_.push_back(instruction);
    instructions_.back().id = instructions_.size() - 1;
    const isa::Executed executed{.instruction = &instructions_.back(), .ends_unit = true};
    std::vector<pipeline::Step> steps;
    lowering_.lower({&executed, 1}, steps);
    Reached reached;
    for (const pipeline::Uop& uop : steps.at(0).operation->uops) {
      reached.read.insert(uop.sources.begin(), uop.sources.end());
      reached.written.insert(uop.results.begin(), uop.results.end());
    }
    return reached;
  }

  const Lowering& lowering() const { return lowering_; }

 private:
  std::deque<isa::Instruction> instructions_;
  Lowering lowering_;
};

std::vector<Register> parts_of(isa::Register reg, const model::Model& model) {
  if (!reg) return {};
  if (reg.file == isa::RegisterFile::general) return {general_register(reg.number)};
  if (reg.file == isa::RegisterFile::mmx) return {mmx_register(reg.number)};
  if (reg.file == isa::RegisterFile::mask) return {mask_register(reg.number)};
  if (8 * reg.bytes <= model.issue.vector_bits) return {vector_register(reg.number, 0)};
  return {vector_register(reg.number, 0), vector_register(reg.number, 1)};
}

// The samples repeat registers, so that one operand could stand in for another that was lost.
isa::Instruction with_distinct_registers(isa::Instruction instruction) {
  uint8_t next = 0;
  for (isa::Operand& operand : instruction.operands) {
    for (isa::Register* reg : {&operand.reg, &operand.base, &operand.index}) {
      if (!*reg || operand.is_implicit) continue;
      reg->number = reg->file >= isa::RegisterFile::mmx ? next++ : 8 + next++;
    }
  }
  return instruction;
}

std::set<std::string> losses_on(const model::Model& model) {
  const isa::CpuIdentity cpu = model.cpu.as_seen();
  FormLowerer lowerer(model);
  std::set<std::string> losses;
  for (const x86::Form& form : x86::sample_forms()) {
    if (!form.instruction.extension.empty() && !cpu.has(form.instruction.extension)) continue;
    if (form.instruction.is_evex && !cpu.has("avx512f")) continue;
    if (form.instruction.mnemonic == "nop") continue;
    const isa::Instruction instruction = with_distinct_registers(form.instruction);
    const Reached reached = lowerer.lower(instruction);
    const auto expect = [&](const std::set<Register>& among, Register reg, const char* verb) {
      const bool is_stack_engines = model.rename.stack_engine && reg == general_register(kStackPointer) &&
                                    moves_stack_pointer(instruction);
      if (!among.contains(reg) && !is_stack_engines)
        losses.insert(form_of(instruction) + verb + name_of(reg, model, *model.cpu.target));
    };
    for (const isa::Operand& operand : instruction.operands) {
      for (const Register reg : parts_of(operand.reg, model)) {
        if (operand.is_read) expect(reached.read, reg, " reads ");
        if (operand.is_written) expect(reached.written, reg, " writes ");
      }
      for (const isa::Register in_address : {operand.base, operand.index}) {
        for (const Register reg : parts_of(in_address, model)) expect(reached.read, reg, " addresses by ");
      }
    }
    for (size_t group = 0; group < model.rename.flag_groups.size(); ++group) {
      const isa::Flags flags = flags_named(model.rename.flag_groups[group]);
      const Register reg = flag_group(static_cast<int>(group));
      if (instruction.flags_read & ~instruction.flags_passed_on & flags) expect(reached.read, reg, " reads ");
      if (instruction.flags_written & flags) expect(reached.written, reg, " writes ");
    }
  }
  return losses;
}

TEST(EveryForm, KeepsItsRegistersOnEveryModel) {
  for (const std::string& name : model::builtin_names()) {
    if (model::builtin_identity(name).target != &x86::target()) continue;
    EXPECT_THAT(losses_on(model::load(name)), testing::IsEmpty()) << name;
  }
}

TEST(EveryForm, KeepsBothHalvesOnACoreThatSplitsVectors) {
  EXPECT_THAT(losses_on(model::load("zen2", {"issue.vector_bits=128"})), testing::IsEmpty());
}

isa::Instruction decoded(const program::Bytes& bytes) {
  return x86::target().decode(bytes, 0, x86::target().universal_cpu());
}

TEST(EveryForm, VzeroallWritesSixteenRegisters) {
  const model::Model model = model::load("zen4");
  EXPECT_EQ(FormLowerer(model).lower(decoded({0xc5, 0xfc, 0x77})).written.size(), 16);
}

}  // namespace
}  // namespace pipescope::lowering
