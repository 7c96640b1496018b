#include "targets/x86/scan.h"

#include <Zydis/Decoder.h>

#include "targets/x86/decoding/decoder.h"

namespace pipescope::x86 {
namespace {

using program::Scanned;

Scanned::Kind kind_of(const ZydisDecodedInstruction& instruction) {
  if (instruction.mnemonic == ZYDIS_MNEMONIC_NOP) return Scanned::Kind::padding;
  if (instruction.mnemonic == ZYDIS_MNEMONIC_UD2 || instruction.mnemonic == ZYDIS_MNEMONIC_INT3) {
    return Scanned::Kind::trap;
  }
  switch (instruction.meta.category) {
    case ZYDIS_CATEGORY_COND_BR:
      return Scanned::Kind::conditional;
    case ZYDIS_CATEGORY_UNCOND_BR:
      return Scanned::Kind::jump;
    case ZYDIS_CATEGORY_CALL:
      return Scanned::Kind::call;
    case ZYDIS_CATEGORY_RET:
      return Scanned::Kind::ret;
    default:
      return Scanned::Kind::plain;
  }
}

}  // namespace

std::optional<Scanned> scan(std::string_view code, isa::Address address, Mode mode) {
  const ZydisDecoder decoder = zydis_decoder(mode);
  ZydisDecodedInstruction instruction;
  if (!ZYAN_SUCCESS(
          ZydisDecoderDecodeInstruction(&decoder, nullptr, code.data(), code.size(), &instruction))) {
    return std::nullopt;
  }
  Scanned scanned = {.kind = kind_of(instruction), .address = address, .length = instruction.length};
  const auto& raw = instruction.raw;
  if (raw.imm[0].is_relative) {
    scanned.target = scanned.end() + raw.imm[0].value.s;
    scanned.field_offset = raw.imm[0].offset;
    scanned.field_bytes = raw.imm[0].size / 8;
  } else if ((instruction.attributes & ZYDIS_ATTRIB_IS_RELATIVE) != 0) {
    scanned.operand = scanned.end() + raw.disp.value;
    scanned.field_offset = raw.disp.offset;
    scanned.field_bytes = raw.disp.size / 8;
  }
  return scanned;
}

}  // namespace pipescope::x86
