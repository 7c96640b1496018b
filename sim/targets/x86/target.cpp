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
  std::string_view name() const override { return "x86-64"; }
  const CpuIdentity& universal_cpu() const override { return x86::universal_cpu(); }
  const program::Toolchain& toolchain() const override { return x86::toolchain(); }
  const Rewriter& rewriter() const override { return x86::rewriter(); }
  const CallingConvention& convention(Convention which) const override {
    static const CallingConvention system_v{.argument_registers = {rdi, rsi, rdx, rcx, r8, r9},
                                            .vector_arguments = 8,
                                            .preserved = {rbx, rbp, r12, r13, r14, r15},
                                            .hidden_arguments = {rax, r10}};
    static const CallingConvention windows{.argument_registers = {rcx, rdx, r8, r9},
                                           .home_bytes = 32,
                                           .preserved = {rbx, rbp, rsi, rdi, r12, r13, r14, r15},
                                           .preserved_vectors = {6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    return which == Convention::windows ? windows : system_v;
  }

  std::string name_of(Register reg) const override { return x86::name_of(reg); }
  Register register_named(std::string_view name) const override { return x86::register_named(name); }
  bool is_mnemonic(std::string_view word) const override { return x86::is_mnemonic(word); }
  std::vector<std::string> mnemonics() const override { return x86::mnemonics(); }

  Instruction decode(std::span<const uint8_t> bytes, Address address, const CpuIdentity& cpu) const override {
    return Decoder(cpu).decode(bytes, address).instruction;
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
    x86::aim(bytes, address, destination);
  }
  void shorten(Instruction& instruction) const override { shorten_encoding(instruction); }
  uint8_t trap_byte() const override { return 0xcc; }  // int3
};

}  // namespace

const Target& target() {
  static const X86 instance;
  return instance;
}

}  // namespace pipescope::x86
