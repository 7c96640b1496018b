#include "targets/x86/secret_flow.h"

#include <algorithm>

#include "isa/register_use.h"

namespace pipescope::x86 {
namespace {

using Names = std::initializer_list<std::string_view>;

bool is_any(std::string_view name, Names names) {
  return std::ranges::find(names, name) != names.end();
}

bool starts_with_any(std::string_view name, Names stems) {
  return std::ranges::any_of(stems, [&](std::string_view stem) { return name.starts_with(stem); });
}

bool has_equal_sources(const Instruction& instruction) {
  const std::vector<Operand>& operands = instruction.operands;
  return operands.size() >= 2 && operands.back().reg &&
         operands.back().reg == operands[operands.size() - 2].reg;
}

bool cancels(std::string_view name) {
  return is_any(name, {"xor", "sub", "cmp", "andn", "pxor", "xorps", "xorpd", "pandn", "andnps", "andnpd"}) ||
         starts_with_any(name, {"psub", "pcmpeq", "pcmpgt", "pxor", "pandn", "kxor", "kxnor", "kandn"});
}

bool is_bytewise(std::string_view name, const Instruction& instruction) {
  if (instruction.is_masked() || std::ranges::any_of(instruction.operands, &Operand::is_broadcast))
    return false;
  const bool is_string = !instruction.operands.empty() && instruction.operands[0].is_implicit &&
                         starts_with_any(name, {"movs", "stos", "lods"});
  return is_string ||
         is_any(name, {"mov", "movzx", "movd", "movq", "push", "pop", "lddqu", "not", "test", "or", "xor",
                       "por", "pxor"}) ||
         starts_with_any(name, {"movap", "movup", "movdq", "movnt", "cmov", "and", "pand", "orp", "xorp",
                                "por", "pxor", "pternlog"});
}

// The bytes of the result that an immediate does not settle.
ByteMask bytes_passed(std::string_view name, const Instruction& instruction) {
  if (name == "movd" || name == "movq") return first_bytes(name == "movd" ? 4 : 8);
  ByteMask passed = kAllBytes;
  if (!is_any(name, {"and", "test", "or"}) || instruction.operands[1].kind != Operand::Kind::immediate)
    return passed;
  for (int i = 0; i < 8; ++i) {
    if (uint8_t(instruction.operands[1].value >> 8 * i) == (name == "or" ? 0xff : 0))
      passed &= ~(ByteMask{1} << i);
  }
  return passed;
}

Flow::Kind kind_of(std::string_view name, const Instruction& instruction) {
  if (has_equal_sources(instruction) && name == "sbb") return Flow::Kind::flags_only;
  if (name == "call" || (has_equal_sources(instruction) && cancels(name))) return Flow::Kind::constant;
  return is_bytewise(name, instruction) ? Flow::Kind::bytewise : Flow::Kind::mixing;
}

// docs/secrets.md gives the evidence for each hazard.

// Moves, shuffles and logic do not look at the number, and an integer that is converted is never subnormal.
bool computes_with_reals(std::string_view name, const Instruction& instruction) {
  const auto is_vector = [](const Operand& operand) { return operand.reg.file == RegisterFile::vector; };
  if (name.starts_with("cvt")) return !starts_with_any(name, {"cvtsi2", "cvtpi2", "cvtdq2"});
  return std::ranges::any_of(instruction.operands, is_vector) &&
         starts_with_any(name, {"add",    "sub",      "mul",    "hadd",  "hsub",  "dp",    "fm",  "fnm",
                                "min",    "max",      "cmp",    "comi",  "ucomi", "round", "rcp", "rsqrt",
                                "scalef", "rndscale", "reduce", "range", "get",   "fixup"});
}

Hazard hazard_of(std::string_view name, const Instruction& instruction) {
  if (name == "div" || name == "idiv") return Hazard::division;
  if (name == "pdep" || name == "pext") return Hazard::bit_deposit;
  if (name == "rcl" || name == "rcr") return Hazard::rotate_count;
  if (starts_with_any(name, {"div", "sqrt"})) return Hazard::floating_division;
  return computes_with_reals(name, instruction) ? Hazard::subnormal : Hazard::none;
}

VariableTime variable_time_of(const Instruction& instruction) {
  std::string_view name = instruction.mnemonic;
  if (name.starts_with('v')) name.remove_prefix(1);
  VariableTime time{hazard_of(name, instruction)};
  if (time.hazard == Hazard::none) return time;
  if (time.hazard == Hazard::rotate_count) return {time.hazard, {1}};

  // These have one source, the last. An operand before it only supplies the lanes that are left alone.
  const bool is_unary = starts_with_any(name, {"sqrt", "cvt", "round", "rcp", "rsqrt"});
  for (size_t place = 0; place < instruction.operands.size(); ++place) {
    const Operand& operand = instruction.operands[place];
    if (!operand.is_read || operand.kind == Operand::Kind::immediate) continue;
    if (is_unary) time.operands.clear();
    time.operands.push_back(place);
  }
  return time;
}

}  // namespace

Flow secret_flow(const Instruction& instruction) {
  std::string_view name = instruction.mnemonic;
  if (name.starts_with('v')) name.remove_prefix(1);
  Flow flow{.kind = kind_of(name, instruction),
            .passed_bytes = bytes_passed(name, instruction),
            .variable_time = variable_time_of(instruction)};
  if (is_any(name, {"and", "or", "xor", "test", "andn"})) flow.constant_flags = kCarry | kOverflow;
  if (starts_with_any(name, {"maskmov", "pmaskmov"})) flow.mask_operand = 1;
  if (instruction.elements != 0) flow.mask_operand = 2;
  if (instruction.is_masked() && use_of(instruction).touches_memory)
    flow.mask_operand = static_cast<int>(instruction.operands.size()) - 1;
  // A bit's number can reach far past a memory operand.
  if (name.starts_with("bt") && !instruction.operands[0].reg) flow.offset_operand = 1;
  return flow;
}

bool may_affect(Hazard hazard, const CpuIdentity& cpu) {
  // Intel has always had a unit for pdep and pext. AMD has had one since family 19h, which is Zen 3.
  const bool has_unit = cpu.vendor == "GenuineIntel" || (cpu.vendor == "AuthenticAMD" && cpu.family >= 0x19);
  return hazard != Hazard::bit_deposit || !has_unit;
}

}  // namespace pipescope::x86
