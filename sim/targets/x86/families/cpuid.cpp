#include "targets/x86/families/cpuid.h"

#include <algorithm>
#include <cstring>

#include "targets/x86/extensions.h"

namespace pipescope::x86 {
namespace {

// fpu, tsc, cx8, cmov, clflush, mmx, fxsr, sse and sse2, which every x86-64 CPU has.
constexpr uint32_t kBaseline = 1 | 1 << 4 | 1 << 8 | 1 << 15 | 1 << 19 | 0xf << 23;
constexpr uint32_t kSse2 = 1 << 26;
constexpr uint32_t kLongMode = 1 << 29;
constexpr uint32_t kLineSize = 64 / 8 << 8;

uint32_t signature(const CpuIdentity& cpu) {
  const uint32_t family = std::min(cpu.family, 15);
  return (cpu.family - family) << 20 | (cpu.model >> 4) << 16 | family << 8 | (cpu.model & 15) << 4;
}

uint32_t last_basic_leaf(const CpuIdentity& cpu) {
  uint32_t last = 1;
  for (const Extension& extension : extensions()) {
    if (extension.leaf < kExtendedLeaves && cpu.has(extension.name)) last = std::max(last, extension.leaf);
  }
  return last;
}

CpuidAnswer with_vendor(const CpuIdentity& cpu, uint32_t last_leaf) {
  std::array<uint32_t, 3> words{};
  std::memcpy(words.data(), cpu.vendor.data(), std::min(cpu.vendor.size(), sizeof words));
  return {last_leaf, words[2], words[1], words[0]};
}

}  // namespace

CpuidAnswer answer_cpuid(const CpuIdentity& cpu, uint32_t leaf, uint32_t subleaf) {
  if (leaf == 0) return with_vendor(cpu, last_basic_leaf(cpu));
  if (leaf == kExtendedLeaves) return with_vendor(cpu, kExtendedLeaves + 1);
  if (leaf == 7 && subleaf != 0) return {};
  CpuidAnswer answer{};
  if (leaf == 1) answer = {signature(cpu), 0, kBaseline, kLineSize};
  if (leaf == 1 && !cpu.has_64_bit_mode && !cpu.has("sse2")) answer[rdx] &= ~kSse2;
  if (leaf == kExtendedLeaves + 1 && cpu.has_64_bit_mode) answer[rdx] = kLongMode;
  for (const Extension& extension : extensions()) {
    if (extension.leaf == leaf && cpu.has(extension.name)) answer[extension.reg] |= extension.bits;
  }
  return answer;
}

}  // namespace pipescope::x86
