#include "targets/x86/extensions.h"

namespace pipescope::x86 {

std::span<const Extension> extensions() {
  static constexpr Extension kAll[] = {
      {"sse3", 1, rcx, 1 << 0, {ZYDIS_ISA_SET_SSE3}},
      {"ssse3", 1, rcx, 1 << 9, {ZYDIS_ISA_SET_SSSE3, ZYDIS_ISA_SET_SSSE3MMX}},
      {"sse4.1", 1, rcx, 1 << 19, {ZYDIS_ISA_SET_SSE4}},
      {"sse4.2", 1, rcx, 1 << 20, {ZYDIS_ISA_SET_SSE42}},
      {"cx16", 1, rcx, 1 << 13, {ZYDIS_ISA_SET_CMPXCHG16B}},
      {"lahf", kExtendedLeaves + 1, rcx, 1 << 0, {ZYDIS_ISA_SET_LAHF}},
      {"popcnt", 1, rcx, 1 << 23, {ZYDIS_ISA_SET_POPCNT}},
      {"lzcnt", kExtendedLeaves + 1, rcx, 1 << 5, {ZYDIS_ISA_SET_LZCNT}},
      {"movbe", 1, rcx, 1 << 22, {ZYDIS_ISA_SET_MOVBE}},
      {"bmi1", 7, rbx, 1 << 3, {ZYDIS_ISA_SET_BMI1}},
      {"bmi2", 7, rbx, 1 << 8, {ZYDIS_ISA_SET_BMI2}},
      {"adx", 7, rbx, 1 << 19, {ZYDIS_ISA_SET_ADOX_ADCX}},
      {"aes", 1, rcx, 1 << 25, {ZYDIS_ISA_SET_AES}},
      {"pclmul", 1, rcx, 1 << 1, {ZYDIS_ISA_SET_PCLMULQDQ}},
      {"sha", 7, rbx, 1 << 29, {ZYDIS_ISA_SET_SHA}},
      {"avx", 1, rcx, 1 << 28, {ZYDIS_ISA_SET_AVX, ZYDIS_ISA_SET_AVXAES}, true},
      {"avx2", 7, rbx, 1 << 5, {ZYDIS_ISA_SET_AVX2, ZYDIS_ISA_SET_AVX2GATHER}, true},
      {"fma", 1, rcx, 1 << 12, {ZYDIS_ISA_SET_FMA}, true},
      {"f16c", 1, rcx, 1 << 29, {ZYDIS_ISA_SET_F16C}, true},
      {"vaes", 7, rcx, 1 << 9, {ZYDIS_ISA_SET_VAES}, true},
      {"vpclmul", 7, rcx, 1 << 10, {ZYDIS_ISA_SET_VPCLMULQDQ}, true},
      {"gfni", 7, rcx, 1 << 8, {ZYDIS_ISA_SET_GFNI, ZYDIS_ISA_SET_AVX_GFNI}},
      {"rdrand", 1, rcx, 1 << 30, {ZYDIS_ISA_SET_RDRAND}},
      {"rdseed", 7, rbx, 1 << 18, {ZYDIS_ISA_SET_RDSEED}},
      {"prefetchw", kExtendedLeaves + 1, rcx, 1 << 8, {ZYDIS_ISA_SET_PREFETCH_NOP}},
      {"xsave", 1, rcx, 3 << 26, {ZYDIS_ISA_SET_XSAVE}},
  };
  return kAll;
}

const CpuIdentity& universal_cpu(Mode mode) {
  static const CpuIdentity universal = [] {
    CpuIdentity cpu{.vendor = "GenuineIntel", .family = 6, .model = 0x97};
    for (const Extension& extension : extensions()) cpu.extensions.emplace_back(extension.name);
    return cpu;
  }();
  static const CpuIdentity with_sse2 = [] {
    CpuIdentity cpu = universal;
    cpu.extensions.emplace_back("sse2");
    return cpu;
  }();
  return mode == Mode::bits32 ? with_sse2 : universal;
}

const char* extension_of(const ZydisDecodedInstruction& parsed) {
  if (parsed.machine_mode != ZYDIS_MACHINE_MODE_LONG_64) {
    if (parsed.meta.isa_set == ZYDIS_ISA_SET_LAHF) return "";
    if (parsed.meta.isa_ext == ZYDIS_ISA_EXT_SSE2) return "sse2";
  }
  if (parsed.mnemonic == ZYDIS_MNEMONIC_LZCNT) return "lzcnt";  // Zydis files one form under AMD
  for (const Extension& extension : extensions()) {
    if (std::ranges::count(extension.sets, parsed.meta.isa_set) != 0) return extension.name;
  }
  return "";
}

}  // namespace pipescope::x86
