// Floating-point arithmetic and comparisons, FMA, and MXCSR.
#include "targets/guest/trap.h"
#include "targets/x86/families/reals.h"

namespace pipescope::x86 {
namespace {

template <class Real>
Real checked(Real result, Real a, Real b = 0, Real c = 0) {
  return std::isnan(result) ? nan_from(a, b, c) : result;
}

template <class Real>
Real add(Fpu fpu, Real a, Real b, bool subtracts = false) {
  return checked(fpu.output([=](Real k) { return (subtracts ? a - b : a + b) * k; }), a, b);
}

template <class Real>
Real multiply(Fpu fpu, Real a, Real b) {
  return checked(fpu.output([=](Real k) { return a * k * b; }), a, b);
}

template <class Real>
Real divide(Fpu fpu, Real a, Real b) {
  return checked(fpu.output([=](Real k) { return a * k / b; }), a, b);
}

template <class Real>
[[gnu::noinline]] Real fuse(Fpu fpu, Real a, Real b, Real c, bool negates, bool subtracts) {
  return checked(
      fpu.output([=](Real k) { return std::fma((negates ? -a : a) * k, b, (subtracts ? -c : c) * k); }), a, b,
      c);
}

// Real CPUs give 12 good bits, and each maker's differ. Denormals count as 0 whatever MXCSR says.
float estimate_reciprocal(float value, bool of_root) {
  const auto flushed = [](float x) {
    return std::isnormal(x) || !std::isfinite(x) ? x : std::copysign(0.0F, x);
  };
  return checked(flushed(1 / (of_root ? std::sqrt(flushed(value)) : flushed(value))), value);
}

enum Relation { greater, less, equal, unordered };

template <class Real>
Relation relation(Real a, Real b) {
  return a > b ? greater : a < b ? less : a == b ? equal : unordered;
}

template <class Real>
bool satisfies(RealLane<Real> x) {
  // For each predicate, a bit for each Relation that satisfies it.
  static constexpr std::array<uint8_t, 16> kPredicates{4, 2, 6, 8, 11, 13, 9, 7, 12, 10, 14, 0, 3, 5, 1, 15};
  const uint8_t relations = kPredicates[x.imm() & (x.op.instruction.is_vex ? 15 : 7)];
  return relations >> relation(x.a(), x.b()) & 1;
}

template <class Real>
void compare_to_flags(Prepared& op) {
  static constexpr std::array<Flags, 4> kFlags{0, kCarry, kZero, kZero | kParity | kCarry};
  const FloatingPointUnit fpu(op.cpu.mxcsr);
  const RealLane<Real> x{op, fpu, 0};
  op.cpu.flags.set_bits(kFlags[relation(x.a(), x.b())]);
}

template <class Real>
Real horizontal(RealLane<Real> x, bool subtracts) {
  constexpr unsigned kLanes = 16 / sizeof(Real);
  const int slot = x.number % kLanes < kLanes / 2 ? 1 : 2;
  const unsigned first = x.number / kLanes * kLanes + 2 * x.number % kLanes;
  return add(x.fpu, x.neighbour(slot, first), x.neighbour(slot, first + 1), subtracts);
}

template <class Real>
Real dot_product(RealLane<Real> x) {
  constexpr unsigned kLanes = 16 / sizeof(Real);
  if (!(x.imm() >> x.number % kLanes & 1)) return 0;
  const auto product = [&](unsigned i) {
    const unsigned lane = x.number / kLanes * kLanes + i;
    return x.imm() >> (4 + i) & 1 ? multiply(x.fpu, x.neighbour(1, lane), x.neighbour(2, lane)) : 0;
  };
  const auto sum = [&](Real a, Real b) { return add(x.fpu, x.fpu.input(a), x.fpu.input(b)); };
  const Real first_pair = sum(product(0), product(1));
  return kLanes == 2 ? first_pair : sum(first_pair, sum(product(2), product(3)));
}

template <class Real>
Real round(RealLane<Real> x) {
  return std::isnan(x.b()) ? quiet(x.b()) : Real(round_to_integer(x.b(), x.fpu.rounding(x.imm())));
}

// The digits in the name are the operands that are multiplied and added.
template <int Order, class Real>
Real fused(RealLane<Real> x, bool negates, bool subtracts) {
  return fuse(x.fpu, x.operand(Order / 100 - 1), x.operand(Order / 10 % 10 - 1), x.operand(Order % 10 - 1),
              negates, subtracts);
}

template <class Real, int Order>
void add_fused(Catalogue& c) {
  const std::string order = std::to_string(Order);
  add_packed_and_scalar<Real, 0>(c, "vfmadd" + order, [](auto x) { return fused<Order>(x, false, false); });
  add_packed_and_scalar<Real, 0>(c, "vfmsub" + order, [](auto x) { return fused<Order>(x, false, true); });
  add_packed_and_scalar<Real, 0>(c, "vfnmadd" + order, [](auto x) { return fused<Order>(x, true, false); });
  add_packed_and_scalar<Real, 0>(c, "vfnmsub" + order, [](auto x) { return fused<Order>(x, true, true); });
  const std::string ending = order + 'p' + kSuffix<Real>;
  c.add_vector("vfmaddsub" + ending,
               packed<Real>([](auto x) { return fused<Order>(x, false, x.number % 2 == 0); }));
  c.add_vector("vfmsubadd" + ending,
               packed<Real>([](auto x) { return fused<Order>(x, false, x.number % 2 == 1); }));
}

template <class Real>
void add_precision(Catalogue& c) {
  add_packed_and_scalar<Real>(c, "add", [](auto x) { return add(x.fpu, x.a(), x.b()); });
  add_packed_and_scalar<Real>(c, "sub", [](auto x) { return add(x.fpu, x.a(), x.b(), true); });
  add_packed_and_scalar<Real>(c, "mul", [](auto x) { return multiply(x.fpu, x.a(), x.b()); });
  add_packed_and_scalar<Real>(c, "div", [](auto x) { return divide(x.fpu, x.a(), x.b()); });
  add_packed_and_scalar<Real>(c, "min", [](auto x) { return x.a() < x.b() ? x.a() : x.b(); });
  add_packed_and_scalar<Real>(c, "max", [](auto x) { return x.a() > x.b() ? x.a() : x.b(); });
  add_packed_and_scalar<Real>(c, "sqrt", [](auto x) { return checked(std::sqrt(x.b()), x.b()); });
  add_packed_and_scalar<Real>(c, "round", [](auto x) { return round(x); });
  add_packed_and_scalar<Real>(c, "cmp",
                              [](auto x) { return std::bit_cast<Real>(-BitsOf<Real>(satisfies(x))); });
  add_real_test<Real>(c, "vcmp", [](auto x) { return satisfies(x); });

  const std::string suffix(1, kSuffix<Real>);
  c.add_vector("addsubp" + suffix,
               packed<Real>([](auto x) { return add(x.fpu, x.a(), x.b(), x.number % 2 == 0); }));
  c.add_vector("haddp" + suffix, packed<Real>([](auto x) { return horizontal(x, false); }));
  c.add_vector("hsubp" + suffix, packed<Real>([](auto x) { return horizontal(x, true); }));
  c.add_vector("dpp" + suffix, packed<Real>([](auto x) { return dot_product(x); }));
  c.add_vector("comis" + suffix, compare_to_flags<Real>);
  c.add_vector("ucomis" + suffix, compare_to_flags<Real>);
  add_fused<Real, 132>(c);
  add_fused<Real, 213>(c);
  add_fused<Real, 231>(c);
}

void ldmxcsr(Prepared& op) {
  if (op.value(0) > UINT16_MAX) throw Trap(Fault::Kind::unsupported, "sets reserved bits of MXCSR");
  op.cpu.mxcsr = op.value(0);
}

}  // namespace

void add_floating_point(Catalogue& c) {
  add_precision<float>(c);
  add_precision<double>(c);
  add_packed_and_scalar<float>(c, "rcp", [](auto x) { return estimate_reciprocal(x.b(), false); });
  add_packed_and_scalar<float>(c, "rsqrt", [](auto x) { return estimate_reciprocal(x.b(), true); });
  c.add("ldmxcsr", ldmxcsr);
  c.add("stmxcsr", [](Prepared& s) { s.set(0, s.cpu.mxcsr); });
}

}  // namespace pipescope::x86
