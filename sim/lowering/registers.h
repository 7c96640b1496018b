// The numbers under which the pipeline knows a target's registers.
#pragma once

#include <string>

#include "isa/instruction.h"
#include "pipeline/operation.h"

namespace pipescope::lowering {

using pipeline::Register;

using isa::kStackPointer;

constexpr Register general_register(int number) {
  return static_cast<Register>(number);
}
// A core that splits wide vectors renames each half by itself; any other uses half 0 alone.
constexpr Register vector_register(int number, int half) {
  return static_cast<Register>(32 + 32 * half + number);
}
constexpr Register mmx_register(int number) {
  return static_cast<Register>(96 + number);
}
constexpr Register mask_register(int number) {
  return static_cast<Register>(104 + number);
}
constexpr Register flag_group(int group) {
  return static_cast<Register>(112 + group);
}

// Values that pass between the µops of one instruction.
enum class Temporary : uint8_t { t0, t1, t2, t3, chained, loaded, loaded_second, stored };
inline constexpr int kFirstTemporary = 120;
constexpr Register temporary(Temporary which, int half = 0) {
  return static_cast<Register>(kFirstTemporary + 8 * half + static_cast<int>(which));
}

constexpr bool is_flag_group(Register reg) {
  return reg >= flag_group(0) && reg < flag_group(model::kMaxFlagGroups);
}
constexpr bool is_temporary(Register reg) {
  return static_cast<int>(reg) >= kFirstTemporary;
}

// "rcx", "xmm3", "CF", "flags", "the loaded value".
std::string name_of(Register reg, const model::Model& model, const isa::Target& target);

// From letters such as "CZ".
isa::Flags flags_named(std::string_view letters);

}  // namespace pipescope::lowering
