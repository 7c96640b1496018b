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
      {"vaes", 7, rcx, 1 << 9, {ZYDIS_ISA_SET_VAES}, true, "AVX512_VAES_"},
      {"vpclmul", 7, rcx, 1 << 10, {ZYDIS_ISA_SET_VPCLMULQDQ}, true, "AVX512_VPCLMULQDQ_"},
      {"gfni", 7, rcx, 1 << 8, {ZYDIS_ISA_SET_GFNI, ZYDIS_ISA_SET_AVX_GFNI}, false, "AVX512_GFNI_"},
      {"rdrand", 1, rcx, 1 << 30, {ZYDIS_ISA_SET_RDRAND}},
      {"rdseed", 7, rbx, 1 << 18, {ZYDIS_ISA_SET_RDSEED}},
      {"prefetchw", kExtendedLeaves + 1, rcx, 1 << 8, {ZYDIS_ISA_SET_PREFETCH_NOP}},
      {"xsave", 1, rcx, 3 << 26, {ZYDIS_ISA_SET_XSAVE}},
      {"avx512f", 7, rbx, 1U << 16, {}, true, "AVX512F_"},
      {"avx512vl", 7, rbx, 1U << 31, {}, true},
      {"avx512bw", 7, rbx, 1U << 30, {}, true, "AVX512BW_"},
      {"avx512dq", 7, rbx, 1U << 17, {}, true, "AVX512DQ_"},
      {"avx512cd", 7, rbx, 1U << 28, {}, true, "AVX512CD_"},
      {"avx512ifma", 7, rbx, 1U << 21, {}, true, "AVX512_IFMA_"},
      {"avx512vbmi", 7, rcx, 1U << 1, {}, true, "AVX512_VBMI_"},
      {"avx512vbmi2", 7, rcx, 1U << 6, {}, true, "AVX512_VBMI2_"},
      {"avx512vpopcntdq", 7, rcx, 1U << 14, {}, true, "AVX512_VPOPCNTDQ_"},
      {"avx512bitalg", 7, rcx, 1U << 12, {}, true, "AVX512_BITALG_"},
      {"avx512vnni", 7, rcx, 1U << 11, {}, true, "AVX512_VNNI_"},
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
  const std::string_view set = ZydisISASetGetString(parsed.meta.isa_set);
  for (const Extension& extension : extensions()) {
    if (std::ranges::count(extension.sets, parsed.meta.isa_set) != 0 ||
        (!extension.avx512_sets.empty() && set.starts_with(extension.avx512_sets)))
      return extension.name;
  }
  return "";
}

std::string_view encoding_extension_of(const ZydisDecodedInstruction& parsed) {
  if (parsed.encoding != ZYDIS_INSTRUCTION_ENCODING_EVEX) return "";
  const std::string_view set = ZydisISASetGetString(parsed.meta.isa_set);
  return set.ends_with("_128") || set.ends_with("_256") ? "avx512vl" : "avx512f";
}

}  // namespace pipescope::x86
