#pragma once

#include <algorithm>
#include <array>
#include <bitset>
#include <unordered_map>

#include "isa/register_use.h"
#include "run/isa.h"

namespace pipescope::run::secrecy {

// Which bytes of the guest's registers and memory are secret.
class Shadow {
 public:
  ByteMask of(Register reg) const {
    return registers_[size_t(reg.file)][reg.number] >> reg.is_high_byte & first_bytes(reg.bytes);
  }

  // As the instruction does, writing 32 bits or more of a general register, or with VEX, clears the rest.
  void set(Register reg, ByteMask secret, bool is_vex = false) {
    ByteMask& whole = registers_[size_t(reg.file)][reg.number];
    if (is_vex || (reg.file == RegisterFile::general && reg.bytes >= 4)) whole = 0;
    const ByteMask written = first_bytes(reg.bytes) << reg.is_high_byte;
    whole = (whole & ~written) | (secret << reg.is_high_byte & written);
  }

  ByteMask of(Address address, unsigned size) const {
    ByteMask secret = 0;
    for (unsigned i = 0; i < size; ++i) {
      const auto page = pages_.find((address + i) / kPageSize);
      if (page != pages_.end()) secret |= ByteMask{page->second[(address + i) % kPageSize]} << i;
    }
    return secret;
  }

  // Longer stretches repeat the mask.
  void set(Address address, uint64_t size, ByteMask secret) {
    for (uint64_t i = 0; i < size; ++i) {
      pages_[(address + i) / kPageSize][(address + i) % kPageSize] =
          (secret >> i % 64 & 1) != 0 || is_kept_secret(address + i);
    }
  }

  // These bytes are secret whatever is written to them, as when a set-up makes up a key.
  void keep_secret(Address address, uint64_t size) {
    set(address, size, kAllBytes);
    kept_secret_.emplace_back(address, size);
  }

  void clear_registers() {
    registers_ = {};
    flags = 0;
  }

  Flags flags = 0;

 private:
  static constexpr uint64_t kPageSize = 4096;

  bool is_kept_secret(Address address) const {
    return std::ranges::any_of(kept_secret_, [&](auto kept) { return address - kept.first < kept.second; });
  }

  std::vector<std::pair<Address, uint64_t>> kept_secret_;
  std::array<std::array<ByteMask, kBitsForEachFile>, 5> registers_{};  // by RegisterFile
  std::unordered_map<uint64_t, std::bitset<kPageSize>> pages_;
};

}  // namespace pipescope::run::secrecy
