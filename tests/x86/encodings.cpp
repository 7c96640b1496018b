#include "encodings.h"

#include <cstring>

#include "states.h"
#include "targets/x86/decoding/decoder.h"
#include "targets/x86/target.h"

namespace pipescope::x86 {
namespace {

using program::Bytes;

bool one_in(uint64_t odds, Random& random) {
  return random.below(odds) == 0;
}

void vary_modrm(const ZydisInstruction& form, Bytes& bytes, Random& random) {
  const uint8_t mod = form.raw.modrm.mod == 3 ? 3 : random.below(3);
  const uint8_t reg = one_in(4, random) ? form.raw.modrm.reg : random.below(8);
  bytes.resize(form.raw.modrm.offset);
  bytes.push_back(mod << 6 | reg << 3 | (one_in(3, random) ? form.raw.modrm.rm : random.below(8)));
}

void vary_prefixes(const ZydisInstruction& form, Bytes& bytes, Random& random) {
  if (form.mode() == Mode::bits32) return;
  if (form.is_evex()) {
    constexpr uint8_t kZeroes = 0x80, kLength = 0x60, kBroadcastsOrRounds = 0x10;
    bytes[1] ^= random.below(16) << 4;
    if (!one_in(4, random)) bytes[2] ^= random.below(16) << 3;
    bytes[3] =
        (bytes[3] & kLength) | (one_in(4, random) ? 8 : random.below(16)) | (one_in(3, random) ? kZeroes : 0);
    if (one_in(3, random)) bytes[3] |= kBroadcastsOrRounds;
    if ((bytes[3] & kBroadcastsOrRounds) != 0 && form.raw.modrm.mod == 3) bytes[3] ^= random.next() & kLength;
  } else if (form.encoding == ZYDIS_INSTRUCTION_ENCODING_VEX) {
    bytes[1] ^= random.below(8) << 5;
    if (!one_in(4, random)) bytes[2] ^= random.below(16) << 3;
  } else if (form.has(ZYDIS_ATTRIB_HAS_REX)) {
    bytes[form.raw.rex.offset] |= random.below(8);
  } else if (one_in(2, random)) {
    bytes.insert(bytes.begin() + form.raw.prefix_count, 0x40 | random.below(8));
  }
  if (one_in(16, random)) bytes.insert(bytes.begin(), 0x67);
}

Bytes mutation(const ZydisInstruction& form, Bytes bytes, Random& random) {
  if (form.has(ZYDIS_ATTRIB_HAS_MODRM)) {
    vary_modrm(form, bytes, random);
  } else if (form.operand_count_visible > 0 && form.operands[0].encoding == ZYDIS_OPERAND_ENCODING_OPCODE) {
    bytes[bytes.size() - form.raw.imm[0].size / 8 - 1] ^= random.below(8);
  }
  if (form.mnemonic != ZYDIS_MNEMONIC_PAUSE) vary_prefixes(form, bytes, random);  // makers differ on REX.B
  while (bytes.size() < 15) bytes.push_back(random.next());
  return bytes;
}

void patch(Bytes& bytes, size_t offset, size_t bits, uint64_t value) {
  std::memcpy(&bytes[offset], &value, bits / 8);
}

void aim(const ZydisInstruction& parsed, const Sandbox& sandbox, Bytes& bytes, Random& random) {
  const Address next = sandbox.instruction_address() + parsed.length;
  const auto& immediate = parsed.raw.imm[0];
  uint64_t constant = immediate.size == 8 && one_in(2, random) ? random.next() : random_word(random);
  if (parsed.mnemonic == ZYDIS_MNEMONIC_ENTER) constant %= 128;  // the host probes the new frame
  patch(bytes, immediate.offset, immediate.size,
        immediate.is_relative ? sandbox.branch_target() - next : constant);
  for (const ZydisDecodedOperand& operand : std::span(parsed.operands.data(), parsed.operand_count_visible)) {
    if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY) continue;
    const bool is_relative = operand.mem.base == ZYDIS_REGISTER_RIP || operand.mem.base == ZYDIS_REGISTER_EIP;
    if (!is_relative && operand.mem.base != ZYDIS_REGISTER_NONE) continue;
    const Address target = sandbox.data_address() + kDataSize / 2;
    patch(bytes, parsed.raw.disp.offset, parsed.raw.disp.size, target - (is_relative ? next : 0));
  }
}

}  // namespace

Variant random_variant(const Form& form, const Sandbox& sandbox, Random& random) {
  const Decoder decoder(x86::target().universal_cpu(), sandbox.mode());
  ZydisInstruction original, parsed;
  decoder.parse(form.bytes, original);
  Bytes bytes;
  do {
    bytes = mutation(original, form.bytes, random);
  } while (!decoder.parse(bytes, parsed) || parsed.mnemonic != original.mnemonic || !meaning_of(parsed));
  bytes.resize(parsed.length);
  aim(parsed, sandbox, bytes, random);
  const bool is_shift =
      parsed.meta.category == ZYDIS_CATEGORY_SHIFT || parsed.meta.category == ZYDIS_CATEGORY_ROTATE;
  return {bytes, decoder.decode(bytes, sandbox.instruction_address()).instruction,
          Flags(parsed.cpu_flags ? parsed.cpu_flags->undefined : 0), is_shift};
}

}  // namespace pipescope::x86
