// The instruction forms that a model's groups `match`, such as "add|sub r64, m".
#pragma once

#include <algorithm>
#include <unordered_map>

#include "model/model.h"

namespace pipescope::model {

// Where several words fit an operand, the first is its name.
inline constexpr std::array<std::string_view, 32> kOperandClasses = {
    "r8",     "r16",        "r32",   "r64",  "mm",   "k",  "xmm",  "zmm",    "ymm",  "m8", "m16",
    "m32",    "m64",        "m128",  "m512", "m256", "m",  "imm",  "r",      "r8h",  "cl", "indexed",
    "scaled", "three-part", "imm64", "1",    "0",    "al", "same", "masked", "none", "*"};

using OperandClasses = uint32_t;  // a bit for each of those words

// 0 for a word that is no class.
constexpr OperandClasses class_named(std::string_view name) {
  const auto* const found = std::ranges::find(kOperandClasses, name);
  return found == kOperandClasses.end() ? 0 : 1U << (found - kOperandClasses.begin());
}

class Forms {
 public:
  // Throws InputError for a `match` that is not a form.
  explicit Forms(const Model& model);

  // The last group that has a form with one of these mnemonics and such operands.
  std::optional<size_t> group_for(std::array<std::string, 2> mnemonics,
                                  const std::vector<OperandClasses>& operands) const;

 private:
  struct Form {
    size_t group = 0;
    std::vector<OperandClasses> operands;
  };

  void add(std::string_view text, size_t group, const Model& model);

  std::vector<Form> forms_;
  std::unordered_map<std::string, std::vector<size_t>> by_mnemonic_;
};

}  // namespace pipescope::model
