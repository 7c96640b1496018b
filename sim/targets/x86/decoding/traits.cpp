#include "targets/x86/decoding/traits.h"

#include "support/words.h"

namespace pipescope::x86 {
namespace {

Action action_of(std::string_view mnemonic) {
  constexpr std::pair<Action, std::string_view> kActions[] = {
      {Action::nop, "nop"},
      {Action::copy,
       "mov movaps movups movdqa movdqu vmovaps vmovups vmovdqa vmovdqu vmovdqa32 vmovdqa64 vmovdqu8 "
       "vmovdqu16 vmovdqu32 vmovdqu64"},
      {Action::widen, "movsxd cdqe"},
      {Action::extend, "movzx movsx"},
      {Action::address, "lea"},
      {Action::add, "add"},
      {Action::subtract, "sub"},
      {Action::increment, "inc"},
      {Action::decrement, "dec"},
      {Action::negate, "neg"},
      {Action::multiply, "imul"},
      {Action::divide, "div idiv"},
      {Action::shift_left, "shl"},
      {Action::shift_right, "shr"},
      {Action::bit_and, "and"},
      {Action::bit_or, "or"},
      {Action::bit_xor, "xor pxor xorps xorpd vpxor vxorps vxorpd vpxord vpxorq"},
      {Action::compare, "cmp"},
      {Action::test, "test"},
      {Action::count_down, "loop"},
      {Action::exchange, "xchg"},
      {Action::push, "push pushfq pushfd"},
      {Action::pop, "pop popfq popfd"},
      {Action::enter_frame, "enter"},
      {Action::leave_frame, "leave"}};
  for (const auto& [action, mnemonics] : kActions) {
    if (is_one_of(mnemonic, mnemonics)) return action;
  }
  return Action::other;
}

Reals reals_of(const Instruction& instruction) {
  const std::string_view name = std::string_view(instruction.mnemonic).substr(instruction.is_vex ? 1 : 0);
  const auto starts_with_any = [&](std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return name.starts_with(start); });
  };
  if (starts_with_any({"mov", "shuf", "unpck", "broadcast", "insert", "extract", "perm", "blend", "and",
                       "compress", "expand"}))
    return Reals::passes_on;
  if (!starts_with_any({"add",  "sub",      "mul",    "div",   "sqrt",   "rsqrt",  "rcp",    "fm",    "fnm",
                        "hadd", "hsub",     "dp",     "min",   "max",    "cmp",    "comi",   "ucomi", "round",
                        "cvt",  "rndscale", "scalef", "range", "reduce", "getexp", "getmant"})) {
    return Reals::none;
  }
  // A conversion names the type of its source first.
  const std::string_view typed = name.starts_with("cvt") ? name.substr(0, name.find('2')) : name;
  if (typed.ends_with("ss") || typed.ends_with("ps")) return Reals::floats;
  const bool is_string_compare = name == "cmpsd" && instruction.operands[0].kind != Operand::Kind::reg;
  return (typed.ends_with("sd") || typed.ends_with("pd")) && !is_string_compare ? Reals::doubles
                                                                                : Reals::none;
}

// The manuals leave these results to the CPU.
bool is_repeatable(const Instruction& instruction) {
  static constexpr std::array<std::string_view, 12> kVarying{"cpuid",  "xgetbv", "rdtsc", "rdrand",
                                                             "rdseed", "rdpid",  "rcp",   "vrcp",
                                                             "rsqrt",  "vrsqrt", "pushf", "lahf"};
  return std::ranges::none_of(kVarying, [&](auto start) { return instruction.mnemonic.starts_with(start); });
}

bool is_stepped(const Operand& operand, const Instruction& instruction) {
  if (!operand.is_implicit || !operand.is_read || !operand.is_written ||
      operand.reg.file != RegisterFile::general)
    return false;
  const auto is_its_base = [&](const Operand& other) {
    return other.kind == Operand::Kind::memory && other.is_implicit && other.base &&
           other.base.number == operand.reg.number;
  };
  return instruction.action != Action::leave_frame &&
         ((instruction.is_repeated && operand.reg.number == rcx) ||
          std::ranges::any_of(instruction.operands, is_its_base));
}

// The letter after "gather" or "scatter" gives the size of an index.
void count_elements(Instruction& instruction) {
  for (const Operand& memory : instruction.operands) {
    if (memory.index.file != RegisterFile::vector) continue;
    const std::string& name = instruction.mnemonic;
    const int index_bytes = name[name.find("er") + 2] == 'd' ? 4 : 8;
    const Operand& data = instruction.operands[memory.is_written ? 1 : 0];
    instruction.elements = std::min(data.bytes / memory.bytes, memory.index.bytes / index_bytes);
    instruction.element_log = std::make_shared<ElementLog>();
  }
}

uint8_t alignment_of(const Instruction& instruction) {
  const auto memory = std::ranges::find(instruction.operands, Operand::Kind::memory, &Operand::kind);
  if (memory == instruction.operands.end() || memory->bytes < 16) return 1;
  const auto is_any_of = [&](std::initializer_list<std::string_view> stems) {
    return std::ranges::any_of(stems, [&](auto stem) { return instruction.mnemonic.starts_with(stem); });
  };
  const bool must_align = instruction.is_vex
                              ? is_any_of({"vmovap", "vmovdqa", "vmovnt"})
                              : !is_any_of({"movup", "movdqu", "lddqu", "maskmov", "pcmpestr", "pcmpistr"});
  return must_align ? memory->bytes : 1;
}

}  // namespace

void add_traits(Instruction& instruction) {
  instruction.action = instruction.is_masked() ? Action::other : action_of(instruction.mnemonic);
  count_elements(instruction);
  if (std::ranges::any_of(instruction.operands,
                          [](const Operand& operand) { return operand.reg.file == RegisterFile::vector; }) ||
      instruction.mnemonic.starts_with("cvt"))
    instruction.reals = reals_of(instruction);
  instruction.is_repeatable = is_repeatable(instruction);
  instruction.alignment = alignment_of(instruction);
  for (Operand& operand : instruction.operands) operand.is_stepped = is_stepped(operand, instruction);
}

}  // namespace pipescope::x86
