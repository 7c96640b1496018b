#include "targets/x86/decoding/decoder.h"

#include <Zydis/Formatter.h>
#include <fmt/core.h>

#include <algorithm>

#include "targets/guest/trap.h"
#include "targets/x86/decoding/evex.h"
#include "targets/x86/decoding/operands.h"
#include "targets/x86/decoding/refusal.h"
#include "targets/x86/decoding/traits.h"
#include "targets/x86/extensions.h"
#include "targets/x86/families/catalogue.h"
#include "targets/x86/target.h"

namespace pipescope::x86 {
namespace {

ZydisFormatter make_formatter() {
  ZydisFormatter formatter;
  ZydisFormatterInit(&formatter, ZYDIS_FORMATTER_STYLE_INTEL);
  ZydisFormatterSetProperty(&formatter, ZYDIS_FORMATTER_PROP_HEX_UPPERCASE, ZYAN_FALSE);
  for (const auto padding : {ZYDIS_FORMATTER_PROP_ADDR_PADDING_ABSOLUTE, ZYDIS_FORMATTER_PROP_DISP_PADDING,
                             ZYDIS_FORMATTER_PROP_IMM_PADDING}) {
    ZydisFormatterSetProperty(&formatter, padding, ZYDIS_PADDING_DISABLED);
  }
  return formatter;
}

std::string text_of(const ZydisInstruction& parsed, Address address) {
  static const ZydisFormatter formatter = make_formatter();
  std::array<char, 256> text{};
  ZydisFormatterFormatInstruction(&formatter, &parsed, parsed.operands.data(), parsed.operand_count_visible,
                                  text.data(), text.size(), address, nullptr);
  return text.data();
}

Branch branch_of(const ZydisInstruction& parsed) {
  const auto is_direct = [&] { return parsed.operands[0].type == ZYDIS_OPERAND_TYPE_IMMEDIATE; };
  switch (parsed.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
      return Branch::conditional;
    case ZYDIS_CATEGORY_UNCOND_BR:
      return is_direct() ? Branch::jump : Branch::indirect_jump;
    case ZYDIS_CATEGORY_CALL:
      return is_direct() ? Branch::call : Branch::indirect_call;
    case ZYDIS_CATEGORY_RET:
      return Branch::ret;
    default:
      return Branch::none;
  }
}

// 66 shortens a 32-bit immediate, and 67 a 64-bit absolute address.
bool has_length_changing_prefix(const ZydisInstruction& parsed) {
  const bool always_has_word =
      parsed.mnemonic == ZYDIS_MNEMONIC_RET || parsed.mnemonic == ZYDIS_MNEMONIC_ENTER;
  return (parsed.raw.imm[0].size == 16 && !always_has_word) ||
         (parsed.has(ZYDIS_ATTRIB_HAS_ADDRESSSIZE) && parsed.raw.disp.size != 0 &&
          !parsed.has(ZYDIS_ATTRIB_HAS_MODRM));
}

// Segment, control and debug registers, and the segment that is not the thread's, belong to the operating
// system.
bool names_system_state(const ZydisInstruction& parsed) {
  const std::span visible(parsed.operands.data(), parsed.operand_count_visible);
  return std::ranges::any_of(visible, [&](const ZydisDecodedOperand& operand) {
    const ZydisRegister segment = operand.mem.segment;
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY)
      return (segment == ZYDIS_REGISTER_FS || segment == ZYDIS_REGISTER_GS) &&
             segment != parsed.thread_segment();
    return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && !register_from(operand.reg.value);
  });
}

// No compiler emits enter with a nesting level, or 16-bit frames.
bool is_exotic_frame(const ZydisInstruction& parsed) {
  if (parsed.mnemonic != ZYDIS_MNEMONIC_ENTER && parsed.mnemonic != ZYDIS_MNEMONIC_LEAVE) return false;
  return parsed.operand_width == 16 || parsed.raw.imm[1].value.u != 0;
}

// It would cut the instruction pointer to 16 bits.
bool is_short_branch(const ZydisInstruction& parsed) {
  return parsed.mode() == Mode::bits32 && parsed.operand_width == 16 && branch_of(parsed) != Branch::none;
}

// Encodings that Zydis accepts and ordinary CPUs do not: the Xeon Phi's, and prefetchw of a register.
bool is_foreign(const ZydisInstruction& parsed) {
  return parsed.mnemonic == ZYDIS_MNEMONIC_VPREFETCHNTA ||
         (parsed.mnemonic == ZYDIS_MNEMONIC_LZCNT && parsed.is_vex()) ||
         (parsed.meta.isa_set == ZYDIS_ISA_SET_PREFETCH_NOP && parsed.mnemonic == ZYDIS_MNEMONIC_NOP);
}

// With 32-bit addresses, Zydis 4.0 takes the encoding of "no base" for r13d if REX.B is set.
void correct_missing_base(ZydisInstruction& parsed) {
  if (!parsed.has(ZYDIS_ATTRIB_HAS_SIB) || parsed.raw.modrm.mod != 0 || parsed.raw.sib.base != 5) return;
  for (ZydisDecodedOperand& operand : std::span(parsed.operands.data(), parsed.operand_count_visible)) {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
    operand.mem.base = ZYDIS_REGISTER_NONE;
    operand.mem.disp = {ZYAN_TRUE, parsed.raw.disp.value};
  }
}

Instruction describe(const ZydisInstruction& parsed, Address address) {
  Instruction instruction{
      .target = &target(parsed.mode()),
      .address = address,
      .length = parsed.length,
      .mnemonic = ZydisMnemonicGetString(parsed.mnemonic),
      .extension = extension_of(parsed),
      .encoding_extension = encoding_extension_of(parsed),
      .branch = branch_of(parsed),
      .prefixes = parsed.raw.prefix_count,
      .displacement_bytes = uint8_t(parsed.raw.disp.size / 8),
      .has_length_changing_prefix = has_length_changing_prefix(parsed),
      .is_vex = parsed.is_vex(),
      .is_evex = parsed.is_evex(),
      .is_locked =
          parsed.has(ZYDIS_ATTRIB_HAS_LOCK) ||
          (parsed.mnemonic == ZYDIS_MNEMONIC_XCHG && parsed.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY),
      .is_repeated = parsed.meta.category == ZYDIS_CATEGORY_STRINGOP &&
                     parsed.has(ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE | ZYDIS_ATTRIB_HAS_REPNE),
      .clears_upper_halves = parsed.mnemonic == ZYDIS_MNEMONIC_VZEROUPPER,
      .text = text_of(parsed, address)};
  list_operands(parsed, instruction);
  list_flags(parsed, instruction);
  add_traits(instruction);
  return instruction;
}

uint8_t operand_bytes_of(const ZydisInstruction& parsed, const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  const bool first_has_size = !operands.empty() && operands[0].kind <= Operand::Kind::memory;
  return first_has_size ? operands[0].bytes : parsed.operand_width / 8;
}

}  // namespace

