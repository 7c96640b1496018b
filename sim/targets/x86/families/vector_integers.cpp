// Integer arithmetic, logic, comparisons and shifts on vector registers.
#include <cstdlib>
#include <functional>
#include <numeric>

#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {
namespace {

template <class T>
using Signed = std::make_signed_t<T>;

template <class T>
T shift_left(T value, uint64_t count) {
  return count < kBits<T> ? value << count : 0;
}

template <class T>
T shift_right(T value, uint64_t count) {
  if (std::is_signed_v<T>) return value >> std::min<uint64_t>(count, kBits<T> - 1);
  return count < kBits<T> ? value >> count : 0;
}

// All lanes by one count: the immediate, or the low 64 bits of the last operand.
template <class T, T Shift(T, uint64_t)>
Handler shift_all() {
  return by_halves<T>([](const Sources<T>& x) {
    const bool is_immediate = x.op.has_immediate;
    const uint64_t count = is_immediate ? x.imm : read_as<uint64_t>(x.op.operands[2]);
    Lanes<T> result = is_immediate ? x.b : x.a;
    for (T& lane : result) lane = Shift(lane, count);
    return result;
  });
}

template <class T, T Shift(T, uint64_t)>
Handler shift_each() {
  return lanewise<T>([](T value, std::make_unsigned_t<T> count) { return Shift(value, count); });
}

template <class T, class Operation>
Handler horizontal(Operation /*unused*/) {
  return in_halves<T>([](auto& x, unsigned i) { return std::apply(Operation{}, neighbours(x, i)); });
}

template <class T>
void add_for_all_sizes(Catalogue& c, const std::string& size) {
  c.add_vector("padd" + size, lanewise<T>(std::plus{}));
  c.add_vector("psub" + size, lanewise<T>(std::minus{}));
  c.add_vector("pcmpeq" + size, lanewise<T>([](T a, T b) { return a == b ? -1 : 0; }));
  c.add_vector("pcmpgt" + size, lanewise<Signed<T>>([](auto a, auto b) { return a > b ? -1 : 0; }));
  constexpr auto kMin = [](auto a, auto b) { return std::min(a, b); };
  constexpr auto kMax = [](auto a, auto b) { return std::max(a, b); };
  c.add_vector("pminu" + size, lanewise<T>(kMin));
  c.add_vector("pmaxu" + size, lanewise<T>(kMax));
  c.add_vector("pmins" + size, lanewise<Signed<T>>(kMin));
  c.add_vector("pmaxs" + size, lanewise<Signed<T>>(kMax));
  c.add_vector("pabs" + size, lanewise<T>([](T /*unused*/, T b) { return top_bit(b) ? -b : b; }));
}

template <class T>
void add_for_sizes_below_64(Catalogue& c, const std::string& size) {
  add_for_all_sizes<T>(c, size);
  c.add_vector("psign" + size, lanewise<T>([](T a, T b) { return b == 0 ? 0 : top_bit(b) ? -a : a; }));
}

template <class T>
void add_for_bytes_and_words(Catalogue& c, const std::string& size) {
  add_for_sizes_below_64<T>(c, size);
  c.add_vector("paddus" + size, lanewise<T>([](int a, int b) { return saturate<T>(a + b); }));
  c.add_vector("psubus" + size, lanewise<T>([](int a, int b) { return saturate<T>(a - b); }));
  c.add_vector("padds" + size, lanewise<Signed<T>>([](int a, int b) { return saturate<Signed<T>>(a + b); }));
  c.add_vector("psubs" + size, lanewise<Signed<T>>([](int a, int b) { return saturate<Signed<T>>(a - b); }));
  c.add_vector("pavg" + size, lanewise<T>([](int a, int b) { return (a + b + 1) >> 1; }));
}

void add_logic(Catalogue& c) {
  c.add_vector("pand andps andpd vpandd vpandq", lanewise<uint64_t>(std::bit_and{}));
  c.add_vector("pandn andnps andnpd vpandnd vpandnq",
               lanewise<uint64_t>([](uint64_t a, uint64_t b) { return ~a & b; }));
  c.add_vector("por orps orpd vpord vporq", lanewise<uint64_t>(std::bit_or{}));
  c.add_vector("pxor xorps xorpd vpxord vpxorq", lanewise<uint64_t>(std::bit_xor{}));
}

void add_vector_shifts(Catalogue& c) {
  c.add_vector("psllw", shift_all<uint16_t, shift_left>());
  c.add_vector("pslld", shift_all<uint32_t, shift_left>());
  c.add_vector("psllq", shift_all<uint64_t, shift_left>());
  c.add_vector("psrlw", shift_all<uint16_t, shift_right>());
  c.add_vector("psrld", shift_all<uint32_t, shift_right>());
  c.add_vector("psrlq", shift_all<uint64_t, shift_right>());
  c.add_vector("psraw", shift_all<int16_t, shift_right>());
  c.add_vector("psrad", shift_all<int32_t, shift_right>());
  c.add_vector("vpsllvd", shift_each<uint32_t, shift_left>());
  c.add_vector("vpsllvq", shift_each<uint64_t, shift_left>());
  c.add_vector("vpsrlvd", shift_each<uint32_t, shift_right>());
  c.add_vector("vpsrlvq", shift_each<uint64_t, shift_right>());
  c.add_vector("vpsravd", shift_each<int32_t, shift_right>());
  c.add_vector("vpsraq", shift_all<int64_t, shift_right>());
  c.add_vector("vpsllvw", shift_each<uint16_t, shift_left>());
  c.add_vector("vpsrlvw", shift_each<uint16_t, shift_right>());
  c.add_vector("vpsravw", shift_each<int16_t, shift_right>());
  c.add_vector("vpsravq", shift_each<int64_t, shift_right>());
}

int64_t pmaddwd(const Sources<int16_t>& x, unsigned i) {
  return int64_t{x.a[2 * i]} * x.b[2 * i] + x.a[2 * i + 1] * x.b[2 * i + 1];
}

int16_t pmaddubsw(const Sources<uint8_t>& x, unsigned i) {
  return saturate<int16_t>(x.a[2 * i] * int8_t(x.b[2 * i]) + x.a[2 * i + 1] * int8_t(x.b[2 * i + 1]));
}

void add_multiplies(Catalogue& c) {
  c.add_vector("pmullw", lanewise<int16_t>(std::multiplies{}));
  c.add_vector("pmulld", lanewise<uint32_t>(std::multiplies{}));
  c.add_vector("vpmullq", lanewise<uint64_t>(std::multiplies{}));
  c.add_vector("pmulhw", lanewise<int16_t>([](int a, int b) { return a * b >> 16; }));
  c.add_vector("pmulhuw", lanewise<uint16_t>([](unsigned a, unsigned b) { return a * b >> 16; }));
  c.add_vector("pmulhrsw", lanewise<int16_t>([](int a, int b) { return (a * b + 0x4000) >> 15; }));
  c.add_vector("pmuludq", lanewise<uint64_t>([](uint32_t a, uint32_t b) { return uint64_t{a} * b; }));
  c.add_vector("pmuldq", lanewise<uint64_t>([](int32_t a, int32_t b) { return int64_t{a} * b; }));
  c.add_vector("pmaddwd", in_halves<uint32_t, int16_t>([](auto& x, unsigned i) { return pmaddwd(x, i); }));
  c.add_vector("pmaddubsw", in_halves<int16_t, uint8_t>([](auto& x, unsigned i) { return pmaddubsw(x, i); }));
}

// Adds 52 bits of a product of 52 by 52 to the destination.
template <int Shift>
Handler multiply_add_52() {
  return in_halves<uint64_t>([](auto& x, unsigned i) {
    constexpr uint64_t kLimb = (uint64_t{1} << 52) - 1;
    return x.lane_of(0, i) + (uint64_t(__uint128_t{x.a[i] & kLimb} * (x.b[i] & kLimb) >> Shift) & kLimb);
  });
}

// Adds the products of the small numbers within each 32 bits to the destination.
template <class Left, class Right, bool Saturates>
Handler dot_products() {
  return in_halves<int32_t>([](auto& x, unsigned i) {
    const auto left = std::bit_cast<Lanes<Left, 4>>(x.a[i]);
    const auto right = std::bit_cast<Lanes<Right, 4>>(x.b[i]);
    const int64_t sum = std::inner_product(left.begin(), left.end(), right.begin(), int64_t{x.lane_of(0, i)});
    return int32_t(Saturates ? saturate<int32_t>(sum) : sum);
  });
}

void add_accumulating_multiplies(Catalogue& c) {
  c.add_vector("vpmadd52luq", multiply_add_52<0>());
  c.add_vector("vpmadd52huq", multiply_add_52<52>());
  c.add_vector("vpdpbusd", dot_products<uint8_t, int8_t, false>());
  c.add_vector("vpdpbusds", dot_products<uint8_t, int8_t, true>());
  c.add_vector("vpdpwssd", dot_products<int16_t, int16_t, false>());
  c.add_vector("vpdpwssds", dot_products<int16_t, int16_t, true>());
}

int sum_of_differences(const uint8_t* a, const uint8_t* b, int count) {
  int sum = 0;
  for (int i = 0; i < count; ++i) sum += std::abs(a[i] - b[i]);
  return sum;
}

int mpsadbw(const Sources<uint8_t>& x, unsigned i) {
  const unsigned control = x.offset == 0 ? x.imm : x.imm >> 3;
  return sum_of_differences(&x.a[(control & 4) + i], &x.b[4 * (control & 3)], 4);
}

int dbpsadbw(const Sources<uint8_t>& x, unsigned i) {
  Lanes<uint8_t> shuffled;
  for (unsigned at = 0; at < shuffled.size(); ++at) shuffled[at] = x.b[4 * x.imm_pair(at / 4) + at % 4];
  return sum_of_differences(&x.a[i / 2 * 4], &shuffled[i / 4 * 8 + i % 4], 4);
}

void add_reductions(Catalogue& c) {
  c.add_vector("phaddw", horizontal<uint16_t>(std::plus{}));
  c.add_vector("phaddd", horizontal<uint32_t>(std::plus{}));
  c.add_vector("phsubw", horizontal<uint16_t>(std::minus{}));
  c.add_vector("phsubd", horizontal<uint32_t>(std::minus{}));
  c.add_vector("phaddsw", horizontal<int16_t>([](int a, int b) { return saturate<int16_t>(a + b); }));
  c.add_vector("phsubsw", horizontal<int16_t>([](int a, int b) { return saturate<int16_t>(a - b); }));
  c.add_vector("psadbw", in_halves<uint64_t, uint8_t>([](auto& x, unsigned i) {
                 return sum_of_differences(&x.a[8 * i], &x.b[8 * i], 8);
               }));
  c.add_vector("mpsadbw", in_halves<uint16_t, uint8_t>([](auto& x, unsigned i) { return mpsadbw(x, i); }));
  c.add_vector("vdbpsadbw", in_halves<uint16_t, uint8_t>([](auto& x, unsigned i) { return dbpsadbw(x, i); }));
  c.add_vector("phminposuw", by_halves<uint16_t>([](auto& x) {
                 const auto least = std::min_element(x.b.begin(), x.b.end());
                 return Lanes<uint16_t>{*least, uint16_t(least - x.b.begin())};
               }));
}

template <uint64_t TestedBits>
void test_bits(Prepared& op) {
  const Sources<uint64_t, 32> x(op);
  uint64_t in_both = 0, only_in_b = 0;
  for (unsigned i = 0; i < x.count(); ++i) {
    in_both |= x.a[i] & x.b[i];
    only_in_b |= ~x.a[i] & x.b[i];
  }
  op.cpu.flags.set_bits((in_both & TestedBits ? 0 : kZero) | (only_in_b & TestedBits ? 0 : kCarry));
}

}  // namespace

void add_vector_integers(Catalogue& c) {
  add_for_bytes_and_words<uint8_t>(c, "b");
  add_for_bytes_and_words<uint16_t>(c, "w");
  add_for_sizes_below_64<uint32_t>(c, "d");
  add_for_all_sizes<uint64_t>(c, "q");
  add_logic(c);
  add_vector_shifts(c);
  add_multiplies(c);
  add_accumulating_multiplies(c);
  add_reductions(c);
  c.add_vector("ptest", test_bits<UINT64_MAX>);
  c.add_vector("vtestps", test_bits<0x8000000080000000>);
  c.add_vector("vtestpd", test_bits<0x8000000000000000>);
}

}  // namespace pipescope::x86
