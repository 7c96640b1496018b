// Conversions between integers and half, single and double precision.
#include "targets/x86/families/reals.h"

namespace pipescope::x86 {
namespace {

// What does not fit becomes the most negative integer or, without a sign, the largest.
template <class Integer>
Integer to_integer(double value, Rounding rounding) {
  using Limits = std::numeric_limits<Integer>;
  const double rounded = round_to_integer(value, rounding);
  const bool fits = rounded >= double{Limits::min()} && rounded < std::ldexp(1.0, Limits::digits);
  return fits ? Integer(rounded) : Limits::is_signed ? Limits::min() : Limits::max();
}

template <class Real, bool Truncates, class Short = int32_t, class Long = int64_t>
void to_general_register(Prepared& op) {
  const FloatingPointUnit fpu(op.cpu.mxcsr);
  const Real value = RealLane<Real>{op, fpu, 0}.b();
  const Rounding rounding = Truncates ? Rounding::toward_zero : fpu.rounding();
  op.set_value(0, op.sizes[0] == 8 ? to_integer<Long>(value, rounding) : to_integer<Short>(value, rounding));
}

template <class Real, bool Truncates, class Integer = int32_t>
Handler to_integers() {
  return packed<Integer, Real>([](auto x) {
    return to_integer<Integer>(x.b(), Truncates ? Rounding::toward_zero : x.fpu.rounding());
  });
}

// By way of a type that holds any integer exactly, so that there is one rounding.
template <class Real, class Integer>
Real to_real(Integer value) {
  const volatile long double exact = value;
  return Real(exact);
}

template <class Real, class Integer>
void add_both_ways(Catalogue& c, const std::string& integers) {
  const std::string reals = std::string("p") + kSuffix<Real>;
  c.add_vector("vcvt" + reals + "2" + integers, to_integers<Real, false, Integer>());
  c.add_vector("vcvtt" + reals + "2" + integers, to_integers<Real, true, Integer>());
  c.add_vector("vcvt" + integers + "2" + reals,
               packed<Real, Integer>([](auto x) { return to_real<Real>(x.b()); }));
}

template <class Real>
void add_unsigned_and_long(Catalogue& c) {
  add_both_ways<Real, uint32_t>(c, "udq");
  add_both_ways<Real, int64_t>(c, "qq");
  add_both_ways<Real, uint64_t>(c, "uqq");
  const std::string real = std::string("s") + kSuffix<Real>;
  c.add_vector("vcvt" + real + "2usi", to_general_register<Real, false, uint32_t, uint64_t>);
  c.add_vector("vcvtt" + real + "2usi", to_general_register<Real, true, uint32_t, uint64_t>);
  c.add_vector("vcvtusi2" + real, scalar<Real>([](auto x) { return to_real<Real>(x.op.value(2)); }));
}

// A NaN keeps its sign and the top of its payload.
template <class Out, class In>
Out convert_nan(In nan) {
  const uint64_t bits = std::bit_cast<BitsOf<In>>(nan);
  const uint64_t payload =
      bits << (65 - std::numeric_limits<In>::digits) >> (65 - std::numeric_limits<Out>::digits);
  const Out infinity = std::numeric_limits<Out>::infinity();
  return quiet(std::bit_cast<Out>(
      BitsOf<Out>(std::bit_cast<BitsOf<Out>>(std::signbit(nan) ? -infinity : infinity) | payload)));
}

template <class Out, class In>
Out change_precision(RealLane<In> x) {
  const In value = x.b();
  return std::isnan(value) ? convert_nan<Out>(value) : x.fpu.output([=](In k) { return Out(value * k); });
}

constexpr uint16_t kHalfSign = 0x8000, kHalfInfinity = 0x7c00, kHalfQuiet = 0x200, kHalfFraction = 0x3ff;

float from_half(uint16_t half) {
  const int exponent = (half & kHalfInfinity) >> 10;
  const uint32_t fraction = half & kHalfFraction;
  float magnitude = std::ldexp(float(exponent == 0 ? fraction : fraction + 1024), std::max(exponent, 1) - 25);
  if (exponent == 31)
    magnitude = std::bit_cast<float>(0x7f800000 | (fraction ? fraction | kHalfQuiet : 0) << 13);
  return half & kHalfSign ? -magnitude : magnitude;
}

uint16_t to_half(float value, Rounding rounding) {
  const uint16_t sign = std::signbit(value) ? kHalfSign : 0;
  if (std::isnan(value))
    return sign | kHalfInfinity | kHalfQuiet | (std::bit_cast<uint32_t>(value) >> 13 & kHalfFraction);
  if (std::isinf(value)) return sign | kHalfInfinity;
  const int exponent = std::max(std::ilogb(value), -14);
  const int significand = std::abs(round_to_integer(std::ldexp(double{value}, 10 - exponent), rounding));
  const bool overflows_to_infinity =
      rounding == Rounding::nearest || rounding == (sign ? Rounding::down : Rounding::up);
  return sign | std::min((exponent + 14) * 1024 + significand, kHalfInfinity - !overflows_to_infinity);
}

}  // namespace

void add_conversions(Catalogue& c) {
  add_unsigned_and_long<float>(c);
  add_unsigned_and_long<double>(c);
  c.add_vector("cvtss2si", to_general_register<float, false>);
  c.add_vector("cvtsd2si", to_general_register<double, false>);
  c.add_vector("cvttss2si", to_general_register<float, true>);
  c.add_vector("cvttsd2si", to_general_register<double, true>);
  c.add_vector("cvtps2dq cvtps2pi", to_integers<float, false>());
  c.add_vector("cvtpd2dq cvtpd2pi", to_integers<double, false>());
  c.add_vector("cvttps2dq cvttps2pi", to_integers<float, true>());
  c.add_vector("cvttpd2dq cvttpd2pi", to_integers<double, true>());

  c.add_vector("cvtsi2ss", scalar<float>([](auto x) { return float(x.op.signed_value(2)); }));
  c.add_vector("cvtsi2sd", scalar<double>([](auto x) { return double(x.op.signed_value(2)); }));
  c.add_vector("cvtpi2ps", scalar<float, int32_t, 1, 2>([](auto x) { return float(x.b()); }));
  c.add_vector("cvtdq2ps", packed<float, int32_t>([](auto x) { return float(x.b()); }));
  c.add_vector("cvtdq2pd cvtpi2pd", packed<double, int32_t>([](auto x) { return double(x.b()); }));

  c.add_vector("cvtss2sd", scalar<double, float>([](auto x) { return change_precision<double>(x); }));
  c.add_vector("cvtps2pd", packed<double, float>([](auto x) { return change_precision<double>(x); }));
  c.add_vector("cvtsd2ss", scalar<float, double>([](auto x) { return change_precision<float>(x); }));
  c.add_vector("cvtpd2ps", packed<float, double>([](auto x) { return change_precision<float>(x); }));
  c.add_vector("vcvtph2ps", packed<float, uint16_t>([](auto x) { return from_half(x.b()); }));
  c.add_vector("vcvtps2ph",
               packed<uint16_t, float>([](auto x) { return to_half(x.b(), x.fpu.rounding(x.imm())); }));
}

}  // namespace pipescope::x86
