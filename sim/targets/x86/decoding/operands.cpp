#include "targets/x86/decoding/operands.h"

#include <algorithm>

#include "isa/register_use.h"

namespace pipescope::x86 {
namespace {

using Kind = Operand::Kind;

Operand implicit_register(Register reg, bool is_read) {
  return {.bytes = reg.bytes, .is_read = is_read, .is_written = true, .is_implicit = true, .reg = reg};
}

void describe_register(const ZydisDecodedOperand& source, bool is_vex, Operand& operand) {
  operand.reg = register_from(source.reg.value);
  operand.bytes = operand.reg.bytes;
  const bool may_keep_value = source.actions & ZYDIS_OPERAND_ACTION_CONDWRITE;
  const bool merges_lanes = operand.reg.file == RegisterFile::vector && source.size < 128 && !is_vex;
  operand.is_read |= operand.is_written && (may_keep_value || merges_lanes);
}

void describe_memory(const ZydisInstruction& parsed, const ZydisDecodedOperand& source, Address next,
                     Operand& operand) {
  operand.kind = source.mem.type == ZYDIS_MEMOP_TYPE_AGEN ? Kind::address : Kind::memory;
  operand.base = register_from(source.mem.base);
  operand.index = register_from(source.mem.index);
  operand.scale = source.mem.scale;
  operand.is_broadcast = parsed.is_evex() && parsed.raw.evex.b != 0;
  operand.is_rip_relative = source.mem.base == ZYDIS_REGISTER_RIP || source.mem.base == ZYDIS_REGISTER_EIP;
  operand.is_fs_relative = source.mem.segment == parsed.thread_segment() && operand.kind == Kind::memory;
  operand.value = source.mem.disp.value + (operand.is_rip_relative ? next : 0);
  // Zydis puts the slot that is pushed to at [rsp].
  if (operand.is_implicit && operand.is_written && bit_of(operand.base) == kStackPointerBit) {
    operand.value = -operand.bytes;
  }
}

Operand operand_from(const ZydisInstruction& parsed, const ZydisDecodedOperand& source, Address next) {
  Operand operand{.bytes = uint8_t(source.size / 8),
                  .is_read = (source.actions & ZYDIS_OPERAND_ACTION_MASK_READ) != 0,
                  .is_written = (source.actions & ZYDIS_OPERAND_ACTION_MASK_WRITE) != 0,
                  .is_implicit = source.visibility == ZYDIS_OPERAND_VISIBILITY_HIDDEN};
  if (source.type == ZYDIS_OPERAND_TYPE_REGISTER) {
    describe_register(source, parsed.is_vex(), operand);
  } else if (source.type == ZYDIS_OPERAND_TYPE_MEMORY) {
    describe_memory(parsed, source, next, operand);
  } else {
    operand.kind = source.imm.is_relative ? Kind::target : Kind::immediate;
    operand.bytes = parsed.raw.imm[parsed.mnemonic == ZYDIS_MNEMONIC_ENTER ? source.id : 0].size / 8;
    operand.value = source.imm.value.u + (source.imm.is_relative ? next : 0);
  }
  return operand;
}

// A nop's operand only pads it.
void correct_nop(std::vector<Operand>& operands) {
  if (operands.empty()) return;
  operands.resize(1);
  Operand& padding = operands[0];
  padding = {.kind = padding.reg ? Kind::reg : Kind::address, .bytes = padding.bytes, .reg = padding.reg};
}

// Every string instruction steps the pointers that it uses; Zydis lists that for only some.
void correct_string(std::vector<Operand>& operands) {
  for (size_t i = 0; i < 2; ++i) {
    const Register pointer = operands[i].base;
    if (pointer && std::ranges::find(operands, pointer, &Operand::reg) == operands.end()) {
      operands.push_back(implicit_register(pointer, true));
    }
  }
}

void correct(const ZydisInstruction& parsed, std::vector<Operand>& operands) {
  if (parsed.meta.category == ZYDIS_CATEGORY_STRINGOP) correct_string(operands);
  if (parsed.meta.category == ZYDIS_CATEGORY_PREFETCH || parsed.mnemonic == ZYDIS_MNEMONIC_CLFLUSH) {
    operands[0].kind = Kind::address;
  }
  switch (parsed.mnemonic) {
    case ZYDIS_MNEMONIC_NOP:
    case ZYDIS_MNEMONIC_RDSSPD:
    case ZYDIS_MNEMONIC_RDSSPQ:
      correct_nop(operands);
      break;
    case ZYDIS_MNEMONIC_BSF:  // a source of 0 leaves the destination alone
    case ZYDIS_MNEMONIC_BSR:
      operands[0].is_read = true;
      break;
    case ZYDIS_MNEMONIC_LEAVE:
      std::ranges::find(operands, kStackPointerBit, [](const Operand& each) {
        return bit_of(each.reg);
      })->is_read = false;
      break;
    case ZYDIS_MNEMONIC_XLAT:
      operands[0].index = register_from(ZYDIS_REGISTER_AL);
      operands[0].scale = 1;
      break;
    case ZYDIS_MNEMONIC_VZEROALL:
      for (uint8_t i = 0, count = parsed.mode() == Mode::bits32 ? 8 : 16; i < count; ++i)
        operands.push_back(implicit_register({RegisterFile::vector, i, 32}, false));
      break;
    default:
      break;
  }
  for (Operand& operand : operands) {
    if (operand.kind == Kind::address) operand.is_read = operand.is_written = false;
  }
}

}  // namespace

Register register_from(ZydisRegister reg) {
  const auto number = uint8_t(ZydisRegisterGetId(reg));
  switch (ZydisRegisterGetClass(reg)) {
    case ZYDIS_REGCLASS_GPR8:  // Zydis counts al to bl, ah to bh, then spl onward
      return {RegisterFile::general, uint8_t(number < 4 ? number : number - 4), 1, number >= 4 && number < 8};
    case ZYDIS_REGCLASS_GPR16:
      return {RegisterFile::general, number, 2};
    case ZYDIS_REGCLASS_GPR32:
      return {RegisterFile::general, number, 4};
    case ZYDIS_REGCLASS_GPR64:
      return {RegisterFile::general, number, 8};
    case ZYDIS_REGCLASS_MMX:
      return {RegisterFile::mmx, number, 8};
    case ZYDIS_REGCLASS_XMM:
      return {RegisterFile::vector, number, 16};
    case ZYDIS_REGCLASS_YMM:
      return {RegisterFile::vector, number, 32};
    case ZYDIS_REGCLASS_ZMM:
      return {RegisterFile::vector, number, 64};
    case ZYDIS_REGCLASS_MASK:
      return {RegisterFile::mask, number, 8};
    default:
      return {};
  }
}

void list_operands(const ZydisInstruction& parsed, Instruction& instruction) {
  instruction.operands.reserve(parsed.operand_count);
  std::optional<Operand> write_mask;
  for (const ZydisDecodedOperand& source : std::span(parsed.operands.data(), parsed.operand_count)) {
    const Operand operand = operand_from(parsed, source, instruction.address + instruction.length);
    if (source.encoding == ZYDIS_OPERAND_ENCODING_MASK) {
      write_mask = operand;
    } else if (operand.kind != Kind::reg || operand.reg) {
      instruction.operands.push_back(operand);
    }
  }
  if (write_mask && write_mask->reg.number != 0) {  // k0 stands for no mask
    write_mask->is_implicit = write_mask->is_write_mask = true;
    instruction.operands.push_back(*write_mask);
  }
  correct(parsed, instruction.operands);
}

void list_flags(const ZydisInstruction& parsed, Instruction& instruction) {
  if (!parsed.cpu_flags) return;
  const ZydisAccessedFlags& flags = *parsed.cpu_flags;
  instruction.flags_read = flags.tested & kStatusFlags;
  instruction.flags_written = (flags.modified | flags.set_0 | flags.set_1 | flags.undefined) & kStatusFlags;

  for (const auto test : {ZYDIS_MNEMONIC_VPTEST, ZYDIS_MNEMONIC_VTESTPS, ZYDIS_MNEMONIC_VTESTPD}) {
    if (parsed.mnemonic == test) instruction.flags_written = kStatusFlags;  // Zydis omits those cleared
  }

  // A count of 0 leaves the flags alone.
  bool count_may_be_zero = instruction.is_repeated;
  if (instruction.is_repeated) instruction.flags_read = 0;  // repe tests the flag that it has just set
  if (parsed.meta.category == ZYDIS_CATEGORY_SHIFT || parsed.meta.category == ZYDIS_CATEGORY_ROTATE) {
    const Operand& count = instruction.operands.back();
    count_may_be_zero = count.kind == Kind::reg;
    const int mask = instruction.operands[0].bytes == 8 ? 63 : 31;
    if (!count_may_be_zero && (count.value & mask) == 0) instruction.flags_written = 0;
  }
  if (count_may_be_zero) {
    instruction.flags_passed_on = instruction.flags_written & ~instruction.flags_read;
    instruction.flags_read |= instruction.flags_passed_on;
  }
}

}  // namespace pipescope::x86
