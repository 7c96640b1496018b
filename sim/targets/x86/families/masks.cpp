// Instructions on mask registers, and those that turn vectors into masks and back.
#include <functional>

#include "targets/x86/families/catalogue.h"
#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {

namespace {

// Slots as for vectors. `Operation(a, b, immediate)` gives the low bits of the result, and the others are
// cleared.
template <class T, class Operation>
Handler on_masks(Operation /*unused*/) {
  return [](Prepared& op) {
    op.set<uint64_t>(0, T(Operation{}(T(op.value(1)), T(op.value(2)), uint8_t(op.immediate))));
  };
}

template <class T>
void move_mask(Prepared& op) {
  op.set_value(0, read_as<T>(op.operands[2]));
}

template <class T>
void set_test_flags(Prepared& op, T for_zero, T for_carry) {
  op.cpu.flags.set_bits((for_zero == 0 ? kZero : 0) | (for_carry == 0 ? kCarry : 0));
}

template <class T>
void add_mask_arithmetic(Catalogue& c) {
  const std::string size = size_letter<T>();
  c.add_vector("kmov" + size, move_mask<T>);
  c.add_vector("kadd" + size, on_masks<T>([](T a, T b, int /*unused*/) { return a + b; }));
  c.add_vector("kand" + size, on_masks<T>([](T a, T b, int /*unused*/) { return a & b; }));
  c.add_vector("kandn" + size, on_masks<T>([](T a, T b, int /*unused*/) { return ~a & b; }));
  c.add_vector("kor" + size, on_masks<T>([](T a, T b, int /*unused*/) { return a | b; }));
  c.add_vector("kxor" + size, on_masks<T>([](T a, T b, int /*unused*/) { return a ^ b; }));
  c.add_vector("kxnor" + size, on_masks<T>([](T a, T b, int /*unused*/) { return ~(a ^ b); }));
  c.add_vector("knot" + size, on_masks<T>([](T /*unused*/, T b, int /*unused*/) { return ~b; }));
  c.add_vector("kshiftl" + size, on_masks<T>([](T /*unused*/, uint64_t b, unsigned count) {
                 return count < kBits<T> ? b << count : 0;
               }));
  c.add_vector("kshiftr" + size, on_masks<T>([](T /*unused*/, uint64_t b, unsigned count) {
                 return count < kBits<T> ? b >> count : 0;
               }));
  c.add("kortest" + size,
        [](Prepared& op) { set_test_flags<T>(op, op.value(0) | op.value(1), ~(op.value(0) | op.value(1))); });
  c.add("ktest" + size,
        [](Prepared& op) { set_test_flags<T>(op, op.value(0) & op.value(1), ~op.value(0) & op.value(1)); });
}

template <class T>
Handler join_masks() {
  return on_masks<T>(
      [](T a, T b, int /*unused*/) { return T(a << kBits<T> / 2) | T(b << kBits<T> / 2) >> kBits<T> / 2; });
}

// The predicates are equal, less, less or equal and false, and then their opposites.
template <class T>
Handler compare_by_predicate() {
  return to_mask<T>([](auto& x, unsigned i) {
    const bool holds = std::array{x.a[i] == x.b[i], x.a[i] < x.b[i], x.a[i] <= x.b[i], false}.at(x.imm & 3);
    return holds != bool(x.imm & 4);
  });
}

template <class T>
void add_masks_of_size(Catalogue& c) {
  using SignedLane = std::make_signed_t<T>;
  const std::string size = size_letter<T>();
  add_mask_arithmetic<T>(c);
  c.add_vector("vpcmp" + size + ".k", compare_by_predicate<SignedLane>());
  c.add_vector("vpcmpu" + size + ".k", compare_by_predicate<T>());
  c.add_vector("vpcmpeq" + size + ".k", to_mask<T>([](auto& x, unsigned i) { return x.a[i] == x.b[i]; }));
  c.add_vector("vpcmpgt" + size + ".k",
               to_mask<SignedLane>([](auto& x, unsigned i) { return x.a[i] > x.b[i]; }));
  c.add_vector("vptestm" + size + ".k",
               to_mask<T>([](auto& x, unsigned i) { return (x.a[i] & x.b[i]) != 0; }));
  c.add_vector("vptestnm" + size + ".k",
               to_mask<T>([](auto& x, unsigned i) { return (x.a[i] & x.b[i]) == 0; }));
  c.add_vector("vpmov" + size + "2m.k", to_mask<T>([](auto& x, unsigned i) { return top_bit(x.b[i]); }));
  c.add_vector("vpmovm2" + size,
               across_halves<T>([](auto& x, unsigned i) { return T(-(x.op.value(2) >> i & 1)); }));
}

}  // namespace

void add_masks(Catalogue& c) {
  add_masks_of_size<uint8_t>(c);
  add_masks_of_size<uint16_t>(c);
  add_masks_of_size<uint32_t>(c);
  add_masks_of_size<uint64_t>(c);
  c.add_vector("kunpckbw", join_masks<uint16_t>());
  c.add_vector("kunpckwd", join_masks<uint32_t>());
  c.add_vector("kunpckdq", join_masks<uint64_t>());
  c.add_vector("vpbroadcastmb2q",
               across_halves<uint64_t, uint8_t>([](auto& x, unsigned /*unused*/) { return x.b[0]; }));
  c.add_vector("vpbroadcastmw2d",
               across_halves<uint32_t, uint16_t>([](auto& x, unsigned /*unused*/) { return x.b[0]; }));
}

}  // namespace pipescope::x86
