// Moves to, from and between vector registers: whole, by the lane, widened or broadcast.
#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {
namespace {

void move_whole(Prepared& op) {
  set_vector(op, read_as<Cpu::Vector>(op.operands[2]));
}

// movd and movq clear the rest of their destination.
template <class T>
void move_low(Prepared& op) {
  const T value = read_as<T>(op.operands[2]);
  op.sizes[0] == sizeof value ? op.set(0, value) : set_vector(op, Lanes<T>{value});
}

template <class T>
void replace_lane(Prepared& op, unsigned lane) {
  Sources<T> x(op);
  x.a[lane & (x.count() - 1)] = x.b[0];
  set_vector(op, x.a);
}

// movss and movsd clear the rest only when they load.
template <class T>
void move_scalar(Prepared& op) {
  op.loads || op.stores ? move_low<T>(op) : replace_lane<T>(op, 0);
}

template <unsigned Lane>
void move_half(Prepared& op) {
  op.stores ? op.set(0, Sources<uint64_t>(op).b[Lane]) : replace_lane<uint64_t>(op, Lane);
}

template <class T>
void insert(Prepared& op) {
  replace_lane<T>(op, op.immediate);
}

template <class T>
void extract(Prepared& op) {
  const Sources<T> x(op);
  op.set_value(0, x.b[x.imm & (x.count() - 1)]);
}

uint32_t insertps(const Sources<uint32_t>& x, unsigned i) {
  if (x.imm_bit(i)) return 0;
  return i == x.imm_pair(2) ? x.b[x.op.loads ? 0 : x.imm_pair(3)] : x.a[i];
}

template <class T>
void gather_top_bits(Prepared& op) {
  const Sources<T, 32> x(op);
  uint64_t mask = 0;
  for (unsigned i = 0; i < x.count(); ++i) mask |= uint64_t{top_bit(x.b[i])} << i;
  op.set(0, mask);
}

template <class T, unsigned Period = 1>
Handler broadcast() {
  return across_halves<T>([](auto& x, unsigned i) { return x.b[i % Period]; });
}

template <class Wide, class Narrow>
void add_resizing(Catalogue& c) {
  const std::string up = size_letter<Narrow>() + size_letter<Wide>();
  constexpr auto kSameLane = [](auto& x, unsigned i) { return Wide(x.b[i]); };
  c.add_vector("pmovzx" + up, across_halves<Wide, Narrow>(kSameLane));
  c.add_vector("pmovsx" + up, across_halves<Wide, std::make_signed_t<Narrow>>(kSameLane));

  const std::string down = size_letter<Wide>() + size_letter<Narrow>();
  c.add_vector("vpmov" + down, across_halves<Narrow, Wide>(
                                   [](auto& x, unsigned i) { return Narrow(i < x.count() ? x.b[i] : 0); }));
  c.add_vector("vpmovs" + down, across_halves<Narrow, std::make_signed_t<Wide>>([](auto& x, unsigned i) {
                 return saturate<std::make_signed_t<Narrow>>(i < x.count() ? x.b[i] : 0);
               }));
  c.add_vector("vpmovus" + down, across_halves<Narrow, Wide>([](auto& x, unsigned i) {
                 return std::min<Wide>(i < x.count() ? x.b[i] : 0, std::numeric_limits<Narrow>::max());
               }));
}

// It leaves the registers that only EVEX can name.
template <size_t From>
void clear_vectors(Prepared& op) {
  for (Cpu::Vector& vector : std::span(op.cpu.vector).first(op.cpu.mode == Mode::bits32 ? 8 : 16))
    std::fill(vector.begin() + From, vector.end(), 0);
}

}  // namespace

void add_vector_moves(Catalogue& c) {
  c.add_vector(
      "movaps movapd movups movupd movdqa movdqu lddqu movntps movntpd movntdq movntdqa vmovdqa32 vmovdqa64 "
      "vmovdqu8 vmovdqu16 vmovdqu32 vmovdqu64",
      move_whole);
  c.add_vector("movd", move_low<uint32_t>);
  c.add_vector("movq movntq movq2dq movdq2q", move_low<uint64_t>);
  c.add_vector("movss", move_scalar<uint32_t>);
  c.add_vector("movsd", move_scalar<uint64_t>);
  c.add_vector("movlps movlpd", move_half<0>);
  c.add_vector("movhps movhpd", move_half<1>);

  c.add_vector("pinsrb", insert<uint8_t>);
  c.add_vector("pinsrw", insert<uint16_t>);
  c.add_vector("pinsrd", insert<uint32_t>);
  c.add_vector("pinsrq", insert<uint64_t>);
  c.add_vector("insertps", in_halves<uint32_t>([](auto& x, unsigned i) { return insertps(x, i); }));
  c.add_vector("pextrb", extract<uint8_t>);
  c.add_vector("pextrw", extract<uint16_t>);
  c.add_vector("pextrd extractps", extract<uint32_t>);
  c.add_vector("pextrq", extract<uint64_t>);
  c.add_vector("pmovmskb", gather_top_bits<uint8_t>);
  c.add_vector("movmskps", gather_top_bits<uint32_t>);
  c.add_vector("movmskpd", gather_top_bits<uint64_t>);

  c.add_vector("vpbroadcastb", broadcast<uint8_t>());
  c.add_vector("vpbroadcastw", broadcast<uint16_t>());
  c.add_vector("vpbroadcastd vbroadcastss", broadcast<uint32_t>());
  c.add_vector("vpbroadcastq vbroadcastsd vbroadcastf32x2 vbroadcasti32x2", broadcast<uint64_t>());
  c.add_vector(
      "vbroadcastf128 vbroadcasti128 vbroadcastf32x4 vbroadcasti32x4 vbroadcastf64x2 vbroadcasti64x2",
      broadcast<uint64_t, 2>());
  c.add_vector("vbroadcastf32x8 vbroadcasti32x8 vbroadcastf64x4 vbroadcasti64x4", broadcast<uint64_t, 4>());
  add_resizing<uint16_t, uint8_t>(c);
  add_resizing<uint32_t, uint8_t>(c);
  add_resizing<uint64_t, uint8_t>(c);
  add_resizing<uint32_t, uint16_t>(c);
  add_resizing<uint64_t, uint16_t>(c);
  add_resizing<uint64_t, uint32_t>(c);

  c.add("vzeroupper", clear_vectors<16>);
  c.add("vzeroall", clear_vectors<0>);
}

}  // namespace pipescope::x86
