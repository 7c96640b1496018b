// AVX-512's instructions that take floating-point numbers apart, classify them and estimate reciprocals.
#include <numbers>

#include "targets/x86/families/reals.h"

namespace pipescope::x86 {

namespace {

template <class Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

template <class Real>
Real invalid() {
  return quiet(-kInfinity<Real>);
}

template <class Real>
bool is_signalling(Real value) {
  return std::isnan(value) && std::bit_cast<BitsOf<Real>>(quiet(value)) != std::bit_cast<BitsOf<Real>>(value);
}

template <class Real>
Real exponent_of(Real value) {
  if (std::isnan(value)) return quiet(value);
  if (value == 0) return -kInfinity<Real>;
  return std::isinf(value) ? kInfinity<Real> : Real(std::ilogb(value));
}

// The immediate chooses the interval, and what becomes of the sign.
template <class Real>
Real mantissa_of(Real value, uint8_t imm) {
  constexpr uint8_t kDropsSign = 4, kRefusesNegative = 8;
  if (std::isnan(value)) return quiet(value);
  if (value < 0 && imm & kRefusesNegative) return invalid<Real>();
  Real mantissa = 1;
  if (value != 0 && !std::isinf(value)) {
    const int exponent = std::ilogb(value);
    mantissa = std::ldexp(std::abs(value), -exponent);
    if (std::array{false, exponent % 2 != 0, true, mantissa >= Real{1.5}}.at(imm & 3)) mantissa /= 2;
  }
  return imm & kDropsSign ? mantissa : std::copysign(mantissa, value);
}

// To as many binary places as the top of the immediate says.
template <class Real>
Real round_to_places(RealLane<Real> x) {
  if (std::isnan(x.b())) return quiet(x.b());
  if (std::abs(x.b()) >= 0x1p52) return x.b();
  const int places = x.imm() >> 4;
  return Real(
      std::ldexp(round_to_integer(std::ldexp(double{x.b()}, places), x.fpu.rounding(x.imm())), -places));
}

// What that rounding takes away.
template <class Real>
Real reduce(RealLane<Real> x) {
  if (!std::isfinite(x.b())) return std::isnan(x.b()) ? quiet(x.b()) : 0;
  const Real rounded = round_to_places(x);
  round_as(x.fpu.rounding(x.imm()));
  const volatile Real rest =
      x.fpu.output([&](Real k) { return (x.b() - rounded) * k; });  // before the mode changes back
  round_as(x.fpu.rounding());
  return rest;
}

template <class Real>
Real scale(RealLane<Real> x) {
  const Real value = x.a(), power = x.b();
  if (std::isnan(value) && !is_signalling(value) && std::isinf(power)) return power > 0 ? power : 0;
  if (std::isnan(value) || std::isnan(power)) return nan_from(value, power);
  if (std::isinf(power)) {
    const Real product = value * (power > 0 ? power : 0);
    return std::isnan(product) ? invalid<Real>() : product;
  }
  const long double exact =
      std::ldexp(static_cast<long double>(value), int(std::clamp<Real>(std::floor(power), -4000, 4000)));
  return x.fpu.output([=](Real k) { return Real(exact * k); });
}

// The lesser or the greater, by value or by magnitude, with a choice of sign.
template <class Real>
Real range(Real a, Real b, uint8_t imm) {
  if (is_signalling(a) || is_signalling(b)) return quiet(is_signalling(a) ? a : b);
  const bool by_magnitude = imm & 2;
  const Real left = by_magnitude ? std::abs(a) : a, right = by_magnitude ? std::abs(b) : b;
  const bool is_a_less = left == right ? std::signbit(a) : left < right;
  const Real chosen = std::isnan(b) ? a : std::isnan(a) ? b : is_a_less != bool(imm & 1) ? a : b;
  return std::copysign(chosen, std::array<Real, 4>{a, chosen, 1, -1}.at(imm >> 2 & 3));
}

// The last operand is a table, with four bits for each kind of number.
template <class Real>
Real fix_up(RealLane<Real> x) {
  const auto raw = [&](int slot) {
    return read_as<BitsOf<Real>>(x.op.operands[slot] + x.number * sizeof(Real));
  };
  const Real value = x.a();
  const std::array kinds = {std::isnan(value) && !is_signalling(value),
                            is_signalling(value),
                            value == 0,
                            value == 1,
                            value == -kInfinity<Real>,
                            value == kInfinity<Real>,
                            value < 0,
                            true};
  const Real as_nan = quiet(
      std::bit_cast<Real>(std::bit_cast<BitsOf<Real>>(value) | std::bit_cast<BitsOf<Real>>(kInfinity<Real>)));
  constexpr Real kMost = std::numeric_limits<Real>::max();
  const std::array<Real, 16> responses = {std::bit_cast<Real>(raw(0)),
                                          value,
                                          as_nan,
                                          invalid<Real>(),
                                          -kInfinity<Real>,
                                          kInfinity<Real>,
                                          std::copysign(kInfinity<Real>, value),
                                          -Real{0},
                                          0,
                                          -1,
                                          1,
                                          0.5,
                                          90,
                                          std::numbers::pi_v<Real> / 2,
                                          kMost,
                                          -kMost};
  return responses.at(raw(2) >> 4 * (std::ranges::find(kinds, true) - kinds.begin()) & 15);
}

template <class Real>
bool is_of_class(Real value, uint8_t classes) {
  const bool is_negative = std::signbit(value);
  const std::array tests = {std::isnan(value) && !is_signalling(value),
                            value == 0 && !is_negative,
                            value == 0 && is_negative,
                            value == kInfinity<Real>,
                            value == -kInfinity<Real>,
                            std::fpclassify(value) == FP_SUBNORMAL,
                            value < 0 && std::isfinite(value),
                            is_signalling(value)};
  for (size_t bit = 0; bit < tests.size(); ++bit) {
    if (tests.at(bit) && (classes >> bit & 1)) return true;
  }
  return false;
}

// Real CPUs give 14 good bits.
template <class Real>
Real reciprocal(RealLane<Real> x, bool of_root) {
  if (std::isnan(x.b()) || (of_root && x.b() < 0)) return nan_from(x.b());
  const long double exact = 1 / static_cast<long double>(of_root ? std::sqrt(x.b()) : x.b());
  if (std::abs(exact) > std::numeric_limits<Real>::max()) return std::copysign(kInfinity<Real>, x.b());
  return x.fpu.output([=](Real k) { return Real(exact * k); });
}

template <class Real>
void add_parts_of(Catalogue& c) {
  add_packed_and_scalar<Real>(c, "vgetexp", [](auto x) { return exponent_of(x.b()); });
  add_packed_and_scalar<Real>(c, "vgetmant", [](auto x) { return mantissa_of(x.b(), x.imm()); });
  add_packed_and_scalar<Real>(c, "vrndscale", [](auto x) { return round_to_places(x); });
  add_packed_and_scalar<Real>(c, "vreduce", [](auto x) { return reduce(x); });
  add_packed_and_scalar<Real>(c, "vscalef", [](auto x) { return scale(x); });
  add_packed_and_scalar<Real>(c, "vrange", [](auto x) { return range(x.a(), x.b(), x.imm()); });
  add_packed_and_scalar<Real>(c, "vfixupimm", [](auto x) { return fix_up(x); });
  add_packed_and_scalar<Real>(c, "vrcp14", [](auto x) { return reciprocal(x, false); });
  add_packed_and_scalar<Real>(c, "vrsqrt14", [](auto x) { return reciprocal(x, true); });
  add_real_test<Real>(c, "vfpclass", [](auto x) { return is_of_class(x.b(), x.imm()); });
}

}  // namespace

void add_real_parts(Catalogue& c) {
  add_parts_of<float>(c);
  add_parts_of<double>(c);
}

}  // namespace pipescope::x86
