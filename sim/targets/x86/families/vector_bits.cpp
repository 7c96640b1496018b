// AVX-512's operations on the bits of each lane: three-input logic, rotates, double shifts and counts.
#include <bit>

#include "targets/x86/families/catalogue.h"
#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {

namespace {

// The immediate is a truth table.
uint64_t ternary_logic(uint64_t first, uint64_t second, uint64_t third, uint8_t table) {
  uint64_t result = 0;
  for (int row = 0; row < 8; ++row) {
    if (table >> row & 1)
      result |= (row & 4 ? first : ~first) & (row & 2 ? second : ~second) & (row & 1 ? third : ~third);
  }
  return result;
}

template <class T>
T funnel_left(T high, T low, unsigned count) {
  return T((__uint128_t{high} << kBits<T> | low) << count % kBits<T> >> kBits<T>);
}

template <class T>
T funnel_right(T high, T low, unsigned count) {
  return T((__uint128_t{high} << kBits<T> | low) >> count % kBits<T>);
}

template <class T>
void add_bit_count(Catalogue& c) {
  c.add_vector("vpopcnt" + size_letter<T>(), lanewise<T>([](T /*unused*/, T b) { return std::popcount(b); }));
}

template <class T>
void add_double_shifts(Catalogue& c) {
  const std::string size = size_letter<T>();
  add_bit_count<T>(c);
  c.add_vector("vpshld" + size,
               in_halves<T>([](auto& x, unsigned i) { return funnel_left(x.a[i], x.b[i], x.imm); }));
  c.add_vector("vpshrd" + size,
               in_halves<T>([](auto& x, unsigned i) { return funnel_right(x.b[i], x.a[i], x.imm); }));
  c.add_vector("vpshldv" + size, in_halves<T>([](auto& x, unsigned i) {
                 return funnel_left(x.lane_of(0, i), x.a[i], x.b[i]);
               }));
  c.add_vector("vpshrdv" + size, in_halves<T>([](auto& x, unsigned i) {
                 return funnel_right(x.a[i], x.lane_of(0, i), x.b[i]);
               }));
}

template <class T>
void add_for_32_and_64_bits(Catalogue& c) {
  const std::string size = size_letter<T>();
  add_double_shifts<T>(c);
  c.add_vector("vprol" + size, in_halves<T>([](auto& x, unsigned i) { return std::rotl(x.b[i], x.imm); }));
  c.add_vector("vpror" + size, in_halves<T>([](auto& x, unsigned i) { return std::rotr(x.b[i], x.imm); }));
  c.add_vector("vprolv" + size, lanewise<T>([](T a, T b) { return std::rotl(a, b % kBits<T>); }));
  c.add_vector("vprorv" + size, lanewise<T>([](T a, T b) { return std::rotr(a, b % kBits<T>); }));
  c.add_vector("vplzcnt" + size, lanewise<T>([](T /*unused*/, T b) { return std::countl_zero(b); }));
  c.add_vector("vpconflict" + size, across_halves<T>([](auto& x, unsigned i) {
                 T equal_earlier_lanes = 0;
                 for (unsigned earlier = 0; earlier < i; ++earlier)
                   equal_earlier_lanes |= T{x.b[earlier] == x.b[i]} << earlier;
                 return equal_earlier_lanes;
               }));
}

// The 64 bits around byte i, rotated right by `count`.
template <class Bytes>
uint64_t word_from_bit(const Bytes& bytes, unsigned i, uint8_t count) {
  return std::rotr(read_as<uint64_t>(&bytes[i / 8 * 8]), count);
}

}  // namespace

void add_vector_bits(Catalogue& c) {
  add_bit_count<uint8_t>(c);
  add_double_shifts<uint16_t>(c);
  add_for_32_and_64_bits<uint32_t>(c);
  add_for_32_and_64_bits<uint64_t>(c);
  c.add_vector("vpternlogd vpternlogq", in_halves<uint64_t>([](auto& x, unsigned i) {
                 return ternary_logic(x.lane_of(0, i), x.a[i], x.b[i], x.imm);
               }));
  c.add_vector("vpmultishiftqb", in_halves<uint8_t>([](auto& x, unsigned i) {
                 return uint8_t(word_from_bit(x.b, i, x.a[i]));
               }));
  c.add_vector("vpshufbitqmb.k",
               to_mask<uint8_t>([](auto& x, unsigned i) { return word_from_bit(x.a, i, x.b[i]) & 1; }));
}

}  // namespace pipescope::x86
