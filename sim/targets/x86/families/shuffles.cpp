// Shuffles, unpacks, packs and blends within each 16 bytes.
#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {
namespace {

template <class T, bool IsHigh>
Handler unpack() {
  return by_halves<T>([](const Sources<T>& x) {
    Lanes<T, 32> mixed;
    for (unsigned i = 0; i < x.a.size(); ++i) {
      mixed[2 * i] = x.a[i];
      mixed[2 * i + 1] = x.b[i];
    }
    return read_as<Lanes<T>>(reinterpret_cast<const uint8_t*>(&mixed[IsHigh ? x.count() : 0]));
  });
}

template <class Out, class In>
Handler pack() {
  return in_halves<Out, In>(
      [](auto& x, unsigned i) { return saturate<Out>((i < x.count() ? x.a : x.b)[i & (x.count() - 1)]); });
}

template <class T>
Handler blend_by_immediate() {
  return in_halves<T>([](auto& x, unsigned i) { return x.imm_bit(x.position(i)) ? x.b[i] : x.a[i]; });
}

template <class T>
Handler blend_by_mask() {
  return in_halves<T>([](auto& x, unsigned i) { return top_bit(x.lane_of(3, i)) ? x.b[i] : x.a[i]; });
}

// The 16 bytes from byte `start` of low, high and zeros, where `low` has `low_bytes`.
Lanes<uint8_t> window_on(const Lanes<uint8_t>& low, const Lanes<uint8_t>& high, unsigned low_bytes,
                         unsigned start) {
  std::array<uint8_t, 48> joined{};
  write_as(joined.data(), low);
  write_as(&joined[low_bytes], high);
  write_as(&joined[2 * low_bytes], Lanes<uint8_t>{});
  return read_as<Lanes<uint8_t>>(&joined[std::min(start, 2 * low_bytes)]);
}

void add_unpacks_and_packs(Catalogue& c) {
  c.add_vector("punpcklbw", unpack<uint8_t, false>());
  c.add_vector("punpckhbw", unpack<uint8_t, true>());
  c.add_vector("punpcklwd", unpack<uint16_t, false>());
  c.add_vector("punpckhwd", unpack<uint16_t, true>());
  c.add_vector("punpckldq unpcklps", unpack<uint32_t, false>());
  c.add_vector("punpckhdq unpckhps", unpack<uint32_t, true>());
  c.add_vector("punpcklqdq unpcklpd movlhps", unpack<uint64_t, false>());
  c.add_vector("punpckhqdq unpckhpd", unpack<uint64_t, true>());
  c.add_vector("packsswb", pack<int8_t, int16_t>());
  c.add_vector("packuswb", pack<uint8_t, int16_t>());
  c.add_vector("packssdw", pack<int16_t, int32_t>());
  c.add_vector("packusdw", pack<uint16_t, int32_t>());
}

void add_shuffles_within_halves(Catalogue& c) {
  c.add_vector("pshufb", in_halves<uint8_t>([](auto& x, unsigned i) {
                 return x.a[x.b[i] & (x.count() - 1)] * !top_bit(x.b[i]);
               }));
  c.add_vector("pshufd", in_halves<uint32_t>([](auto& x, unsigned i) { return x.b[x.imm_pair(i)]; }));
  c.add_vector("pshufw pshuflw",
               in_halves<uint16_t>([](auto& x, unsigned i) { return x.b[i < 4 ? x.imm_pair(i) : i]; }));
  c.add_vector("pshufhw",
               in_halves<uint16_t>([](auto& x, unsigned i) { return x.b[i < 4 ? i : 4 + x.imm_pair(i)]; }));
  c.add_vector("shufps",
               in_halves<uint32_t>([](auto& x, unsigned i) { return (i < 2 ? x.a : x.b)[x.imm_pair(i)]; }));
  c.add_vector("shufpd", in_halves<uint64_t>([](auto& x, unsigned i) {
                 return (i == 0 ? x.a : x.b)[x.imm_bit(x.position(i))];
               }));
  c.add_vector("vpermilps", in_halves<uint32_t>([](auto& x, unsigned i) {
                 return x.op.has_immediate ? x.b[x.imm_pair(i)] : x.a[x.b[i] & 3];
               }));
  c.add_vector("vpermilpd", in_halves<uint64_t>([](auto& x, unsigned i) {
                 return x.op.has_immediate ? x.b[x.imm_bit(x.position(i))] : x.a[x.b[i] >> 1 & 1];
               }));
  c.add_vector("movsldup", in_halves<uint32_t>([](auto& x, unsigned i) { return x.b[i & 2]; }));
  c.add_vector("movshdup", in_halves<uint32_t>([](auto& x, unsigned i) { return x.b[i | 1]; }));
  c.add_vector("movddup", by_halves<uint64_t>([](auto& x) { return std::array{x.b[0], x.b[0]}; }));
  c.add_vector("movhlps", by_halves<uint64_t>([](auto& x) { return std::array{x.b[1], x.a[1]}; }));
  c.add_vector("palignr", by_halves<uint8_t>([](auto& x) { return window_on(x.b, x.a, x.count(), x.imm); }));
  c.add_vector("psrldq", by_halves<uint8_t>([](auto& x) { return window_on(x.b, {}, 16, x.imm); }));
  c.add_vector("pslldq",
               by_halves<uint8_t>([](auto& x) { return window_on({}, x.b, 16, std::max(16 - x.imm, 0)); }));
}

}  // namespace

void add_shuffles(Catalogue& c) {
  add_unpacks_and_packs(c);
  add_shuffles_within_halves(c);
  c.add_vector("pblendw", blend_by_immediate<uint16_t>());
  c.add_vector("blendps vpblendd", blend_by_immediate<uint32_t>());
  c.add_vector("blendpd", blend_by_immediate<uint64_t>());
  c.add_vector("pblendvb", blend_by_mask<uint8_t>());
  c.add_vector("blendvps", blend_by_mask<uint32_t>());
  c.add_vector("blendvpd", blend_by_mask<uint64_t>());
}

}  // namespace pipescope::x86
