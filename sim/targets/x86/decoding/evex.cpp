#include "targets/x86/decoding/evex.h"

#include <algorithm>
#include <string_view>

namespace pipescope::x86 {

namespace {

uint8_t broadcast_count_of(const ZydisInstruction& parsed) {
  if (parsed.avx.broadcast.is_static) return 0;
  switch (parsed.avx.broadcast.mode) {
    case ZYDIS_BROADCAST_MODE_1_TO_2:
      return 2;
    case ZYDIS_BROADCAST_MODE_1_TO_4:
      return 4;
    case ZYDIS_BROADCAST_MODE_1_TO_8:
      return 8;
    case ZYDIS_BROADCAST_MODE_1_TO_16:
      return 16;
    default:
      return 0;
  }
}

// Intel marks the classes of instructions that fault even on masked-off elements with "NF".
bool suppresses_faults(const ZydisInstruction& parsed) {
  constexpr std::array kOthers = {
      ZYDIS_EXCEPTION_CLASS_E1NF, ZYDIS_EXCEPTION_CLASS_E2NF,  ZYDIS_EXCEPTION_CLASS_E3NF,
      ZYDIS_EXCEPTION_CLASS_E4NF, ZYDIS_EXCEPTION_CLASS_E5NF,  ZYDIS_EXCEPTION_CLASS_E6NF,
      ZYDIS_EXCEPTION_CLASS_E9NF, ZYDIS_EXCEPTION_CLASS_E10NF, ZYDIS_EXCEPTION_CLASS_E11NF};
  // Zydis has these in the wrong class.
  constexpr std::array kMisfiled = {ZYDIS_MNEMONIC_VDBPSADBW, ZYDIS_MNEMONIC_VGF2P8AFFINEQB,
                                    ZYDIS_MNEMONIC_VGF2P8AFFINEINVQB};
  return std::ranges::count(kOthers, parsed.meta.exception_class) == 0 &&
         std::ranges::count(kMisfiled, parsed.mnemonic) == 0;
}

}  // namespace

EvexFeatures evex_features_of(const ZydisInstruction& parsed) {
  if (parsed.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX) return {};
  EvexFeatures features{.zeroes = parsed.raw.evex.z != 0, .broadcast_count = broadcast_count_of(parsed)};
  if (parsed.avx.rounding.mode != ZYDIS_ROUNDING_MODE_INVALID)
    features.rounding = parsed.avx.rounding.mode - ZYDIS_ROUNDING_MODE_RN;
  if (parsed.raw.evex.aaa == 0) return features;

  // The destination comes first, then the mask, then the sources.
  const std::string_view name = ZydisMnemonicGetString(parsed.mnemonic);
  const ZydisDecodedOperand& destination = parsed.operands[0];
  const bool makes_mask = destination.type == ZYDIS_OPERAND_TYPE_REGISTER &&
                          ZydisRegisterGetClass(destination.reg.value) == ZYDIS_REGCLASS_MASK;
  const int lane_bits = name == "vpshufbitqmb" ? 8 : parsed.operands[makes_mask ? 2 : 0].element_size;
  int lanes = (makes_mask ? parsed.avx.vector_length : destination.size) / lane_bits;
  if (name.starts_with("vcvt") || name.starts_with("vpmov"))  // a narrow result may not fill its register
    lanes = parsed.avx.vector_length / std::max<int>(lane_bits, parsed.operands[2].element_size);
  if (std::string_view(ZydisISASetGetString(parsed.meta.isa_set)).ends_with("SCALAR")) lanes = 1;
  features.lanes = lanes;
  features.lane_bytes = lane_bits / 8;

  for (const ZydisDecodedOperand& operand : std::span(parsed.operands.data(), parsed.operand_count_visible)) {
    if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY && suppresses_faults(parsed))
      features.skippable_bytes = operand.size / 8 / std::min<int>(lanes, operand.element_count);
  }
  return features;
}

}  // namespace pipescope::x86