const Meaning* meaning_of(const ZydisInstruction& parsed) {
  const bool is_vex = parsed.is_vex();
  if (is_vex ? *extension_of(parsed) == '\0' : parsed.encoding != ZYDIS_INSTRUCTION_ENCODING_LEGACY)
    return nullptr;
  if (parsed.meta.branch_type == ZYDIS_BRANCH_TYPE_FAR || names_system_state(parsed) ||
      is_exotic_frame(parsed) || is_foreign(parsed) || is_short_branch(parsed) ||
      parsed.address_width == 16) {
    return nullptr;
  }
  std::string name = ZydisMnemonicGetString(parsed.mnemonic);
  if (parsed.meta.category == ZYDIS_CATEGORY_STRINGOP) name.pop_back();  // movsd and cmpsd are SSE's too
  if (parsed.is_evex() && register_from(parsed.operands[0].reg.value).file == RegisterFile::mask)
    name += ".k";
  const Meaning* meaning = catalogue().find(name);
  return meaning || !is_vex ? meaning : catalogue().find(name.substr(1));
}

ZydisDecoder zydis_decoder(Mode mode) {
  ZydisDecoder decoder;
  if (mode == Mode::bits32) {
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LEGACY_32, ZYDIS_STACK_WIDTH_32);
  } else {
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  }
  return decoder;
}

Decoder::Decoder(const CpuIdentity& cpu, Mode mode) : zydis_(zydis_decoder(mode)) {
  ZydisDecoderEnableMode(&zydis_, ZYDIS_DECODER_MODE_LZCNT, cpu.has("lzcnt"));
  ZydisDecoderEnableMode(&zydis_, ZYDIS_DECODER_MODE_TZCNT, cpu.has("bmi1"));
  // Without these extensions, their encodings are nops.
  ZydisDecoderEnableMode(&zydis_, ZYDIS_DECODER_MODE_MPX, ZYAN_FALSE);
  ZydisDecoderEnableMode(&zydis_, ZYDIS_DECODER_MODE_CLDEMOTE, ZYAN_FALSE);
}

bool Decoder::parse(std::span<const uint8_t> bytes, ZydisInstruction& parsed) const {
  if (ZYAN_FAILED(
          ZydisDecoderDecodeFull(&zydis_, bytes.data(), bytes.size(), &parsed, parsed.operands.data()))) {
    return false;
  }
  correct_missing_base(parsed);
  return true;
}

Decoded Decoder::decode(std::span<const uint8_t> bytes, Address address) const {
  ZydisInstruction parsed;
  if (!parse(bytes, parsed))
    throw refusal_of(bytes, zydis_.machine_mode == ZYDIS_MACHINE_MODE_LONG_64 ? Mode::bits64 : Mode::bits32);
  const Meaning* meaning = meaning_of(parsed);
  if (!meaning) throw refusal_of(parsed, text_of(parsed, address));
  Decoded decoded{.instruction = describe(parsed, address),
                  .meaning = meaning,
                  .has_short_addresses = parsed.address_width == 32,
                  .has_repne = parsed.has(ZYDIS_ATTRIB_HAS_REPNE),
                  .evex = evex_features_of(parsed)};
  decoded.operand_bytes = operand_bytes_of(parsed, decoded.instruction);
  return decoded;
}

}  // namespace pipescope::x86
