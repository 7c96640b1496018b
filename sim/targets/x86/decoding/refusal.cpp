#include "targets/x86/decoding/refusal.h"

#include <fmt/format.h>

#include "targets/x86/extensions.h"

namespace pipescope::x86 {

namespace {

struct OpcodeRange {
  uint8_t map;
  uint8_t first;
  uint8_t last;
  std::string_view extension;
};

// VEX opcodes that are newer than the decoder (Intel's Instruction Set Extensions Programming Reference).
constexpr OpcodeRange kNewerOpcodes[] = {{2, 0x50, 0x51, "AVX-VNNI-INT8"},  {2, 0x48, 0x6c, "AMX"},
                                         {2, 0x72, 0x72, "AVX-NE-CONVERT"}, {2, 0xb0, 0xb1, "AVX-NE-CONVERT"},
                                         {2, 0xb4, 0xb5, "AVX-IFMA"},       {2, 0xcb, 0xcd, "SHA512"},
                                         {2, 0xd2, 0xd3, "AVX-VNNI-INT16"}, {2, 0xda, 0xda, "SM3 or SM4"},
                                         {2, 0xe0, 0xef, "CMPCCXADD"},      {3, 0xde, 0xde, "SM3"}};

// Empty if the bytes are no instruction that is known of.
std::string_view newer_extension(std::span<const uint8_t> bytes, Mode mode) {
  constexpr uint8_t kRex2 = 0xd5, kEvex = 0x62, kVex = 0xc4, kPromotedMap = 4;
  if (bytes.size() >= 3 && bytes[0] == kRex2 && mode == Mode::bits64) return "APX";
  if (bytes.size() >= 6 && bytes[0] == kEvex) {
    const uint8_t map = bytes[1] & 7;
    const bool names_new_registers = (bytes[1] & 8) != 0 || (bytes[2] & 4) == 0;
    if (map == kPromotedMap || names_new_registers) return "APX";
    return map == 5 || map == 6 || bytes.size() >= 11 ? "AVX10" : "";
  }
  if (bytes.size() < 5 || bytes[0] != kVex) return "";
  for (const auto& [map, first, last, extension] : kNewerOpcodes) {
    if ((bytes[1] & 31) == map && bytes[3] >= first && bytes[3] <= last) return extension;
  }
  return "";
}

}  // namespace

std::string excluded_set(const ZydisInstruction& parsed) {
  const ZydisISAExt extension = parsed.meta.isa_ext;
  if (extension == ZYDIS_ISA_EXT_X87 || parsed.meta.isa_set == ZYDIS_ISA_SET_SSE3X87) return "x87";
  if (extension == ZYDIS_ISA_EXT_XOP) return "XOP";
  if (parsed.encoding == ZYDIS_INSTRUCTION_ENCODING_LEGACY || *extension_of(parsed) != '\0') return "";
  std::string set = ZydisISASetGetString(parsed.meta.isa_set);
  const bool names_length = set.starts_with("AVX512") && set.find('_') != std::string::npos;
  return names_length ? set.erase(set.rfind('_')) : set;
}

Trap refusal_of(const ZydisInstruction& parsed, const std::string& text) {
  const std::string set = excluded_set(parsed);
  if (set.empty()) return {Fault::Kind::unsupported, fmt::format("`{}` is not supported", text)};
  const bool starts_with_vowel = std::string_view("AFSXx").find(set.front()) != std::string_view::npos;
  return {Fault::Kind::unsupported, fmt::format("`{}` is {} {} instruction, and {} is not supported", text,
                                                starts_with_vowel ? "an" : "a", set, set)};
}

Trap refusal_of(std::span<const uint8_t> bytes, Mode mode) {
  const std::string shown =
      fmt::format("{:02x}", fmt::join(bytes.first(std::min<size_t>(bytes.size(), 8)), " "));
  const std::string_view extension = newer_extension(bytes, mode);
  if (extension.empty())
    return {Fault::Kind::unsupported, fmt::format("the bytes {} are not a whole x86 instruction", shown)};
  return {Fault::Kind::unsupported,
          fmt::format("the bytes {} start an instruction of {}, which is not supported", shown, extension)};
}

}  // namespace pipescope::x86
