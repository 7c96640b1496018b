// All that the executor runs, for tests of the executor and of the CPU models.
#pragma once

#include <string>
#include <vector>

#include "program/image.h"
#include "targets/x86/registers.h"

namespace pipescope::x86 {

// One instruction of a mnemonic, with operands of certain kinds and sizes.
struct Form {
  program::Bytes bytes;
  Instruction instruction;  // as universal_cpu() decodes it, at address 0
};

// A sample of every form that runs without a trap, with and without `lock` and `rep`.
const std::vector<Form>& sample_forms();
// The same for either mode, found afresh.
std::vector<Form> find_forms(Mode mode);

// Their mnemonics, sorted.
std::vector<std::string> mnemonics();

// Whether Zydis knows the word, or its VEX form, as a mnemonic. This needs no samples, so it is quick.
bool is_mnemonic(std::string_view word);

}  // namespace pipescope::x86
