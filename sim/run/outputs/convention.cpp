#include "run/outputs/convention.h"

#include <algorithm>

#include "support/random.h"

namespace pipescope::run {
namespace {

constexpr size_t kSavedVectorBytes = 16;  // the upper half of a ymm register is the caller's to save

}  // namespace

program::Registers marked_registers(const CallingConvention& convention, uint64_t seed, bool has_garbage) {
  Random random(seed);
  program::Registers registers;
  if (has_garbage) {
    for (uint64_t& word : registers.general) word = random.next();
    for (uint64_t& word : registers.mmx) word = random.next();
    for (uint64_t& word : registers.mask) word = random.next();
    for (auto& vector : registers.vector)
      std::ranges::copy(random_bytes(vector.size(), random.next()), vector.begin());
    return registers;
  }
  for (const uint8_t number : convention.preserved) registers.general[number] = random.next();
  for (const uint8_t number : convention.preserved_vectors)
    std::ranges::copy(random_bytes(kSavedVectorBytes, random.next()), registers.vector[number].begin());
  return registers;
}

std::vector<std::string> not_preserved(const Target& target, Convention which,
                                       const program::Registers& expected,
                                       const program::Registers& returned) {
  const CallingConvention& convention = target.convention(which);
  std::vector<std::string> names;
  for (const uint8_t number : convention.preserved) {
    if ((returned.general[number] ^ expected.general[number]) << (64 - 8 * target.address_bytes()) != 0)
      names.push_back(target.general_name(number));
  }
  for (const uint8_t number : convention.preserved_vectors) {
    const uint8_t* const mark = expected.vector[number].data();
    if (!std::equal(mark, mark + kSavedVectorBytes, returned.vector[number].data()))
      names.push_back(target.name_of({RegisterFile::vector, number, kSavedVectorBytes}));
  }
  if (returned.general[kStackPointer] != expected.general[kStackPointer])
    names.push_back(target.general_name(kStackPointer));
  if ((returned.flags & kDirectionFlag) != 0) names.emplace_back("the direction flag");
  return names;
}

}  // namespace pipescope::run
