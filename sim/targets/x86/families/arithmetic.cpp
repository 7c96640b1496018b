// Addition, logic, multiplication and division.
#include <bit>

#include "targets/guest/trap.h"
#include "targets/x86/families/integers.h"

namespace pipescope::x86 {
namespace {

// Twice as wide as T, or wider.
template <class T>
using Wide = std::conditional_t<sizeof(T) == 8, __uint128_t, uint64_t>;
template <class T>
using SignedWide = std::conditional_t<sizeof(T) == 8, __int128_t, int64_t>;

// The pair rdx:rax, or ah:al for bytes.
template <class T>
T high_half(Integers<T> x) {
  return sizeof(T) == 1 ? x.cpu.general[rax] >> 8 : x.get(rdx);
}

template <class T>
void put_pair(Integers<T> x, T high, T low) {
  if constexpr (sizeof(T) == 1) {
    Integers<uint16_t>(x.op).put(rax, high << 8 | low);
  } else {
    x.put(rax, low);
    x.put(rdx, high);
  }
}

template <class T>
SignedWide<T> signed_product(Integers<T> x, T a, T b) {
  const SignedWide<T> product = SignedWide<T>{as_signed(a)} * as_signed(b);
  const bool overflows = product != as_signed(T(product));
  x.flags.describe(T(product), overflows, overflows);
  return product;
}

template <class T>
void imul(Integers<T> x) {
  if (x.op.sizes[2] != 0) return x.set(0, signed_product(x, x[1], x[2]));
  if (x.op.sizes[1] != 0) return x.set(0, signed_product(x, x[0], x[1]));
  const SignedWide<T> product = signed_product(x, x.get(rax), x[0]);
  put_pair<T>(x, product >> kBits<T>, product);
}

template <class T>
void mul(Integers<T> x) {
  const Wide<T> product = Wide<T>{x.get(rax)} * x[0];
  const T high = product >> kBits<T>;
  put_pair(x, high, x.flags.describe(T(product), high != 0, high != 0));
}

template <class T>
void mulx(Integers<T> x) {
  const Wide<T> product = Wide<T>{x.get(rdx)} * x[2];
  x.set(1, product);
  x.set(0, product >> kBits<T>);
}

[[noreturn]] void divide_error(bool by_zero) {
  throw Trap(Fault::Kind::divide_error,
             by_zero ? "divides by zero" : "overflows: the quotient does not fit in its register");
}

template <class T>
void div(Integers<T> x) {
  const T divisor = x[0];
  if (high_half(x) >= divisor) divide_error(divisor == 0);
  const Wide<T> dividend = Wide<T>{high_half(x)} << kBits<T> | x.get(rax);
  put_pair<T>(x, dividend % divisor, dividend / divisor);
  x.cpu.record->quotient_bits = std::bit_width(static_cast<uint64_t>(dividend / divisor));
}

// Divides magnitudes, since the most negative dividend over -1 would trap the host too.
template <class T>
void idiv(Integers<T> x) {
  if (x[0] == 0) divide_error(true);
  const Wide<T> dividend = Wide<T>(as_signed(high_half(x))) << kBits<T> | x.get(rax);
  const bool dividend_is_negative = top_bit(high_half(x));
  const bool quotient_is_negative = dividend_is_negative != top_bit(x[0]);
  const Wide<T> magnitude = dividend_is_negative ? -dividend : dividend;
  const T divisor = top_bit(x[0]) ? -x[0] : x[0];
  const Wide<T> quotient = magnitude / divisor;
  const Wide<T> remainder = magnitude % divisor;
  if (quotient >= (Wide<T>{1} << (kBits<T> - 1)) + quotient_is_negative) divide_error(false);
  put_pair<T>(x, dividend_is_negative ? -remainder : remainder, quotient_is_negative ? -quotient : quotient);
  x.cpu.record->quotient_bits = std::bit_width(static_cast<uint64_t>(quotient));
}

template <class T>
void count_keeping_carry(Integers<T> x, bool is_up) {
  const bool carry = x.flags.carry;
  x.set(0, is_up ? x.flags.add(x[0], T{1}) : x.flags.subtract(x[0], T{1}));
  x.flags.carry = carry;
}

template <class T>
void add_through(Integers<T> x, bool& flag) {
  StatusFlags scratch;
  x.set(0, scratch.add(x[0], x[1], flag));
  flag = scratch.carry;
}

template <class T>
void xadd(Integers<T> x) {
  const T sum = x.flags.add(x[0], x[1]);
  x.set(1, x[0]);
  x.set(0, sum);
}

}  // namespace

void add_arithmetic(Catalogue& c) {
  c.add("add", sized([](auto x) { x.set(0, x.flags.add(x[0], x[1])); }));
  c.add("adc", sized([](auto x) { x.set(0, x.flags.add(x[0], x[1], x.flags.carry)); }));
  c.add("sub", sized([](auto x) { x.set(0, x.flags.subtract(x[0], x[1])); }));
  c.add("sbb", sized([](auto x) { x.set(0, x.flags.subtract(x[0], x[1], x.flags.carry)); }));
  c.add("cmp", sized([](auto x) { x.flags.subtract(x[0], x[1]); }));
  c.add("neg", sized([](auto x) { x.set(0, x.flags.subtract({}, x[0])); }));
  c.add("inc", sized([](auto x) { count_keeping_carry(x, true); }));
  c.add("dec", sized([](auto x) { count_keeping_carry(x, false); }));
  c.add("adcx", sized([](auto x) { add_through(x, x.flags.carry); }));
  c.add("adox", sized([](auto x) { add_through(x, x.flags.overflow); }));
  c.add("xadd", sized([](auto x) { xadd(x); }));

  c.add("and", sized([](auto x) { x.set_logical(x[0] & x[1]); }));
  c.add("or", sized([](auto x) { x.set_logical(x[0] | x[1]); }));
  c.add("xor", sized([](auto x) { x.set_logical(x[0] ^ x[1]); }));
  c.add("not", sized([](auto x) { x.set(0, ~x[0]); }));
  c.add("test", sized([]<class T>(Integers<T> x) { x.flags.describe(T(x[0] & x[1])); }));

  c.add("mul", sized([](auto x) { mul(x); }));
  c.add("imul", sized([](auto x) { imul(x); }));
  c.add("mulx", sized([](auto x) { mulx(x); }));
  c.add("div", sized([](auto x) { div(x); }));
  c.add("idiv", sized([](auto x) { idiv(x); }));

  c.add("clc", [](Prepared& s) { s.cpu.flags.carry = false; });
  c.add("stc", [](Prepared& s) { s.cpu.flags.carry = true; });
  c.add("cmc", [](Prepared& s) { s.cpu.flags.carry = !s.cpu.flags.carry; });
}

}  // namespace pipescope::x86
