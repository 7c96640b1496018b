#include <fmt/format.h>
#include <gtest/gtest.h>

#include <set>

#include "lowering/lowering.h"
#include "model/load.h"
#include "support/words.h"
#include "targets/x86/forms.h"

namespace pipescope::lowering {
namespace {

std::vector<isa::Instruction> forms_of(const isa::Target& target) {
  std::vector<isa::Instruction> forms;
  if (target.name() != "alpha") {
    static const std::array all = {x86::find_forms(x86::Mode::bits64), x86::find_forms(x86::Mode::bits32)};
    for (const x86::Form& form : all.at(target.address_bytes() == 4 ? 1 : 0))
      forms.push_back(form.instruction);
    return forms;
  }
  // Every opcode, with every function field.
  for (uint32_t code = 0; code < 64 << 8; ++code) {
    const auto word = std::bit_cast<std::array<uint8_t, 4>>(code >> 8 << 26 | (code & 255) << 5);
    try {
      forms.push_back(target.decode(word, 0, target.universal_cpu()));
    } catch (const InputError&) {
      continue;
    }
  }
  return forms;
}

class Coverage : public testing::TestWithParam<std::string> {};

TEST_P(Coverage, EveryFormThatTheCpuHasIsTimed) {
  const model::Model model = model::load(GetParam());
  const isa::CpuIdentity cpu = model.cpu.as_seen();
  std::set<std::string> untimed;
  size_t forms = 0;
  for (const isa::Instruction& instruction : forms_of(*model.cpu.target)) {
    if (!instruction.extension.empty() && !cpu.has(instruction.extension)) continue;
    if (instruction.is_evex && !cpu.has("avx512f")) continue;
    ++forms;
    if (group_of(instruction, model) == nullptr) untimed.insert(form_of(instruction));
  }
  EXPECT_GT(forms, 500U);
  EXPECT_TRUE(untimed.empty()) << fmt::format("no group matches: {}", fmt::join(untimed, "; "));
}

INSTANTIATE_TEST_SUITE_P(Models, Coverage, testing::ValuesIn(model::builtin_names()),
                         [](const auto& test) { return replace_all(test.param, "-", "_"); });

}  // namespace
}  // namespace pipescope::lowering
