// Floating point by SSE's rules. The host only has to round as IEEE 754 says: which NaN comes out, and what
// happens to denormals, is decided here. Exceptions are taken as masked and are not recorded.
#pragma once

#include <cfenv>
#include <cmath>

#include "targets/x86/families/catalogue.h"
#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {

template <class Real>
using BitsOf = std::conditional_t<sizeof(Real) == 4, uint32_t, uint64_t>;

enum class Rounding { nearest, down, up, toward_zero };

template <class Real>
Real quiet(Real nan) {
  constexpr BitsOf<Real> kQuietBit = BitsOf<Real>{1} << (std::numeric_limits<Real>::digits - 2);
  return std::bit_cast<Real>(std::bit_cast<BitsOf<Real>>(nan) | kQuietBit);
}

// The first operand that is a NaN wins. An invalid operation on numbers gives a negative one.
template <class Real>
[[gnu::noinline]] Real nan_from(Real a, Real b = 0, Real c = 0) {
  return quiet(std::isnan(a)   ? a
               : std::isnan(b) ? b
               : std::isnan(c) ? c
                               : -std::numeric_limits<Real>::infinity());
}

inline double round_to_integer(double value, Rounding rounding) {
  const double whole = std::trunc(value);
  const double fraction = std::abs(value - whole);
  const bool is_outward = rounding == (value < 0 ? Rounding::down : Rounding::up);
  const bool is_nearer_next = fraction > 0.5 || (fraction == 0.5 && int64_t(whole) % 2 != 0);
  const bool goes_on = rounding == Rounding::nearest ? is_nearer_next : is_outward && fraction > 0;
  return std::copysign(std::abs(whole) + goes_on, value);
}

// Sets the host's rounding mode.
inline void round_as(Rounding rounding) {
  static constexpr std::array kHostModes{FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
  std::fesetround(kHostModes[int(rounding)]);
}

// MXCSR's modes. While one exists, the host rounds as the guest asks.
class FloatingPointUnit {
 public:
  explicit FloatingPointUnit(uint32_t mxcsr) : mxcsr_(mxcsr) {
    if (rounding() != Rounding::nearest) round_as(rounding());
  }
  ~FloatingPointUnit() {
    if (rounding() != Rounding::nearest) round_as(Rounding::nearest);
  }
  FloatingPointUnit(const FloatingPointUnit&) = delete;
  FloatingPointUnit& operator=(const FloatingPointUnit&) = delete;

  Rounding rounding() const { return Rounding(mxcsr_ >> 13 & 3); }
  // The immediates of roundps and vcvtps2ph name a mode, or leave it to MXCSR.
  Rounding rounding(uint8_t imm) const { return imm & 4 ? rounding() : Rounding(imm & 3); }

  template <class T>
  T input(T value) const {
    if constexpr (std::is_floating_point_v<T>) {
      if (mxcsr_ & kDenormalsAreZero && is_tiny(value)) [[unlikely]]
        return std::copysign(T{0}, value);
    }
    return value;
  }

  // `scaled(k)` is the result times k. A result is flushed if it would be tiny even with a wider exponent.
  template <class Scaled>
  auto output(Scaled scaled) const {
    const auto result = scaled(1);
    using Real = std::remove_const_t<decltype(result)>;
    if (!(mxcsr_ & kFlushToZero) || std::abs(result) > std::numeric_limits<Real>::min()) [[likely]]
      return result;
    return is_tiny(result) || std::abs(scaled(4)) < 4 * std::numeric_limits<Real>::min()
               ? std::copysign(Real{0}, result)
               : result;
  }

 private:
  static constexpr uint32_t kDenormalsAreZero = 1 << 6, kFlushToZero = 1 << 15;

  template <class Real>
  static bool is_tiny(Real value) {
    return std::abs(value) < std::numeric_limits<Real>::min();
  }

  uint32_t mxcsr_;
};

using Fpu = const FloatingPointUnit&;

// One lane of an instruction's operands.
template <class T>
struct RealLane {
  T operand(int slot) const { return neighbour(slot, number); }
  T neighbour(int slot, unsigned lane) const {
    return fpu.input(read_as<T>(op.operands[slot] + lane * sizeof(T)));
  }
  T a() const { return operand(1); }
  T b() const { return operand(2); }
  uint8_t imm() const { return op.immediate; }

  const Prepared& op;
  Fpu fpu;
  unsigned number;
};

// Replaces the first `count` lanes of `result` with `Lane(RealLane<In>)`, and writes it.
template <class Out, class In, class Lane>
void compute_lanes(Prepared& op, Lanes<Out, kVectorBytes> result, unsigned count) {
  const FloatingPointUnit fpu(op.cpu.mxcsr);
  for (unsigned i = 0; i < count; ++i) result[i] = Lane{}(RealLane<In>{op, fpu, i});
  set_vector(op, result);
}

// As many lanes as both source and destination have; the rest are 0.
template <class Out, class In = Out, class Lane>
Handler packed(Lane /*unused*/) {
  return [](Prepared& op) {
    compute_lanes<Out, In, Lane>(op, {}, std::min(op.sizes[0] / sizeof(Out), op.sizes[2] / sizeof(In)));
  };
}

// `Count` lanes; the rest come from slot `Kept`.
template <class Out, class In = Out, int Kept = 1, unsigned Count = 1, class Lane>
Handler scalar(Lane /*unused*/) {
  return [](Prepared& op) {
    compute_lanes<Out, In, Lane>(op, read_as<Lanes<Out, kVectorBytes>>(op.operands[Kept]), Count);
  };
}

template <class Real>
constexpr char kSuffix = sizeof(Real) == 4 ? 's' : 'd';

template <class Real, int Kept = 1, class Lane>
void add_packed_and_scalar(Catalogue& c, const std::string& stem, Lane lane) {
  c.add_vector(stem + 'p' + kSuffix<Real>, packed<Real>(lane));
  c.add_vector(stem + 's' + kSuffix<Real>, scalar<Real, Real, Kept>(lane));
}

// The same, for a result that is a bit in a mask register.
template <class Real, class Lane>
void add_real_test(Catalogue& c, const std::string& stem, Lane /*unused*/) {
  static constexpr auto kTestLanes = [](Prepared& op, unsigned count) {
    const FloatingPointUnit fpu(op.cpu.mxcsr);
    uint64_t bits = 0;
    for (unsigned i = 0; i < count; ++i) bits |= uint64_t{Lane{}(RealLane<Real>{op, fpu, i})} << i;
    op.set(0, bits);
  };
  c.add_vector(stem + 'p' + kSuffix<Real> + ".k",
               [](Prepared& op) { kTestLanes(op, op.vector_bytes / sizeof(Real)); });
  c.add_vector(stem + 's' + kSuffix<Real> + ".k", [](Prepared& op) { kTestLanes(op, 1); });
}

}  // namespace pipescope::x86
