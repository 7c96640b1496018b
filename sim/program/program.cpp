#include "program/program.h"

#include <algorithm>

namespace pipescope::program {

const PlacedSection* section_at(const Program& program, Address address) {
  const auto found = std::ranges::find_if(program.sections, [&](const PlacedSection& section) {
    return address - section.address < section.size;
  });
  return found == program.sections.end() ? nullptr : &*found;
}

}  // namespace pipescope::program
