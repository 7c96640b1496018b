#include "targets/alpha/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "isa/rewriter.h"
#include "program/image.h"
#include "support/words.h"
#include "targets/alpha/decoder.h"
#include "targets/alpha/machine.h"

namespace pipescope::alpha {
namespace {

// All instructions have one length and any register will do, so only their order is tuned.
class AlphaRewriter final : public Rewriter {
 public:
  bool is_movable(Code code) const override {
    const Instruction instruction = decode(code, 0).instruction;
    // An unaligned access reaches other bytes than its operand says.
    return instruction.action != Action::nop && instruction.is_repeatable &&
           !contains(instruction.mnemonic, "_");
  }

  std::optional<Bytes> with_operands(Code /*code*/, std::span<const Operand> /*operands*/) const override {
    return std::nullopt;
  }
  std::vector<Alternative> alternatives(Code /*code*/) const override { return {}; }
  std::optional<Bytes> pointer_step(Register /*pointer*/, int32_t /*bytes*/) const override {
    return std::nullopt;
  }
  bool is_displacement(Code code, size_t /*offset*/) const override { return !Fields::at(code).is_branch(); }
  Dialect usual_dialect() const override { return Dialect::gnu; }

  std::optional<Bytes> opposite_branch(Code code) const override {
    if (branch_of(Fields::at(code)) != Branch::conditional) return std::nullopt;
    Bytes opposite(code.begin(), code.end());
    opposite[3] ^= 0x10;
    return opposite;
  }

  std::vector<std::string> print(std::span<const SymbolicInstruction> instructions,
                                 Dialect /*dialect*/) const override {
    std::vector<std::string> lines;
    for (const SymbolicInstruction& each : instructions) {
      const Decoded decoded = decode(each.bytes, 0);
      const std::string& text = decoded.instruction.text;
      if (decoded.kind == Decoded::Kind::nothing || decoded.kind == Decoded::Kind::jump) {
        lines.push_back(
            fmt::format(".long {:#010x}  # {}", decoded.word.bits, text));  // the text leaves out its hint
      } else {
        lines.push_back(each.immediate.empty() ? text : text.substr(0, text.rfind(',') + 1) + each.immediate);
      }
    }
    return lines;
  }
};

class Alpha final : public Target {
 public:
  std::string_view name() const override { return "alpha"; }
  uint8_t address_bytes() const override { return 8; }
  RegisterSet registers() const override { return first_registers(RegisterFile::general, kZeroRegister); }
  const program::Toolchain& toolchain() const override { return alpha::toolchain(); }
  const Rewriter& rewriter() const override { return rewriter_; }

  // `family` is what implver answers.
  const CpuIdentity& universal_cpu() const override {
    static const CpuIdentity cpu{.family = 2, .extensions = {"bwx", "cix", "mvi"}};
    return cpu;
  }

  const CallingConvention& convention(Convention /*which*/) const override {
    static const CallingConvention standard{.argument_registers = {16, 17, 18, 19, 20, 21},
                                            .preserved = {9, 10, 11, 12, 13, 14, kFramePointer},
                                            .hidden_arguments = {23, 24, 25, kProcedureValue, 29}};
    return standard;
  }

  std::string name_of(Register reg) const override { return alpha::name_of(reg); }
  Register register_named(std::string_view name) const override { return alpha::register_named(name); }
  std::vector<std::string> mnemonics() const override { return mnemonics_; }
  bool is_mnemonic(std::string_view word) const override { return std::ranges::count(mnemonics_, word) != 0; }

  Instruction decode(std::span<const uint8_t> bytes, Address address,
                     const CpuIdentity& /*cpu*/) const override {
    return alpha::decode(bytes, address).instruction;
  }

  std::unique_ptr<Machine> machine(const program::Image& image, const CpuIdentity& cpu) const override {
    return make_machine(image, cpu);
  }

  std::string mnemonic_as_written(const Instruction& instruction,
                                  const program::SourceLine* /*line*/) const override {
    return instruction.mnemonic;
  }

  std::string text_as_written(const Instruction& instruction, const program::Image& image,
                              const program::SourceLine* /*line*/) const override {
    const std::string& text = instruction.text;
    if (instruction.operands.empty() || instruction.operands.back().kind != Operand::Kind::target)
      return text;
    const auto label = std::ranges::find(image.symbols, Address(instruction.operands.back().value),
                                         &program::Symbol::address);
    return label == image.symbols.end() || label->name.empty()
               ? text
               : text.substr(0, text.rfind(',') + 1) + label->name;
  }

  // A return address is no secret.
  Flow secret_flow(const Instruction& instruction) const override {
    return {.kind = instruction.branch == Branch::none ? Flow::Kind::mixing : Flow::Kind::constant};
  }
  bool may_affect(Hazard /*hazard*/, const CpuIdentity& /*cpu*/) const override { return true; }

  void aim(std::span<uint8_t> bytes, Address address, Address destination) const override {
    constexpr uint32_t kField = (1 << 21) - 1;
    const uint32_t word =
        (Fields::at(bytes).bits & ~kField) | (((destination - address) / kInstructionBytes - 1) & kField);
    std::memcpy(bytes.data(), &word, sizeof word);
  }

  void shorten(Instruction& /*instruction*/) const override {}
  uint8_t trap_byte() const override { return 0; }  // call_pal halt

 private:
  AlphaRewriter rewriter_;
  std::vector<std::string> mnemonics_ = alpha::mnemonics();
};

}  // namespace

const Target& target() {
  static const Alpha instance;
  return instance;
}

}  // namespace pipescope::alpha
