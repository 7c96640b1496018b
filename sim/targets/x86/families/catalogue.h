// families/ says what each instruction computes, one file per family. Each adds its mnemonics to the
// Catalogue.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <unordered_map>

#include "targets/x86/execution/prepared.h"

namespace pipescope::x86 {

// What a write mask chooses, if not simply the lanes of the result.
enum class Masking : uint8_t {
  lanes,
  blends,      // the other lanes come from the first source
  compresses,  // lanes of the source, which are packed together
  expands,     // lanes of the result, which take the source's in turn
};

struct Meaning {
  std::array<Handler, 4> handlers{};    // for operands of 1, 2, 4 and 8 bytes
  bool is_vector = false;               // its operands are laid out as VEX has them
  bool accesses_memory_itself = false;  // the address or the size is not simply its operand's
  bool always_traps = false;
  Masking masking = Masking::lanes;

  Handler handler_for(unsigned operand_bytes) const {
    return handlers[std::min(std::countr_zero(operand_bytes), 3)];
  }
};

class Catalogue {
 public:
  // `names` are Zydis's mnemonics, with spaces between. A VEX or EVEX form shares the meaning of the name
  // without v. One that writes a mask register has ".k" after its name.
  Meaning& add(std::string_view names, const Meaning& meaning);
  Meaning& add(std::string_view names, Handler handler);
  Meaning& add_vector(std::string_view names, Handler handler);

  const Meaning* find(const std::string& name) const;

 private:
  std::unordered_map<std::string, Meaning> meanings_;
};

const Catalogue& catalogue();

void add_arithmetic(Catalogue& catalogue);
void add_bits(Catalogue& catalogue);
void add_control(Catalogue& catalogue);
void add_conversions(Catalogue& catalogue);
void add_cryptography(Catalogue& catalogue);
void add_floating_point(Catalogue& catalogue);
void add_masked_moves(Catalogue& catalogue);
void add_masks(Catalogue& catalogue);
void add_permutes(Catalogue& catalogue);
void add_real_parts(Catalogue& catalogue);
void add_vector_bits(Catalogue& catalogue);
void add_moves(Catalogue& catalogue);
void add_sha(Catalogue& catalogue);
void add_shifts(Catalogue& catalogue);
void add_shuffles(Catalogue& catalogue);
void add_strings(Catalogue& catalogue);
void add_system(Catalogue& catalogue);
void add_text_comparison(Catalogue& catalogue);
void add_vector_integers(Catalogue& catalogue);
void add_vector_moves(Catalogue& catalogue);

}  // namespace pipescope::x86
