#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace pipescope {

// SplitMix64. The standard distributions differ between libraries, and results must not.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t below(uint64_t limit) { return next() % limit; }
  double fraction() { return static_cast<double>(next() >> 11) * 0x1p-53; }  // from 0 to just below 1

 private:
  uint64_t state_;
};

std::vector<uint8_t> random_bytes(size_t size, uint64_t seed);

}  // namespace pipescope
