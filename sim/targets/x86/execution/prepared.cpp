#include "targets/x86/execution/prepared.h"

#include <algorithm>

#include "targets/x86/decoding/decoder.h"
#include "targets/x86/execution/masking.h"
#include "targets/x86/families/catalogue.h"

namespace pipescope::x86 {
namespace {

constexpr uint64_t kNoRegister = 0;

uint8_t* storage_of(Cpu& cpu, Register reg) {
  if (reg.file == RegisterFile::vector) return cpu.vector[reg.number].data();
  if (reg.file == RegisterFile::mmx) return cpu.mmx[reg.number].data();
  if (reg.file == RegisterFile::mask) return reinterpret_cast<uint8_t*>(&cpu.mask[reg.number]);
  return reinterpret_cast<uint8_t*>(&cpu.general[reg.number]) + reg.is_high_byte;
}

// The operands that a handler sees. Vector handlers see three, as VEX has them: `paddb a,b` is `paddb a,a,b`.
std::vector<const Operand*> slots_of(const Instruction& instruction, const Meaning& meaning) {
  std::vector<const Operand*> slots;
  for (const Operand& operand : instruction.operands) {
    const bool is_left_out = meaning.is_vector && operand.kind == Operand::Kind::immediate;
    if (!operand.is_implicit && !is_left_out) slots.push_back(&operand);
  }
  while (meaning.is_vector && !slots.empty() && slots.size() < 3) slots.insert(slots.begin(), slots.front());
  return slots;
}

}  // namespace

Prepared::Prepared(Cpu& owner, const Decoded& decoded)
    : cpu(owner),
      instruction(decoded.instruction),
      address(instruction.address),
      length(instruction.length),
      base(&kNoRegister),
      index(&kNoRegister),
      address_mask(decoded.has_short_addresses ? UINT32_MAX : UINT64_MAX),
      alignment(instruction.alignment),
      repeats_while_equal(!decoded.has_repne),
      origin(&decoded) {
  const Meaning& meaning = *decoded.meaning;
  handler = meaning.handler_for(decoded.operand_bytes);
  operands.fill(cpu.vector[0].data());  // xmm0 is the implicit last operand of blendvps and sha256rnds2

  const std::vector<const Operand*> slots = slots_of(instruction, meaning);
  for (size_t slot = 0; slot < slots.size(); ++slot) bind(slot, *slots[slot], meaning.accesses_memory_itself);

  for (const Operand& operand : instruction.operands) {
    if (operand.is_fs_relative) segment_base = cpu.thread_block;
    if (operand.kind == Operand::Kind::immediate || operand.kind == Operand::Kind::target) {
      immediate = operand.value;
      has_immediate = true;
    } else if (operand.reg.file != RegisterFile::general) {
      vector_bytes = std::max({vector_bytes, operand.bytes, operand.index.bytes});
    }
  }
  clears_upper_bytes = instruction.is_vex && !slots.empty() && slots[0]->is_written &&
                       (slots[0]->reg.bytes == 16 || slots[0]->reg.bytes == 32);
  if (instruction.is_masked()) mask = &cpu.mask[instruction.operands.back().reg.number];
  if (instruction.is_evex) add_evex_features(*this);
}

void Prepared::bind(int slot, const Operand& operand, bool accesses_memory_itself) {
  sizes[slot] = operand.bytes;
  switch (operand.kind) {
    case Operand::Kind::reg:
      operands[slot] = storage_of(cpu, operand.reg);
      break;
    case Operand::Kind::immediate:
    case Operand::Kind::target:
      operands[slot] = reinterpret_cast<uint8_t*>(&immediate);
      sizes[slot] = sizeof immediate;
      break;
    case Operand::Kind::memory:
      if (memory_slot == kNoSlot && !accesses_memory_itself) memory_slot = slot;
      loads = operand.is_read;
      stores = operand.is_written;
      [[fallthrough]];
    case Operand::Kind::address:
      bind_address(operand);
      break;
  }
}

void Prepared::bind_address(const Operand& operand) {
  if (operand.base) base = &cpu.general[operand.base.number];
  if (operand.index.file == RegisterFile::general) index = &cpu.general[operand.index.number];
  scale = operand.scale;
  displacement = operand.value;
}

}  // namespace pipescope::x86
