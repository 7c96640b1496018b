#include "lowering/registers.h"

namespace pipescope::lowering {

std::string name_of(Register reg, const model::Model& model, const isa::Target& target) {
  const int number = static_cast<int>(reg);
  if (reg < vector_register(0, 0)) return target.general_name(number);
  if (reg < mmx_register(0))
    return target.name_of({isa::RegisterFile::vector, static_cast<uint8_t>(number % 32), 16});
  if (reg < flag_group(0))
    return target.name_of({reg < mask_register(0) ? isa::RegisterFile::mmx : isa::RegisterFile::mask,
                           static_cast<uint8_t>(number % 8), 8});
  if (is_flag_group(reg)) {
    const std::string& letters = model.rename.flag_groups.at(number - static_cast<int>(flag_group(0)));
    return letters.size() == 1 ? letters + "F" : "flags";
  }
  const auto which = static_cast<Temporary>((number - kFirstTemporary) % 8);
  if (which == Temporary::loaded || which == Temporary::loaded_second) return "the loaded value";
  return which == Temporary::stored ? "the value to store" : "an earlier µop";
}

isa::Flags flags_named(std::string_view letters) {
  constexpr std::array<std::pair<char, isa::Flags>, 6> kFlags = {{{'C', isa::kCarry},
                                                                  {'P', isa::kParity},
                                                                  {'A', isa::kAdjust},
                                                                  {'Z', isa::kZero},
                                                                  {'S', isa::kSign},
                                                                  {'O', isa::kOverflow}}};
  isa::Flags flags = 0;
  for (const auto& [letter, flag] : kFlags) {
    if (letters.find(letter) != std::string_view::npos) flags |= flag;
  }
  return flags;
}

}  // namespace pipescope::lowering
