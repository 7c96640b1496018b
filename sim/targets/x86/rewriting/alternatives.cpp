#include "targets/x86/rewriting/alternatives.h"

#include <algorithm>
#include <utility>

#include "support/words.h"
#include "targets/x86/decoding/operands.h"
#include "targets/x86/rewriting/encoder.h"

namespace pipescope::x86 {
namespace {

// Each pair does the same to the bits of xmm registers. The second needs no prefix.
constexpr std::pair<ZydisMnemonic, ZydisMnemonic> kUnprefixedTwins[] = {
    {ZYDIS_MNEMONIC_PXOR, ZYDIS_MNEMONIC_XORPS},    {ZYDIS_MNEMONIC_XORPD, ZYDIS_MNEMONIC_XORPS},
    {ZYDIS_MNEMONIC_PAND, ZYDIS_MNEMONIC_ANDPS},    {ZYDIS_MNEMONIC_ANDPD, ZYDIS_MNEMONIC_ANDPS},
    {ZYDIS_MNEMONIC_PANDN, ZYDIS_MNEMONIC_ANDNPS},  {ZYDIS_MNEMONIC_ANDNPD, ZYDIS_MNEMONIC_ANDNPS},
    {ZYDIS_MNEMONIC_POR, ZYDIS_MNEMONIC_ORPS},      {ZYDIS_MNEMONIC_ORPD, ZYDIS_MNEMONIC_ORPS},
    {ZYDIS_MNEMONIC_MOVDQA, ZYDIS_MNEMONIC_MOVAPS}, {ZYDIS_MNEMONIC_MOVAPD, ZYDIS_MNEMONIC_MOVAPS},
    {ZYDIS_MNEMONIC_MOVDQU, ZYDIS_MNEMONIC_MOVUPS}, {ZYDIS_MNEMONIC_MOVUPD, ZYDIS_MNEMONIC_MOVUPS}};

class AlternativeFinder {
 public:
  AlternativeFinder(const ZydisInstruction& parsed, const ZydisEncoderRequest& request)
      : request_(request),
        mnemonic_(ZydisMnemonicGetString(parsed.mnemonic)),
        destination_(register_from(request.operands[0].reg.value)) {
    const ZydisEncoderOperand& last = request.operands[request.operand_count - 1];
    if (last.type == ZYDIS_OPERAND_TYPE_IMMEDIATE) constant_ = last.imm.s;
  }

  std::vector<Alternative> all() {
    add_unprefixed_twin(request_.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY ||
                        destination_.file == RegisterFile::vector);
    if (destination_.file != RegisterFile::general || destination_.bytes < 4) return found_;
    if (destination_.bytes == 8) add_32_bit_form();
    add_other_arithmetic();
    return found_;
  }

 private:
  void add(const ZydisEncoderRequest& request, Alternative conditions) {
    auto bytes = encode(request);
    if (!bytes) return;
    conditions.bytes = std::move(*bytes);
    found_.push_back(std::move(conditions));
  }

  void add_unprefixed_twin(bool has_vector_operands) {
    for (const auto& [prefixed, plain] : kUnprefixedTwins) {
      if (!has_vector_operands || request_.mnemonic != prefixed) continue;
      ZydisEncoderRequest twin = request_;
      twin.mnemonic = plain;
      add(twin, {});
    }
  }

  ZydisEncoderRequest narrowed() const {
    ZydisEncoderRequest narrow = request_;
    narrow.operand_size_hint = ZYDIS_OPERAND_SIZE_HINT_32;
    for (ZydisEncoderOperand& operand : std::span(narrow.operands, narrow.operand_count)) {
      Register reg = register_from(operand.reg.value);
      reg.bytes = std::min<uint8_t>(reg.bytes, 4);
      if (reg) operand.reg.value = zydis_register(reg);
      if (operand.mem.size == 8 && mnemonic_ != "lea") operand.mem.size = 4;
      operand.imm.s = static_cast<int32_t>(operand.imm.s);
    }
    return narrow;
  }

  // Writing 32 bits clears the upper half.
  void add_32_bit_form() {
    const bool zeroes =
        is_one_of(mnemonic_, "xor sub") && request_.operands[1].reg.value == request_.operands[0].reg.value;
    const bool is_small = constant_ && ((mnemonic_ == "mov" && std::in_range<uint32_t>(*constant_)) ||
                                        (is_one_of(mnemonic_, "and test") && *constant_ >= 0));
    if (zeroes || is_small || mnemonic_ == "movzx") return add(narrowed(), {});

    // The low half of these results depends on the low halves of the operands alone.
    const bool shifts_little = mnemonic_ == "shl" && constant_ && *constant_ > 0 && *constant_ < 32;
    const bool multiplies = mnemonic_ == "imul" && request_.operand_count > 1;
    if (is_one_of(mnemonic_, "mov lea add sub and or xor not neg inc dec") || shifts_little || multiplies)
      add(narrowed(), {.changes_flags = true, .changes_upper_half = true});
  }

  void add_with_constant(ZydisMnemonic mnemonic, int64_t constant) {
    ZydisEncoderRequest other = request_;
    other.mnemonic = mnemonic;
    other.operand_count = 2;
    other.operands[1] = {.type = ZYDIS_OPERAND_TYPE_IMMEDIATE};
    other.operands[1].imm.s = constant;
    add(other, {.changes_flags = true});
  }

  void add_other_arithmetic() {
    // -128 fits a byte, and 128 does not.
    if (mnemonic_ == "add" && constant_ == 128) add_with_constant(ZYDIS_MNEMONIC_SUB, -128);
    if (mnemonic_ == "sub" && constant_ == 128) add_with_constant(ZYDIS_MNEMONIC_ADD, -128);
    // inc and dec keep the carry flag, which some cores have to merge.
    if (mnemonic_ == "inc") add_with_constant(ZYDIS_MNEMONIC_ADD, 1);
    if (mnemonic_ == "dec") add_with_constant(ZYDIS_MNEMONIC_SUB, 1);
    if (mnemonic_ != "mov" || constant_ != 0) return;
    ZydisEncoderRequest zeroing = narrowed();
    zeroing.mnemonic = ZYDIS_MNEMONIC_XOR;
    zeroing.operands[1] = zeroing.operands[0];
    add(zeroing, {.changes_flags = true});
  }

  ZydisEncoderRequest request_;
  std::string_view mnemonic_;
  Register destination_;
  std::optional<int64_t> constant_;
  std::vector<Alternative> found_;
};

}  // namespace

std::vector<Alternative> alternatives_to(Rewriter::Code code, Mode mode) {
  const ZydisInstruction parsed = parse_whole(code, mode);
  const auto request = request_for(parsed);
  if (!request || request->operand_count == 0) return {};
  return AlternativeFinder(parsed, *request).all();
}

}  // namespace pipescope::x86
