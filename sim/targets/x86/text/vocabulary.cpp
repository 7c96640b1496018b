#include "targets/x86/text/vocabulary.h"

#include <Zydis/Zydis.h>

#include <algorithm>
#include <unordered_set>

namespace pipescope::x86::text {
namespace {

using DecoderNames = std::unordered_set<std::string_view>;

template <typename Enum>
DecoderNames decoder_names(Enum last, const char* (*name_of)(Enum)) {
  DecoderNames names;
  for (int i = 1; i <= last; ++i) names.insert(name_of(static_cast<Enum>(i)));
  return names;
}

const DecoderNames& decoder_mnemonics() {
  static const DecoderNames names = decoder_names(ZYDIS_MNEMONIC_MAX_VALUE, ZydisMnemonicGetString);
  return names;
}

bool is_conditional(std::string_view word) {
  constexpr std::string_view kConditions =
      "a ae b be c e g ge l le na nae nb nbe nc ne ng nge nl nle no np ns nz o p pe po s z";
  return std::ranges::any_of(std::initializer_list<std::string_view>{"j", "set", "cmov"}, [&](auto stem) {
    return word.starts_with(stem) && is_one_of(word.substr(stem.size()), kConditions);
  });
}

// Names that spell out an immediate, such as cmpltps and pclmullqhqdq.
bool is_shorthand(std::string_view word) {
  if (word.starts_with('v')) word.remove_prefix(1);
  return word.starts_with("pclmul") ||
         (word.starts_with("cmp") && is_one_of(word.substr(word.size() - 2), "ps pd ss sd"));
}

}  // namespace

bool is_register(std::string_view word) {
  // The decoder lists the general and vector registers first, with those of x87 among them.
  static const DecoderNames names = decoder_names(ZYDIS_REGISTER_ZMM31, ZydisRegisterGetString);
  return (names.contains(word) && !word.starts_with("st")) ||
         is_one_of(word, "rip fs gs k0 k1 k2 k3 k4 k5 k6 k7");
}

bool names_register(std::string_view text) {
  return std::ranges::any_of(words_of(text), [](const Word& word) { return is_register(word.text); });
}

bool is_prefix(std::string_view word) {
  return is_one_of(word, "lock rep repe repz repne repnz notrack bnd data16 addr32 rex rex64 cs ds");
}

bool is_intel_mnemonic(std::string_view word) {
  return decoder_mnemonics().contains(word) || is_prefix(word) || is_conditional(word) ||
         is_shorthand(word) ||
         is_one_of(word, "sal movabs movs stos lods cmps scas loopz loopnz retn wait xlatb");
}

bool is_mnemonic(std::string_view word) {
  if (word.empty()) return false;
  if (is_intel_mnemonic(word) || is_one_of(word, "cbtw cwtl cltq cwtd cltd cqto")) return true;
  const auto is_suffix = [](char c) { return contains("bwlqxy", {&c, 1}); };
  if (!is_suffix(word.back())) return false;
  const bool is_extension =
      word.size() == 6 && is_one_of(word.substr(0, 4), "movz movs") && is_suffix(word[4]);
  return is_extension || is_intel_mnemonic(word.substr(0, word.size() - 1));
}

bool is_branch_mnemonic(std::string_view word) {
  return (word.starts_with('j') || word.starts_with("call") || word.starts_with("loop")) && is_mnemonic(word);
}

bool needs_operands(std::string_view mnemonic) {
  return is_branch_mnemonic(mnemonic) ||
         is_one_of(mnemonic,
                   "add adc sub sbb and or xor not neg test cmp push pop mul imul div inc dec mov lea "
                   "shl shr rol ror in out enter int bound str prefetch bswap");
}

bool is_size_name(std::string_view word) {
  return is_one_of(word,
                   "byte word dword qword tbyte tword oword yword zword mmword xmmword ymmword zmmword");
}

std::vector<std::string> all_mnemonics() {
  std::vector<std::string> names(decoder_mnemonics().begin(), decoder_mnemonics().end());
  std::ranges::sort(names);
  return names;
}

}  // namespace pipescope::x86::text
