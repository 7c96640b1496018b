#include "targets/guest/memory.h"

#include <fmt/core.h>
#include <sys/mman.h>

#include <algorithm>

#include "support/random.h"
#include "targets/guest/trap.h"

namespace pipescope::guest {
namespace {

constexpr uint64_t kPageSize = 4096;

Address end_of(const program::Segment& segment) {
  return segment.address + std::max<uint64_t>(segment.size, segment.bytes.size());
}

std::string describe(Address address, size_t size, Access access) {
  return fmt::format("{} {} byte{} at {:#x}", access == Access::load ? "reads" : "writes", size,
                     size == 1 ? "" : "s", address);
}

}  // namespace

void Memory::Unmap::operator()(uint8_t* bytes) const {
  munmap(bytes, size);
}

Memory::Memory(const program::Image& image) {
  for (const program::Segment& segment : image.segments) {
    if (end_of(segment) == segment.address) continue;
    const Address begin = segment.address / kPageSize * kPageSize;
    const uint64_t size = (end_of(segment) + kPageSize - 1) / kPageSize * kPageSize - begin;
    // Fresh pages are zero, and cost nothing until they are used.
    void* pages = mmap(nullptr, size + kPadding, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    Region region{&segment, begin, size, 0, {static_cast<uint8_t*>(pages), Unmap{size + kPadding}}};
    if (segment.writable && segment.executable) region.is_decoded.resize(size);
    regions_.insert(std::ranges::upper_bound(regions_, begin, {}, &Region::begin), std::move(region));
  }
}

uint8_t* Memory::Region::copy_up_to(uint64_t offset) {
  constexpr uint64_t kAhead = 4 * kPageSize;
  if (offset <= ready) return bytes.get();
  const uint64_t lead = segment->address - begin;
  const uint64_t from = std::max(ready, lead) - lead;
  const uint64_t to = std::min<uint64_t>(offset + kAhead - lead, segment->bytes.size());
  std::copy(segment->bytes.data() + from, segment->bytes.data() + to, bytes.get() + lead + from);
  ready = to == segment->bytes.size() ? size : lead + to;
  return bytes.get();
}

Memory::Region* Memory::find(Address address, size_t size) {
  const auto after = std::ranges::upper_bound(regions_, address, {}, &Region::begin);
  if (after == regions_.begin()) return nullptr;
  Region& region = *std::prev(after);
  return size <= region.size && address - region.begin <= region.size - size ? &region : nullptr;
}

uint8_t* Memory::reach(Address address, size_t size, Access access, Window& window) {
  Region* region = find(address, size);
  if (!region || (access == Access::store && !region->segment->writable)) {
    if (is_forgiving_) return made_up_bytes(address);
    throw Trap(Fault::Kind::wild_access, describe(address, size, access) + ", " + whereabouts(address));
  }
  const uint64_t offset = address - region->begin;
  uint8_t* host = region->copy_up_to(offset + size);
  if (access == Access::load || region->is_decoded.empty()) {
    window = {region->begin, region->ready - size + 1, host};
  } else if (std::count(region->is_decoded.begin() + offset, region->is_decoded.begin() + offset + size,
                        true)) {
    throw Trap(Fault::Kind::unsupported,
               describe(address, size, access) + ", which holds code; self-modifying code is not supported");
  }
  return host + offset;
}

std::string Memory::whereabouts(Address address) {
  if (const Region* region = find(address, 1); region && !region->segment->writable) {
    return fmt::format("in {}, which is read-only", region->segment->name);
  }
  for (const Region& region : regions_) {
    if (address + kPadding - (region.begin + region.size) < kPageSize) {
      return fmt::format("outside guest memory, just past the end of {}", region.segment->name);
    }
    if (region.begin - address <= kPageSize) {
      return fmt::format("outside guest memory, just before {}", region.segment->name);
    }
  }
  return "outside guest memory";
}

uint8_t* Memory::made_up_bytes(Address address) {
  Random random(address);
  for (uint64_t& word : scratch_) word = random.next() | 1;
  return reinterpret_cast<uint8_t*>(scratch_.data());
}

void Memory::report_misaligned(Address address, size_t alignment) const {
  if (is_forgiving_) return;
  throw Trap(Fault::Kind::misaligned_access,
             fmt::format("needs an address aligned to {} bytes, and {:#x} is not", alignment, address));
}

std::span<const uint8_t> Memory::code_at(Address address) {
  const Region* region = find(address, 1);
  constexpr uint64_t kLongestInstruction = 15;
  if (!region || !region->segment->executable || address >= end_of(*region->segment)) return {};
  return bytes_at(address, std::min(end_of(*region->segment) - address, kLongestInstruction));
}

void Memory::protect_code(Address address, size_t size) {
  Region& region = *find(address, size);
  if (!region.is_decoded.empty())
    std::fill_n(region.is_decoded.begin() + (address - region.begin), size, true);
}

std::span<uint8_t> Memory::bytes_at(Address address, size_t size) {
  if (size == 0) return {};
  Region* region = find(address, size);
  if (!region) throw InputError(fmt::format("{} bytes at {:#x} lie outside guest memory", size, address));
  const uint64_t offset = address - region->begin;
  return {region->copy_up_to(offset + size) + offset, size};
}

}  // namespace pipescope::guest
