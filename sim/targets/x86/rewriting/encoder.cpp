#include "targets/x86/rewriting/encoder.h"

#include "targets/x86/extensions.h"

namespace pipescope::x86 {

ZydisInstruction parse_whole(Rewriter::Code code, Mode mode) {
  const Decoder decoder(universal_cpu(), mode);
  ZydisInstruction parsed{};
  decoder.parse(code, parsed);
  return parsed;
}

std::optional<ZydisEncoderRequest> request_for(const ZydisInstruction& parsed) {
  ZydisEncoderRequest request;
  if (!ZYAN_SUCCESS(ZydisEncoderDecodedInstructionToEncoderRequest(&parsed, parsed.operands.data(),
                                                                   parsed.operand_count_visible, &request)))
    return std::nullopt;
  request.prefixes &= ~(ZYDIS_ATTRIB_HAS_SEGMENT_DS | ZYDIS_ATTRIB_HAS_SEGMENT_SS);
  return request;
}

std::optional<Bytes> encode(const ZydisEncoderRequest& request) {
  Bytes bytes(ZYDIS_MAX_INSTRUCTION_LENGTH);
  ZyanUSize length = bytes.size();
  if (!ZYAN_SUCCESS(ZydisEncoderEncodeInstruction(&request, bytes.data(), &length))) return std::nullopt;
  bytes.resize(length);
  return bytes;
}

ZydisRegister zydis_register(Register reg) {
  if (!reg) return ZYDIS_REGISTER_NONE;
  if (reg.file == RegisterFile::mmx) return ZydisRegisterEncode(ZYDIS_REGCLASS_MMX, reg.number);
  if (reg.file == RegisterFile::vector)
    return ZydisRegisterEncode(reg.bytes == 64   ? ZYDIS_REGCLASS_ZMM
                               : reg.bytes == 32 ? ZYDIS_REGCLASS_YMM
                                                 : ZYDIS_REGCLASS_XMM,
                               reg.number);
  if (reg.file == RegisterFile::mask) return ZydisRegisterEncode(ZYDIS_REGCLASS_MASK, reg.number);
  switch (reg.bytes) {
    case 1:
      if (reg.is_high_byte && reg.number >= 4) return ZYDIS_REGISTER_NONE;
      return ZydisRegisterEncode(ZYDIS_REGCLASS_GPR8,
                                 reg.number + (reg.is_high_byte || reg.number >= 4 ? 4 : 0));
    case 2:
      return ZydisRegisterEncode(ZYDIS_REGCLASS_GPR16, reg.number);
    case 4:
      return ZydisRegisterEncode(ZYDIS_REGCLASS_GPR32, reg.number);
    default:
      return ZydisRegisterEncode(ZYDIS_REGCLASS_GPR64, reg.number);
  }
}

}  // namespace pipescope::x86
