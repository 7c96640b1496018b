// The forms are found by decoding every opcode, so no list of them can go out of date.
#include "targets/x86/forms.h"

#include <set>
#include <unordered_set>

#include "targets/x86/decoding/decoder.h"
#include "targets/x86/extensions.h"
#include "targets/x86/families/catalogue.h"

namespace pipescope::x86 {
namespace {

using program::Bytes;

// All that can come before an opcode.
std::vector<Bytes> openings() {
  const std::vector<Bytes> prefixes{{},           {0x66},       {0xf2}, {0xf3},
                                    {0x66, 0xf2}, {0x66, 0xf3}, {0xf0}, {0x66, 0xf0}};
  const std::vector<Bytes> escapes{{}, {0x0f}, {0x0f, 0x38}, {0x0f, 0x3a}};
  constexpr uint8_t kRexW = 0x48;
  std::vector<Bytes> all;
  for (const Bytes& escape : escapes) {
    for (const Bytes& prefix : prefixes) {
      for (const bool is_wide : {false, true}) {
        Bytes& opening = all.emplace_back(prefix);
        if (is_wide) opening.push_back(kRexW);
        for (const uint8_t byte : escape) opening.push_back(byte);
      }
    }
  }
  // Three-byte VEX. Its extra register is number 7, or none.
  for (const uint8_t map : {0xe1, 0xe2, 0xe3}) {
    for (const uint8_t width_and_register : {0x40, 0xc0, 0x78, 0xf8}) {
      for (uint8_t length_and_prefix = 0; length_and_prefix < 8; ++length_and_prefix) {
        all.push_back({0xc4, map, uint8_t(width_and_register | length_and_prefix)});
      }
    }
  }
  // EVEX likewise, with k1 as its mask or none.
  for (const uint8_t map : {0xf1, 0xf2, 0xf3}) {
    for (const uint8_t width_and_register : {0x44, 0xc4, 0x7c, 0xfc}) {
      for (const uint8_t length_and_mask : {0x08, 0x28, 0x48, 0x09, 0x29, 0x49}) {
        for (uint8_t prefix = 0; prefix < 4; ++prefix)
          all.push_back({0x62, map, uint8_t(width_and_register | prefix), length_and_mask});
      }
    }
  }
  return all;
}

bool is_prefix_or_escape(uint8_t byte) {
  static constexpr std::string_view kBytes = "\x0f\x26\x2e\x36\x3e\x62\x64\x65\x66\x67\xc4\xc5\xf0\xf2\xf3";
  return (byte & 0xf0) == 0x40 || kBytes.find(char(byte)) != std::string_view::npos;
}

// Equal for instructions of one form.
std::string signature(const ZydisInstruction& parsed) {
  std::string key = ZydisMnemonicGetString(parsed.mnemonic);
  for (const auto prefix :
       {ZYDIS_ATTRIB_HAS_LOCK, ZYDIS_ATTRIB_HAS_REP | ZYDIS_ATTRIB_HAS_REPE, ZYDIS_ATTRIB_HAS_REPNE}) {
    key += char(parsed.has(prefix));
  }
  key += {char(parsed.raw.imm[0].size), char(parsed.encoding),
          char(parsed.is_evex() ? parsed.avx.vector_length / 128 : 0)};
  for (const ZydisDecodedOperand& operand : std::span(parsed.operands.data(), parsed.operand_count)) {
    const bool is_register = operand.type == ZYDIS_OPERAND_TYPE_REGISTER;
    key += {char(operand.type), char(operand.size / 8),
            char(is_register ? ZydisRegisterGetClass(operand.reg.value) : 0)};
  }
  return key;
}

class FormFinder {
 public:
  explicit FormFinder(Mode mode) : decoder_(universal_cpu(), mode) {}

  std::vector<Form> find() {
    for (const Bytes& opening : openings()) {
      const bool has_escape = std::ranges::count(opening, 0x0f) || std::ranges::count(opening, 0xc4) ||
                              std::ranges::count(opening, 0x62);
      for (int opcode = 0; opcode < 256; ++opcode) {
        if (has_escape || !is_prefix_or_escape(opcode)) try_opcode(opening, opcode);
      }
    }
    for (const Bytes& bytes : kStragglers) consider(bytes);
    return std::move(forms_);
  }

 private:
  // Those that need a certain ModRM byte, immediate or prefix: xgetbv, rdtscp, endbr64, endbr32, enter,
  // jecxz.
  static inline const std::vector<Bytes> kStragglers{{0x0f, 0x01, 0xd0},       {0x0f, 0x01, 0xf9},
                                                     {0xf3, 0x0f, 0x1e, 0xfa}, {0xf3, 0x0f, 0x1e, 0xfb},
                                                     {0xc8, 0x10, 0, 0},       {0x67, 0xe3, 0x10}};

  void try_opcode(Bytes bytes, uint8_t opcode) {
    constexpr uint8_t kRegister3 = 0xc3, kScaledIndex = 0x04, kRsiPlusRbp = 0x2e, kImmediate = 0x13;
    bytes.push_back(opcode);
    const size_t modrm = bytes.size();
    bytes.resize(modrm + 10, kImmediate);
    for (const uint8_t reg : {1, 2, 0, 3, 4, 5, 6, 7}) {
      bytes[modrm] = kRegister3 | reg << 3;
      bytes[modrm + 1] = kImmediate;
      consider(bytes);
      bytes[modrm] = kScaledIndex | reg << 3;
      bytes[modrm + 1] = kRsiPlusRbp;
      consider(bytes);
    }
  }

  void consider(const Bytes& bytes) {
    ZydisInstruction parsed;
    if (!decoder_.parse(bytes, parsed) || !seen_.insert(signature(parsed)).second) return;
    const Meaning* meaning = meaning_of(parsed);
    if (!meaning) seen_.erase(signature(parsed));
    if (!meaning || meaning->always_traps) return;
    forms_.push_back({{bytes.begin(), bytes.begin() + parsed.length}, decoder_.decode(bytes, 0).instruction});
  }

  Decoder decoder_;
  std::unordered_set<std::string> seen_;
  std::vector<Form> forms_;
};

}  // namespace

std::vector<Form> find_forms(Mode mode) {
  return FormFinder(mode).find();
}

const std::vector<Form>& sample_forms() {
  static const std::vector<Form> forms = find_forms(Mode::bits64);
  return forms;
}

bool is_mnemonic(std::string_view word) {
  static const std::unordered_set<std::string_view> known = [] {
    std::unordered_set<std::string_view> names;
    for (int mnemonic = 1; mnemonic <= ZYDIS_MNEMONIC_MAX_VALUE; ++mnemonic) {
      names.insert(ZydisMnemonicGetString(static_cast<ZydisMnemonic>(mnemonic)));
    }
    return names;
  }();
  return known.contains(word) || known.contains("v" + std::string(word));
}

std::vector<std::string> mnemonics() {
  std::set<std::string> names;
  for (const Form& form : sample_forms()) names.insert(form.instruction.mnemonic);
  return {names.begin(), names.end()};
}

}  // namespace pipescope::x86
