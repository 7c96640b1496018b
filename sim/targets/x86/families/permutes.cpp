// Instructions that move lanes across a whole register: permutes, inserts, extracts, compress and expand.
#include <bit>

#include "targets/x86/families/catalogue.h"
#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {

namespace {

uint64_t permute_halves(const Whole<uint64_t>& x, unsigned i) {
  const unsigned control = i < 2 ? x.imm : x.imm >> 4;
  return control & 8 ? 0 : (control & 2 ? x.b : x.a)[2 * (control & 1) + i % 2];
}

// The lower half of the result takes pieces of 16 bytes from `a`, and the upper half from `b`.
uint64_t shuffle_pieces(const Whole<uint64_t>& x, unsigned i) {
  const unsigned piece = x.count() == 4 ? x.imm_bit(i / 2) : x.imm_pair(i / 2);
  return (i < x.count() / 2 ? x.a : x.b)[2 * piece + i % 2];
}

uint64_t insert_piece(const Whole<uint64_t>& x, unsigned i) {
  const unsigned size = x.op.sizes[2] / 8;
  return i / size == x.imm % (x.count() / size) ? x.b[i % size] : x.a[i];
}

uint64_t extract_piece(const Whole<uint64_t>& x, unsigned i) {
  return x.b[x.imm * x.op.sizes[0] / 8 % x.count() + i];
}

// One operand holds the indices, and the other two a table of twice the length.
template <class T, int IndexSlot>
Handler permute_two() {
  return across_halves<T>([](auto& x, unsigned i) {
    const T index = x.lane_of(IndexSlot, i);
    return x.lane_of(index & x.count() ? 2 : 1 - IndexSlot, index & (x.count() - 1));
  });
}

template <class T>
Handler align() {
  return across_halves<T>([](auto& x, unsigned i) {
    const unsigned from = i + x.imm % x.count();
    return from < x.count() ? x.b[from] : x.a[from - x.count()];
  });
}

template <class T, bool Expands>
void move_active_lanes(Prepared& op) {
  const Whole<T> x(op);
  Lanes<T, kVectorBytes> result{};
  for (unsigned i = 0, packed = 0; i < x.count(); ++i) {
    if ((op.active_lanes() >> i & 1) == 0) continue;
    result[Expands ? i : packed] = x.b[Expands ? packed : i];
    ++packed;
  }
  set_vector(op, result);
}

// `reals` is "ps" or "pd", for the sizes that have such forms.
template <class T>
void add_permutes_of_size(Catalogue& c, const std::string& reals = "") {
  const auto names = [&](const std::string& for_integers, const std::string& for_reals) {
    return for_integers + size_letter<T>() + (reals.empty() ? "" : " " + for_reals + reals);
  };
  c.add_vector(names("vperm", "vperm"), across_halves<T>([](auto& x, unsigned i) {
                 return x.b[x.op.has_immediate ? i / 4 * 4 + x.imm_pair(i) : x.a[i] & (x.count() - 1)];
               }));
  c.add_vector(names("vpermi2", "vpermi2"), permute_two<T, 0>());
  c.add_vector(names("vpermt2", "vpermt2"), permute_two<T, 1>());
  const auto add_masked = [&](const std::string& all, Handler handler, Masking masking) {
    c.add(all, {.handlers = {handler, handler, handler, handler}, .is_vector = true, .masking = masking});
  };
  add_masked(names("vpcompress", "vcompress"), move_active_lanes<T, false>, Masking::compresses);
  add_masked(names("vpexpand", "vexpand"), move_active_lanes<T, true>, Masking::expands);
  add_masked(names("vpblendm", "vblendm"), across_halves<T>([](auto& x, unsigned i) { return x.b[i]; }),
             Masking::blends);
}

}  // namespace

void add_permutes(Catalogue& c) {
  add_permutes_of_size<uint8_t>(c);
  add_permutes_of_size<uint16_t>(c);
  add_permutes_of_size<uint32_t>(c, "ps");
  add_permutes_of_size<uint64_t>(c, "pd");
  c.add_vector("valignd", align<uint32_t>());
  c.add_vector("valignq", align<uint64_t>());
  c.add_vector("vperm2f128 vperm2i128",
               across_halves<uint64_t>([](auto& x, unsigned i) { return permute_halves(x, i); }));
  c.add_vector("vshuff32x4 vshuff64x2 vshufi32x4 vshufi64x2",
               across_halves<uint64_t>([](auto& x, unsigned i) { return shuffle_pieces(x, i); }));
  for (const std::string piece :
       {"f128", "i128", "f32x4", "i32x4", "f64x2", "i64x2", "f32x8", "i32x8", "f64x4", "i64x4"}) {
    c.add_vector("vinsert" + piece,
                 across_halves<uint64_t>([](auto& x, unsigned i) { return insert_piece(x, i); }));
    c.add_vector("vextract" + piece,
                 across_halves<uint64_t>([](auto& x, unsigned i) { return extract_piece(x, i); }));
  }
}

}  // namespace pipescope::x86
