#include "targets/alpha/operations.h"

#include <algorithm>
#include <bit>

namespace pipescope::alpha {
namespace {

using U = uint64_t;
using isa::Action;

constexpr int64_t as_signed(U value) {
  return static_cast<int64_t>(value);
}
constexpr U longword(U value) {
  return static_cast<int32_t>(value);
}

// Clears the bytes whose bits are set.
constexpr U zap(U value, U bytes) {
  for (int byte = 0; byte < 8; ++byte) value &= (bytes >> byte & 1) != 0 ? ~(U{0xff} << 8 * byte) : ~U{0};
  return value;
}

// These six take a field of Size bytes at the byte offset in `b`; "high" is its part in the next quadword.
template <int Size>
constexpr U kField = (1 << Size) - 1;
template <int Size>
U extract_low(U a, U b) {
  return zap(a >> 8 * (b & 7), ~kField<Size>);
}
template <int Size>
U extract_high(U a, U b) {
  return zap(a << (-8 * b & 63), ~kField<Size>);
}
template <int Size>
U insert_low(U a, U b) {
  return zap(a << 8 * (b & 7), ~(kField<Size> << (b & 7)));
}
template <int Size>
U insert_high(U a, U b) {
  return zap(a >> (-8 * b & 63), ~(kField<Size> << (b & 7) >> 8));
}
template <int Size>
U mask_low(U a, U b) {
  return zap(a, kField<Size> << (b & 7));
}
template <int Size>
U mask_high(U a, U b) {
  return zap(a, kField<Size> << (b & 7) >> 8);
}

template <class Lane, bool IsMaximum>
U extreme(U a, U b) {
  auto lanes = std::bit_cast<std::array<Lane, 8 / sizeof(Lane)>>(a);
  const auto others = std::bit_cast<decltype(lanes)>(b);
  for (size_t i = 0; i < lanes.size(); ++i)
    lanes[i] = IsMaximum ? std::max(lanes[i], others[i]) : std::min(lanes[i], others[i]);
  return std::bit_cast<U>(lanes);
}

// Takes the low byte of each of Count lanes from one spacing to another.
template <int Count, int From, int To>
U respace(U /*unused*/, U b) {
  U result = 0;
  for (int lane = 0; lane < Count; ++lane) result |= (b >> From * lane & 0xff) << To * lane;
  return result;
}

U compare_bytes(U a, U b) {
  U result = 0;
  for (int byte = 0; byte < 8; ++byte) result |= U{uint8_t(a >> 8 * byte) >= uint8_t(b >> 8 * byte)} << byte;
  return result;
}

U pixel_error(U a, U b) {
  U sum = 0;
  for (int shift = 0; shift < 64; shift += 8) sum += std::abs(uint8_t(a >> shift) - uint8_t(b >> shift));
  return sum;
}

U high_product(U a, U b) {
  __extension__ using Wide = unsigned __int128;
  return Wide{a} * b >> 64;
}

U second(U /*unused*/, U b) {
  return b;
}
bool is_even(U a) {
  return (a & 1) == 0;
}
bool is_odd(U a) {
  return (a & 1) != 0;
}
bool is_zero(U a) {
  return a == 0;
}
bool is_not_zero(U a) {
  return a != 0;
}
bool is_negative(U a) {
  return as_signed(a) < 0;
}
bool is_not_negative(U a) {
  return as_signed(a) >= 0;
}
bool is_positive(U a) {
  return as_signed(a) > 0;
}
bool is_not_positive(U a) {
  return as_signed(a) <= 0;
}

// clang-format off
constexpr Operation kOperations[] = {
    {"addl",   0x10, 0x00, [](U a, U b) { return longword(a + b); }, Action::add},
    {"s4addl", 0x10, 0x02, [](U a, U b) { return longword(4 * a + b); }},
    {"s8addl", 0x10, 0x12, [](U a, U b) { return longword(8 * a + b); }},
    {"subl",   0x10, 0x09, [](U a, U b) { return longword(a - b); }, Action::subtract},
    {"s4subl", 0x10, 0x0b, [](U a, U b) { return longword(4 * a - b); }},
    {"s8subl", 0x10, 0x1b, [](U a, U b) { return longword(8 * a - b); }},
    {"addq",   0x10, 0x20, [](U a, U b) { return a + b; }, Action::add},
    {"s4addq", 0x10, 0x22, [](U a, U b) { return 4 * a + b; }, Action::address},
    {"s8addq", 0x10, 0x32, [](U a, U b) { return 8 * a + b; }, Action::address},
    {"subq",   0x10, 0x29, [](U a, U b) { return a - b; }, Action::subtract},
    {"s4subq", 0x10, 0x2b, [](U a, U b) { return 4 * a - b; }},
    {"s8subq", 0x10, 0x3b, [](U a, U b) { return 8 * a - b; }},
    {"cmpbge", 0x10, 0x0f, compare_bytes},
    {"cmpult", 0x10, 0x1d, [](U a, U b) { return U{a < b}; }},
    {"cmpule", 0x10, 0x3d, [](U a, U b) { return U{a <= b}; }},
    {"cmpeq",  0x10, 0x2d, [](U a, U b) { return U{a == b}; }},
    {"cmplt",  0x10, 0x4d, [](U a, U b) { return U{as_signed(a) < as_signed(b)}; }},
    {"cmple",  0x10, 0x6d, [](U a, U b) { return U{as_signed(a) <= as_signed(b)}; }},

    {"and",    0x11, 0x00, [](U a, U b) { return a & b; }, Action::bit_and},
    {"bic",    0x11, 0x08, [](U a, U b) { return a & ~b; }},
    {"bis",    0x11, 0x20, [](U a, U b) { return a | b; }, Action::bit_or},
    {"ornot",  0x11, 0x28, [](U a, U b) { return a | ~b; }},
    {"xor",    0x11, 0x40, [](U a, U b) { return a ^ b; }, Action::bit_xor},
    {"eqv",    0x11, 0x48, [](U a, U b) { return a ^ ~b; }},
    {"cmovlbs", 0x11, 0x14, second, Action::other, "", is_odd},
    {"cmovlbc", 0x11, 0x16, second, Action::other, "", is_even},
    {"cmoveq", 0x11, 0x24, second, Action::other, "", is_zero},
    {"cmovne", 0x11, 0x26, second, Action::other, "", is_not_zero},
    {"cmovlt", 0x11, 0x44, second, Action::other, "", is_negative},
    {"cmovge", 0x11, 0x46, second, Action::other, "", is_not_negative},
    {"cmovle", 0x11, 0x64, second, Action::other, "", is_not_positive},
    {"cmovgt", 0x11, 0x66, second, Action::other, "", is_positive},

    {"sll",    0x12, 0x39, [](U a, U b) { return a << (b & 63); }, Action::shift_left},
    {"srl",    0x12, 0x34, [](U a, U b) { return a >> (b & 63); }, Action::shift_right},
    {"sra",    0x12, 0x3c, [](U a, U b) { return U(as_signed(a) >> (b & 63)); }},
    {"zap",    0x12, 0x30, zap},
    {"zapnot", 0x12, 0x31, [](U a, U b) { return zap(a, ~b); }},
    {"extbl",  0x12, 0x06, extract_low<1>, Action::extend},
    {"extwl",  0x12, 0x16, extract_low<2>}, {"extll", 0x12, 0x26, extract_low<4>}, {"extql", 0x12, 0x36, extract_low<8>},
    {"extwh",  0x12, 0x5a, extract_high<2>}, {"extlh", 0x12, 0x6a, extract_high<4>}, {"extqh", 0x12, 0x7a, extract_high<8>},
    {"insbl",  0x12, 0x0b, insert_low<1>},
    {"inswl",  0x12, 0x1b, insert_low<2>}, {"insll", 0x12, 0x2b, insert_low<4>}, {"insql", 0x12, 0x3b, insert_low<8>},
    {"inswh",  0x12, 0x57, insert_high<2>}, {"inslh", 0x12, 0x67, insert_high<4>}, {"insqh", 0x12, 0x77, insert_high<8>},
    {"mskbl",  0x12, 0x02, mask_low<1>},
    {"mskwl",  0x12, 0x12, mask_low<2>}, {"mskll", 0x12, 0x22, mask_low<4>}, {"mskql", 0x12, 0x32, mask_low<8>},
    {"mskwh",  0x12, 0x52, mask_high<2>}, {"msklh", 0x12, 0x62, mask_high<4>}, {"mskqh", 0x12, 0x72, mask_high<8>},

    {"mull",   0x13, 0x00, [](U a, U b) { return longword(a * b); }, Action::multiply},
    {"mulq",   0x13, 0x20, [](U a, U b) { return a * b; }, Action::multiply},
    {"umulh",  0x13, 0x30, high_product},

    {"sextb",  0x1c, 0x00, [](U, U b) { return U(int8_t(b)); }, Action::other, "bwx"},
    {"sextw",  0x1c, 0x01, [](U, U b) { return U(int16_t(b)); }, Action::other, "bwx"},
    {"ctpop",  0x1c, 0x30, [](U, U b) { return U(std::popcount(b)); }, Action::other, "cix"},
    {"ctlz",   0x1c, 0x32, [](U, U b) { return U(std::countl_zero(b)); }, Action::other, "cix"},
    {"cttz",   0x1c, 0x33, [](U, U b) { return U(std::countr_zero(b)); }, Action::other, "cix"},
    {"perr",   0x1c, 0x31, pixel_error, Action::other, "mvi"},
    {"unpkbw", 0x1c, 0x34, respace<4, 8, 16>, Action::other, "mvi"},
    {"unpkbl", 0x1c, 0x35, respace<2, 8, 32>, Action::other, "mvi"},
    {"pkwb",   0x1c, 0x36, respace<4, 16, 8>, Action::other, "mvi"},
    {"pklb",   0x1c, 0x37, respace<2, 32, 8>, Action::other, "mvi"},
    {"minsb8", 0x1c, 0x38, extreme<int8_t, false>, Action::other, "mvi"},
    {"minsw4", 0x1c, 0x39, extreme<int16_t, false>, Action::other, "mvi"},
    {"minub8", 0x1c, 0x3a, extreme<uint8_t, false>, Action::other, "mvi"},
    {"minuw4", 0x1c, 0x3b, extreme<uint16_t, false>, Action::other, "mvi"},
    {"maxub8", 0x1c, 0x3c, extreme<uint8_t, true>, Action::other, "mvi"},
    {"maxuw4", 0x1c, 0x3d, extreme<uint16_t, true>, Action::other, "mvi"},
    {"maxsb8", 0x1c, 0x3e, extreme<int8_t, true>, Action::other, "mvi"},
    {"maxsw4", 0x1c, 0x3f, extreme<int16_t, true>, Action::other, "mvi"},
};

constexpr Transfer kTransfers[] = {
    {"ldbu", 0x0a, 1, false, "bwx"}, {"ldwu", 0x0c, 2, false, "bwx"}, {"ldl", 0x28, 4}, {"ldq", 0x29, 8}, {"ldq_u", 0x0b, 8},
    {"stb", 0x0e, 1, true, "bwx"}, {"stw", 0x0d, 2, true, "bwx"}, {"stl", 0x2c, 4, true}, {"stq", 0x2d, 8, true}, {"stq_u", 0x0f, 8, true},
    {"ldl_l", 0x2a, 4}, {"ldq_l", 0x2b, 8}, {"stl_c", 0x2e, 4, true}, {"stq_c", 0x2f, 8, true},
};

constexpr Condition kConditions[] = {
    {"blbc", 0x38, is_even}, {"beq", 0x39, is_zero},     {"blt", 0x3a, is_negative},     {"ble", 0x3b, is_not_positive},
    {"blbs", 0x3c, is_odd},  {"bne", 0x3d, is_not_zero}, {"bge", 0x3e, is_not_negative}, {"bgt", 0x3f, is_positive},
};
// clang-format on

}  // namespace

std::span<const Operation> operations() {
  return kOperations;
}
std::span<const Transfer> transfers() {
  return kTransfers;
}
std::span<const Condition> conditions() {
  return kConditions;
}

}  // namespace pipescope::alpha
