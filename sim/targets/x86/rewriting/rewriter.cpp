#include "targets/x86/rewriting/rewriter.h"

#include <algorithm>

#include "support/words.h"
#include "targets/x86/decoding/operands.h"
#include "targets/x86/extensions.h"
#include "targets/x86/rewriting/alternatives.h"
#include "targets/x86/rewriting/encoder.h"
#include "targets/x86/rewriting/printing.h"

namespace pipescope::x86 {
namespace {

// These order memory, change a mode, or touch more than their operands say.
constexpr std::string_view kFixedInPlace =
    "nop endbr64 pause lfence mfence sfence cpuid rdtsc rdtscp rdrand rdseed rdpid xgetbv ldmxcsr stmxcsr "
    "vldmxcsr "
    "vstmxcsr vzeroupper vzeroall emms std cld pushfq popfq pushfd popfd pushf popf enter leave xlat clflush "
    "clflushopt "
    "clwb "
    "maskmovq maskmovdqu vmaskmovdqu cmpxchg cmpxchg8b cmpxchg16b ud2 int3 hlt syscall rdsspq rdsspd";

bool names_other_state(const ZydisDecodedOperand& operand) {
  if (operand.type == ZYDIS_OPERAND_TYPE_MEMORY) return operand.mem.type == ZYDIS_MEMOP_TYPE_VSIB;
  return operand.type == ZYDIS_OPERAND_TYPE_REGISTER && !register_from(operand.reg.value) &&
         ZydisRegisterGetClass(operand.reg.value) != ZYDIS_REGCLASS_FLAGS;
}

bool is_same_place(const Operand& first, const Operand& second) {
  const bool has_displacement = first.kind != Operand::Kind::reg && first.kind != Operand::Kind::immediate;
  return first.kind == second.kind && first.reg == second.reg && first.base == second.base &&
         first.index == second.index &&
         (!has_displacement || first.is_rip_relative || first.value == second.value);
}

class X86Rewriter final : public Rewriter {
 public:
  explicit X86Rewriter(Mode mode) : mode_(mode) {}

  bool is_movable(Code code) const override {
    const ZydisInstruction parsed = parse_whole(code, mode_);
    const std::string_view mnemonic = ZydisMnemonicGetString(parsed.mnemonic);
    const std::span operands(parsed.operands.data(), parsed.operand_count);
    const bool has_memory =
        std::ranges::count(operands, ZYDIS_OPERAND_TYPE_MEMORY, &ZydisDecodedOperand::type) != 0;
    // A bit's number can move the address, and an exchange with memory is locked.
    if (has_memory && is_one_of(mnemonic, "bt bts btr btc xchg pop") &&
        parsed.operands[0].type == ZYDIS_OPERAND_TYPE_MEMORY)
      return false;
    return meaning_of(parsed) != nullptr && !is_one_of(mnemonic, kFixedInPlace) &&
           !(has_memory && mnemonic == "xchg") && !parsed.has(ZYDIS_ATTRIB_HAS_LOCK) &&
           parsed.meta.category != ZYDIS_CATEGORY_STRINGOP &&
           std::ranges::none_of(operands, names_other_state);
  }

  std::optional<Bytes> with_operands(Code code, std::span<const Operand> operands) const override {
    const ZydisInstruction parsed = parse_whole(code, mode_);
    auto request = request_for(parsed);
    if (!request) return std::nullopt;
    for (size_t place = 0, next = 0; place < request->operand_count; ++place) {
      // Zydis has the write mask second, even where there is none; an Instruction has it last.
      const bool is_mask = parsed.operands[place].encoding == ZYDIS_OPERAND_ENCODING_MASK;
      if (is_mask && !operands.back().is_write_mask) continue;
      const size_t i = is_mask ? operands.size() - 1 : next++;
      if (i >= operands.size()) return std::nullopt;
      ZydisEncoderOperand& operand = request->operands[place];
      if (operand.type == ZYDIS_OPERAND_TYPE_REGISTER) operand.reg.value = zydis_register(operands[i].reg);
      if (operand.type != ZYDIS_OPERAND_TYPE_MEMORY || operands[i].is_rip_relative) continue;
      operand.mem.base = zydis_register(operands[i].base);
      operand.mem.index = zydis_register(operands[i].index);
      operand.mem.displacement = operands[i].value;
    }
    auto bytes = encode(*request);
    if (!bytes || meaning_of(parse_whole(*bytes, mode_)) == nullptr) return std::nullopt;

    // Implicit operands cannot change, and `xchg eax,eax` would become a NOP.
    const Decoder decoder(universal_cpu(), mode_);
    const Instruction result = decoder.decode(*bytes, 0).instruction;
    if (result.mnemonic != ZydisMnemonicGetString(parsed.mnemonic) ||
        !std::ranges::equal(result.operands, operands, is_same_place))
      return std::nullopt;
    return bytes;
  }

  std::vector<Alternative> alternatives(Code code) const override { return alternatives_to(code, mode_); }

  std::optional<Bytes> pointer_step(Register pointer, int32_t bytes) const override {
    ZydisEncoderRequest lea{.machine_mode = zydis_decoder(mode_).machine_mode,
                            .mnemonic = ZYDIS_MNEMONIC_LEA,
                            .operand_count = 2};
    lea.operands[0] = {.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = {zydis_register(pointer)}};
    lea.operands[1] = {
        .type = ZYDIS_OPERAND_TYPE_MEMORY,
        .mem = {.base = zydis_register(pointer), .displacement = bytes, .size = pointer.bytes}};
    return encode(lea);
  }

  // The lowest bit of the opcode negates the condition.
  std::optional<Bytes> opposite_branch(Code code) const override {
    const bool is_short = (code[0] & 0xf0) == 0x70;
    if (!is_short && (code[0] != 0x0f || (code[1] & 0xf0) != 0x80)) return std::nullopt;
    Bytes opposite(code.begin(), code.end());
    opposite[is_short ? 0 : 1] ^= 1;
    return opposite;
  }

  bool is_displacement(Code code, size_t offset) const override {
    const ZydisInstruction parsed = parse_whole(code, mode_);
    return parsed.raw.disp.size != 0 && parsed.raw.disp.offset == offset;
  }

  std::vector<std::string> print(std::span<const SymbolicInstruction> instructions,
                                 Dialect dialect) const override {
    return print_instructions(instructions, dialect, mode_);
  }

  Dialect usual_dialect() const override { return Dialect::gnu_intel; }

 private:
  Mode mode_;
};

}  // namespace

const Rewriter& rewriter(Mode mode) {
  static const X86Rewriter wide(Mode::bits64);
  static const X86Rewriter narrow(Mode::bits32);
  return mode == Mode::bits32 ? narrow : wide;
}

}  // namespace pipescope::x86
