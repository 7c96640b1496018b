#include "native/assembler.h"

#include <algorithm>
#include <array>
#include <bit>
#include <span>
#include <stdexcept>
#include <utility>

#include "targets/x86/decoding/decoder.h"

namespace pipescope::native {

namespace {

void narrow(ZydisEncoderRequest& request) {
  if (request.mnemonic == ZYDIS_MNEMONIC_JRCXZ) request.mnemonic = ZYDIS_MNEMONIC_JECXZ;
  for (Operand& operand : std::span(request.operands, request.operand_count)) {
    for (ZydisRegister* each : {&operand.reg.value, &operand.mem.base, &operand.mem.index}) {
      if (ZydisRegisterGetClass(*each) == ZYDIS_REGCLASS_GPR64)
        *each = ZydisRegisterEncode(ZYDIS_REGCLASS_GPR32, ZydisRegisterGetId(*each));
    }
    if (operand.mem.size == 8) operand.mem.size = 4;
    operand.imm.s = static_cast<int32_t>(operand.imm.s);
  }
}

}  // namespace

Operand reg(int number) {
  return reg(ZYDIS_REGCLASS_GPR64, number);
}

Operand reg(ZydisRegisterClass file, int number) {
  return {.type = ZYDIS_OPERAND_TYPE_REGISTER, .reg = {.value = ZydisRegisterEncode(file, number)}};
}

Operand imm(uint64_t value) {
  return {.type = ZYDIS_OPERAND_TYPE_IMMEDIATE, .imm = {.u = value}};
}

Operand mem(Address address, uint16_t bytes) {
  return {.type = ZYDIS_OPERAND_TYPE_MEMORY,
          .mem = {.displacement = static_cast<int64_t>(address), .size = bytes}};
}

Operand mem(const Operand& base, int64_t displacement) {
  return {.type = ZYDIS_OPERAND_TYPE_MEMORY,
          .mem = {.base = base.reg.value, .displacement = displacement, .size = 8}};
}

void Assembler::emit(ZydisMnemonic mnemonic, std::initializer_list<Operand> operands) {
  ZydisEncoderRequest request{.machine_mode = x86::zydis_decoder(mode_).machine_mode,
                              .mnemonic = mnemonic,
                              .operand_count = static_cast<uint8_t>(operands.size())};
  std::ranges::copy(operands, request.operands);
  if (mode_ == x86::Mode::bits32) narrow(request);
  std::array<uint8_t, ZYDIS_MAX_INSTRUCTION_LENGTH> encoding{};
  ZyanUSize length = encoding.size();
  if (ZYAN_FAILED(ZydisEncoderEncodeInstructionAbsolute(&request, encoding.data(), &length, here()))) {
    throw std::logic_error(std::string("the harness cannot encode ") + ZydisMnemonicGetString(mnemonic));
  }
  bytes_.insert(bytes_.end(), encoding.begin(), encoding.begin() + length);
}

void Assembler::switch_to(x86::Mode mode) {
  if (std::exchange(mode_, mode) == mode) return;
  // Linux's code segments. 64-bit code can jump far only through memory, here the bytes after the jump.
  const uint8_t selector = mode == x86::Mode::bits32 ? 0x23 : 0x33;
  const program::Bytes jump =
      mode == x86::Mode::bits32 ? program::Bytes{0xff, 0x2d, 0, 0, 0, 0} : program::Bytes{0xea};
  bytes_.insert(bytes_.end(), jump.begin(), jump.end());
  const auto next = std::bit_cast<std::array<uint8_t, 4>>(static_cast<uint32_t>(here() + 6));
  bytes_.insert(bytes_.end(), next.begin(), next.end());
  bytes_.insert(bytes_.end(), {selector, 0});
}

void Assembler::nop(size_t length) {
  if (length == 0) return;
  bytes_.resize(bytes_.size() + length);
  ZydisEncoderNopFill(&bytes_[bytes_.size() - length], length);
}

Address Assembler::align() {
  nop(-here() % 64);
  return here();
}

size_t Assembler::branch_ahead(ZydisMnemonic mnemonic) {
  emit(mnemonic, {imm(here())});
  return bytes_.size();
}

void Assembler::land(size_t branch) {
  bytes_[branch - 1] = bytes_.size() - branch;
}

}  // namespace pipescope::native
