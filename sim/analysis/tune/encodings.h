#pragma once

#include "analysis/tune/block.h"

namespace pipescope::tune {

// The other instructions that can stand at this place.
Code alternatives_at(const Code& code, const Block& block, const std::vector<Live>& after, size_t place);

// Takes the shortest alternative everywhere.
void shorten_all(Code& code, const Block& block);

// Moves a pointer to the middle of the places that it is used to reach, and back afterwards, wherever the
// 8-bit displacements save more bytes than that costs.
void rebase_pointers(Code& code, const Block& block);

}  // namespace pipescope::tune
