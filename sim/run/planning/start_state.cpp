#include "run/planning/start_state.h"

#include <cstring>

#include "run/planning/runner.h"
#include "support/random.h"

namespace pipescope::run::planning {
namespace {

constexpr Address kFirstRegion = 0x40000000;
constexpr Address kRegionsBytes = 512 << 20;
constexpr int64_t kMargin = 24 << 10;   // on both sides of what a pointer is seen to reach
constexpr int64_t kFarthest = 4 << 20;  // an offset, or a pass's walk
constexpr uint64_t kSeed = 1;

// What is reached through a pointer, as offsets from it.
struct Reach {
  int64_t low = 0;
  int64_t high = 0;
  std::optional<uint64_t> skew;  // from a cache line, so that `movaps [rsp+8]` is aligned
};

// Each half is a float from 1 to 2, and the whole is such a double: nothing is denormal or NaN.
uint64_t ordinary_numbers(Random& random) {
  constexpr uint64_t kExponents = 0x3ff00000'3f800000;
  constexpr uint64_t kFractions = 0x000fffff'007fffff;
  return kExponents | (random.next() & kFractions) | 1;
}

void seed_vectors(program::Registers& registers) {
  Random random(kSeed + 1);
  for (auto& vector : registers.vector) {
    for (size_t at = 0; at < vector.size(); at += 8) {
      const uint64_t word = ordinary_numbers(random);
      std::memcpy(&vector[at], &word, 8);
    }
  }
  for (uint64_t& mmx : registers.mmx) mmx = random.next() | 1;
  registers.mask.fill(UINT64_MAX);
}

bool is_made_up(const program::Segment& segment, const program::Image& image) {
  if (segment.executable) return false;
  return segment.address >= kFirstRegion ||
         std::ranges::any_of(image.symbols, [&](const program::Symbol& symbol) {
           return symbol.is_undefined && symbol.address - segment.address < segment.size;
         });
}

void store_one(Address address, uint64_t bytes, program::Image& image) {
  for (program::Segment& segment : image.segments) {
    const uint64_t offset = address - segment.address;
    if (offset >= segment.size || offset + bytes > segment.size || !is_made_up(segment, image)) continue;
    const uint64_t one = 1;
    segment.bytes.resize(segment.size);
    std::memcpy(&segment.bytes[offset], &one, bytes);
  }
}

}  // namespace

bool is_pointers_region(const program::Segment& segment) {
  return !segment.executable && segment.address - kFirstRegion < kRegionsBytes;
}

StartState::StartState(const Dataflow& flow, const Roles& roles, program::Image& image)
    : flow_(flow), roles_(roles) {
  seed_registers();
  add_regions(image);
  seeded_values_ = free_values_;
}

void StartState::seed_registers() {
  Random random(kSeed);
  for (uint64_t& value : free_values_) value = random.next() | 1;
  for (const Division& division : flow_.iterations[0].divisions) {
    if (division.bytes == 1) free_values_[kResult] &= ~uint64_t{0xff00};
    if (division.bytes > 1) free_values_[kSecondResult] = 0;
  }
  for (size_t i = 0; i < free_values_.size(); ++i) {
    if (roles_.all()[i]) free_values_[i] = roles_.strides[i] ? kCacheLine : 0;
  }
}

void StartState::add_regions(program::Image& image) {
  std::array<Reach, kGeneralRegisters> reaches;
  const auto& [first, second, third] = flow_.iterations;
  for (size_t i = 0; i < first.accesses.size(); ++i) {
    const Value& address = first.accesses[i].address;
    const auto pointer = roles_.pointer_of(address);
    if (!pointer) continue;
    const auto offset = static_cast<int64_t>(address.at(free_values_));
    const auto step =
        static_cast<int64_t>((third.accesses[i].address - second.accesses[i].address).at(free_values_));
    if (offset < -kFarthest || offset > kFarthest || step < -kFarthest || step > kFarthest) continue;
    if (step != 0) most_iterations_ = std::min<uint64_t>(most_iterations_, kFarthest / std::abs(step));

    const int64_t walk = std::clamp(step * int64_t{kPassLines + 1}, -kFarthest, kFarthest);
    const auto spread = static_cast<int64_t>(third.accesses[i].address.spread);
    Reach& reach = reaches[*pointer];
    reach.low = std::min(reach.low, offset + std::min<int64_t>(walk, 0) - spread);
    reach.high = std::max(reach.high, offset + std::max<int64_t>(walk, 0) + spread);
    const uint64_t alignment = first.accesses[i].alignment;
    if (alignment > 1 && !reach.skew) reach.skew = static_cast<uint64_t>(-offset) % alignment;
  }

  // Pointers are spread evenly over the offsets within a page, and each starts one page further on within its
  // region, so they share neither the low bits that loads compare with stores nor sets of a cache or a TLB.
  const uint64_t stagger = kPage + kPage / roles_.pointers.count() / kCacheLine * kCacheLine;
  uint64_t slot = 0;
  for (int number = 0; number < kGeneralRegisters; ++number) {
    if (!roles_.pointers[number]) continue;
    const Reach& reach = reaches[number];
    const Address spacing = kRegionsBytes / std::max(16, image.target->general_registers());
    const Address middle = kFirstRegion + slot * spacing + spacing / 2;
    const Address pointer = middle + slot * stagger + 2 * kCacheLine + reach.skew.value_or(0);
    const Address begin = (pointer + reach.low - kMargin) / kPage * kPage;
    const Address end = (pointer + reach.high + kMargin + kPage) / kPage * kPage;
    image.segments.push_back({.name = "the region of " + image.target->general_name(number),
                              .address = begin,
                              .size = end - begin,
                              .writable = true});
    free_values_[number] = pointer;
    ++slot;
  }
}

void StartState::fill(Contents contents, Divisions divisions, program::Image& image) {
  // No divisor in memory may be 0, whatever its size and wherever its pointer has moved.
  const uint64_t odd_bytes = divisions == Divisions::of_zero ? 0x01010101'01010101 : 0;
  for (program::Segment& segment : image.segments) {
    if (!is_made_up(segment, image)) continue;
    if (contents == Contents::zero) {
      segment.bytes.clear();
      continue;
    }
    Random random(segment.address);
    segment.bytes.resize(segment.size);
    for (size_t at = 0; at + 8 <= segment.size; at += 8) {
      uint64_t word = segment.address + at;
      if (image.target->address_bytes() == 4) word |= (word + 4) << 32;
      if (contents == Contents::random) word = random.next() | odd_bytes;
      if (contents == Contents::random_numbers) word = ordinary_numbers(random) | odd_bytes;
      std::memcpy(&segment.bytes[at], &word, 8);
    }
  }
  free_values_ = seeded_values_;
  if (divisions == Divisions::seeded) return;
  for (const Division& division : flow_.iterations[0].divisions) ease(division, divisions, image);
}

void StartState::ease(const Division& division, Divisions divisions, program::Image& image) {
  const uint64_t largest_positive = ~uint64_t{0} >> (65 - 8 * division.bytes);
  const GeneralSet dividends = division.dividend.inputs() & ~roles_.all();
  const GeneralSet divisors =
      division.is_in_memory ? GeneralSet() : division.divisor.inputs() & ~roles_.pointers & ~roles_.strides;
  for (size_t i = 0; i < free_values_.size(); ++i) {
    if (dividends[i]) free_values_[i] &= divisions == Divisions::of_zero ? 0 : largest_positive;
    // A divisor that counts down must not start at 1.
    if (divisors[i] && (divisions == Divisions::by_one || roles_.indexes[i]))
      free_values_[i] = (division.is_high_byte ? 0x100 : 1) - division.divisor.constant;
  }
  if (division.is_in_memory && divisions == Divisions::by_one)
    store_one(division.divisor.at(free_values_), division.bytes, image);
}

program::Registers StartState::registers(const RegisterValues& free_values) const {
  program::Registers registers;
  for (size_t i = 0; i < free_values.size(); ++i) registers.general[i] = flow_.start[i].at(free_values);
  seed_vectors(registers);
  return registers;
}

}  // namespace pipescope::run::planning
