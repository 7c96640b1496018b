#include "targets/alpha/registers.h"

#include "support/text.h"
#include "support/words.h"

namespace pipescope::alpha {

std::string name_of(Register reg) {
  return reg.file == RegisterFile::general ? "$" + std::to_string(renumbered(reg.number)) : "";
}

Register register_named(std::string_view name) {
  static const std::vector<std::string_view> kRoles = split(
      "v0 t0 t1 t2 t3 t4 t5 t6 t7 s0 s1 s2 s3 s4 s5 fp a0 a1 a2 a3 a4 a5 t8 t9 t10 t11 ra pv at gp sp", ' ');
  const std::string wanted = lower_case(name);
  for (uint8_t number = 0; number < kZeroRegister; ++number) {
    const std::string digits = std::to_string(number);
    if (wanted == "$" + digits || wanted == "r" + digits ||
        std::string_view(wanted).substr(wanted.starts_with('$')) == kRoles[number])
      return register_numbered(number);
  }
  return {};
}

}  // namespace pipescope::alpha
