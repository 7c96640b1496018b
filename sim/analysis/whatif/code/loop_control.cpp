#include "analysis/whatif/code/loop_control.h"

#include <algorithm>

namespace pipescope::analysis {

using isa::Action;

bool could_be_counting(const isa::Instruction& instruction) {
  constexpr std::array kActions = {Action::add,     Action::subtract, Action::increment, Action::decrement,
                                   Action::address, Action::copy,     Action::negate};
  const RegisterUse use = use_of(instruction);
  if (((use.read | use.written) & ~isa::kAllGeneral) != 0) return false;
  return (instruction.action == Action::bit_xor && use.read == 0) ||
         std::ranges::count(kActions, instruction.action) != 0;
}

std::vector<std::string> names_of(RegisterSet registers, const isa::Target& target) {
  std::vector<std::string> names;
  for (const isa::Register reg : isa::registers_in(registers, 16, target.address_bytes()))
    names.push_back(target.name_of(reg));
  return names;
}

RegisterSet shared_registers(std::span<const Site* const> body) {
  RegisterSet written = 0;
  RegisterSet steering = 0;
  for (const Site* site : body) {
    const RegisterUse use = use_of(site->instruction);
    written |= use.written;
    steering |= use.in_addresses | (site->feeds_branch ? use.read : 0);
  }
  RegisterSet shared = ~written | (steering & isa::kAllGeneral);
  for (RegisterSet before = 0; before != shared;) {
    before = shared;
    for (const Site* site : body) {
      const RegisterUse use = use_of(site->instruction);
      if (use.touches_memory || !could_be_counting(site->instruction) || (use.read & ~shared) != 0)
        shared &= ~use.written;
      shared |= kStackPointerBit;
    }
  }
  return shared;
}

bool is_branch_test(const Site& site) {
  return site.feeds_branch &&
         (site.instruction.action == Action::compare || site.instruction.action == Action::test);
}

}  // namespace pipescope::analysis
