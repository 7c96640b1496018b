#include "targets/x86/target.h"

#include "targets/x86/decoding/decoder.h"
#include "targets/x86/encoding.h"
#include "targets/x86/extensions.h"
#include "targets/x86/forms.h"
#include "targets/x86/machine.h"
#include "targets/x86/rewriting/rewriter.h"
#include "targets/x86/secret_flow.h"
#include "targets/x86/spelling.h"

namespace pipescope::x86 {
namespace {

class X86 final : public Target {
 public:
  explicit X86(Mode mode) : mode_(mode) {}

  std::string_view name() const override { return is_32_bit() ? "x86-32" : "x86-64"; }
  bool runs(const Target& code) const override { return &code == this || &code == &target(Mode::bits32); }
  uint8_t address_bytes() const override { return is_32_bit() ? 4 : 8; }
  RegisterSet registers() const override {
    const int count = is_32_bit() ? 8 : 16;
    return first_registers(RegisterFile::general, count) | first_registers(RegisterFile::vector, count) |
           first_registers(RegisterFile::mmx, 8);
  }
  RegisterSet extended_registers() const override {
    return registers() | first_registers(RegisterFile::mask, 8) | (is_32_bit() ? 0 : kAllVector);
  }
  const CpuIdentity& universal_cpu() const override { return x86::universal_cpu(mode_); }
  const program::Toolchain& toolchain() const override { return x86::toolchain(mode_); }
  const Rewriter& rewriter() const override { return x86::rewriter(mode_); }
  const CallingConvention& convention(Convention which) const override {
    static const CallingConvention system_v{.argument_registers = {rdi, rsi, rdx, rcx, r8, r9},
                                            .vector_arguments = 8,
                                            .preserved = {rbx, rbp, r12, r13, r14, r15},
                                            .hidden_arguments = {rax, r10}};
    static const CallingConvention windows{.argument_registers = {rcx, rdx, r8, r9},
                                           .home_bytes = 32,
                                           .preserved = {rbx, rbp, rsi, rdi, r12, r13, r14, r15},
                                           .preserved_vectors = {6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    static const CallingConvention cdecl{.preserved = {rbx, rbp, rsi, rdi},
                                         .hidden_arguments = {rax, rcx, rdx}};
    if (is_32_bit()) return cdecl;
    return which == Convention::windows ? windows : system_v;
  }

  std::string name_of(Register reg) const override { return x86::name_of(reg); }
  Register register_named(std::string_view name) const override {
    const Register reg = x86::register_named(name);
    return (bit_of(reg) & extended_registers()) != 0 &&
                   (reg.file != RegisterFile::general || reg.bytes <= address_bytes())
               ? reg
               : Register{};
  }
  bool is_mnemonic(std::string_view word) const override { return x86::is_mnemonic(word); }
  std::vector<std::string> mnemonics() const override { return x86::mnemonics(); }

  Instruction decode(std::span<const uint8_t> bytes, Address address, const CpuIdentity& cpu) const override {
    return Decoder(cpu, mode_).decode(bytes, address).instruction;
  }
  std::unique_ptr<Machine> machine(const program::Image& image, const CpuIdentity& cpu) const override {
    return make_machine(image, cpu);
  }

  std::string mnemonic_as_written(const Instruction& instruction,
                                  const program::SourceLine* line) const override {
    return x86::mnemonic_as_written(instruction, line);
  }
  std::string text_as_written(const Instruction& instruction, const program::Image& image,
                              const program::SourceLine* line) const override {
    return x86::text_as_written(instruction, image, line);
  }

  Flow secret_flow(const Instruction& instruction) const override { return x86::secret_flow(instruction); }
  bool may_affect(Hazard hazard, const CpuIdentity& cpu) const override {
    return x86::may_affect(hazard, cpu);
  }

  void aim(std::span<uint8_t> bytes, Address address, Address destination) const override {
    x86::aim(bytes, address, destination, mode_);
  }
  void shorten(Instruction& instruction) const override { shorten_encoding(instruction); }
  uint8_t trap_byte() const override { return 0xcc; }  // int3

 private:
  bool is_32_bit() const { return mode_ == Mode::bits32; }

  Mode mode_;
};

}  // namespace

const Target& target(Mode mode) {
  static const X86 wide(Mode::bits64);
  static const X86 narrow(Mode::bits32);
  return mode == Mode::bits32 ? narrow : wide;
}

}  // namespace pipescope::x86
