// guest/ holds what the executors of all instruction sets share.
#pragma once

#include <array>
#include <memory>
#include <span>
#include <vector>

#include "program/image.h"

namespace pipescope::guest {

enum class Access : uint8_t { load, store };

// The guest's own copy of an Image. As on the host, a segment's permissions cover whole pages. Most of a
// large buffer is never used, so each segment is copied only as far as it has been reached.
class Memory {
 public:
  // Vector operands are read a whole register at a time, so this much can be read past any guest byte.
  static constexpr size_t kPadding = 64;

  // The stretch of memory that an instruction touched last, and most likely touches next.
  struct Window {
    program::Address begin = 0;
    uint64_t starts = 0;  // how many addresses from `begin` the access may start at
    uint8_t* host = nullptr;
  };

  explicit Memory(const program::Image& image);

  // Where the host keeps these bytes; moves `window` there. Throws Trap, unless forgiving.
  uint8_t* reach(program::Address address, size_t size, Access access, Window& window);
  void report_misaligned(program::Address address, size_t alignment) const;
  void forgive() { is_forgiving_ = true; }

  // As many bytes as an instruction at `address` could have; none if they may not be executed.
  std::span<const uint8_t> code_at(program::Address address);
  // Keeps the guest from changing an instruction that has been decoded.
  void protect_code(program::Address address, size_t size);

  // For the Machine's user, whatever the permissions. Throws InputError outside guest memory.
  std::span<uint8_t> bytes_at(program::Address address, size_t size);

 private:
  struct Unmap {
    size_t size;
    void operator()(uint8_t* bytes) const;
  };

  struct Region {
    uint8_t* copy_up_to(uint64_t offset);

    const program::Segment* segment = nullptr;
    program::Address begin = 0;
    uint64_t size = 0;
    uint64_t ready = 0;  // so many bytes from `begin` hold what they should
    std::unique_ptr<uint8_t, Unmap> bytes;
    std::vector<bool> is_decoded;  // by byte; empty unless both writable and executable
  };

  Region* find(program::Address address, size_t size);
  std::string whereabouts(program::Address address);
  uint8_t* made_up_bytes(program::Address address);

  std::vector<Region> regions_;  // by address
  bool is_forgiving_ = false;
  std::array<uint64_t, 16> scratch_{};
};

}  // namespace pipescope::guest
