// The plumbing of MMX, SSE, AVX and AVX-512. Every form has its destination in slot 0 and its sources in
// slots 1 and 2; an only source is in slot 2. Sources are read whole, and handlers ignore the lanes that lie
// past their end.
#pragma once

#include <limits>

#include "targets/x86/families/catalogue.h"

namespace pipescope::x86 {

template <class T, size_t Bytes = 16>
using Lanes = std::array<T, Bytes / sizeof(T)>;

template <class T, size_t Bytes = 16>
struct Sources {
  static constexpr unsigned kLanes = Bytes / sizeof(T);

  explicit Sources(const Prepared& running, unsigned at = 0)
      : op(running),
        offset(at),
        a(read_as<Lanes<T, Bytes>>(op.operands[1] + offset)),
        b(read_as<Lanes<T, Bytes>>(op.operands[2] + offset)),
        imm(op.immediate) {}

  // Lanes in use: MMX has half as many.
  unsigned count() const { return std::min<unsigned>(Bytes, op.vector_bytes) / sizeof(T); }
  // Lane i's number in the whole register.
  unsigned position(unsigned i) const { return offset / sizeof(T) + i; }
  T lane_of(int slot, unsigned i) const { return read_as<T>(op.operands[slot] + position(i) * sizeof(T)); }
  unsigned imm_bit(unsigned i) const { return imm >> i % 8 & 1; }
  unsigned imm_pair(unsigned i) const { return imm >> 2 * (i % 4) & 3; }

  const Prepared& op;
  unsigned offset;
  Lanes<T, Bytes> a;
  Lanes<T, Bytes> b;
  uint8_t imm;
};

template <class T>
using Whole = Sources<T, kVectorBytes>;

// Writes as much of `result` as the destination holds.
template <class T, size_t Count>
void set_vector(Prepared& op, const std::array<T, Count>& result) {
  uint8_t* destination = op.operands[0];
  if (op.sizes[0] >= sizeof result) {
    write_as(destination, result);
  } else if (op.sizes[0] == 16) {
    std::memcpy(destination, result.data(), 16);
  } else {
    std::memcpy(destination, result.data(), op.sizes[0]);
  }
  op.clear_upper_bytes();
}

// An instruction that treats each 16 bytes on their own. `Body` maps Sources<T> to 16 bytes.
template <class T, class Body>
Handler by_halves(Body /*unused*/) {
  return [](Prepared& op) {
    uint8_t* destination = op.operands[0];
    // The lowest bytes go last, since they may hold a shift's count.
    for (int offset = (op.vector_bytes - 1) & ~15; offset >= 0; offset -= 16) {
      const Sources<T> sources(op, offset);
      write_as(destination + offset, Body{}(sources));
    }
    op.clear_upper_bytes();
  };
}

// The same, with `Lane(sources, i)` giving lane i of the result.
template <class Out, class In = Out, class Lane>
Handler in_halves(Lane /*unused*/) {
  return by_halves<In>([](const Sources<In>& x) {
    Lanes<Out> result;
    for (unsigned i = 0; i < result.size(); ++i) result[i] = Lane{}(x, i);
    return result;
  });
}

// The same, with `Operation(a[i], b[i])` giving lane i.
template <class T, class Operation>
Handler lanewise(Operation /*unused*/) {
  return in_halves<T>([](const Sources<T>& x, unsigned i) { return Operation{}(x.a[i], x.b[i]); });
}

// An instruction whose lanes cross between the halves, or whose destination may be memory.
template <class Out, class In = Out, class Lane>
Handler across_halves(Lane /*unused*/) {
  return [](Prepared& op) {
    const Whole<In> x(op);
    Lanes<Out, kVectorBytes> result{};
    for (unsigned i = 0; i < op.sizes[0] / sizeof(Out); ++i) result[i] = Lane{}(x, i);
    set_vector(op, result);
  };
}

// An instruction whose result has a bit for each lane of its sources.
template <class T, class Lane>
Handler to_mask(Lane /*unused*/) {
  return [](Prepared& op) {
    const Whole<T> x(op);
    uint64_t bits = 0;
    for (unsigned i = 0; i < x.count(); ++i) bits |= uint64_t{Lane{}(x, i)} << i;
    op.set(0, bits);
  };
}

// "b", "w", "d" or "q".
template <class T>
std::string size_letter() {
  return {"bwdq"[std::countr_zero(sizeof(T))]};
}

template <class T>
T saturate(int64_t value) {
  return std::clamp<int64_t>(value, std::numeric_limits<T>::min(), std::numeric_limits<T>::max());
}

// Lane i of a horizontal operation takes its pair from `a`, and then from `b`.
template <class T>
std::pair<T, T> neighbours(const Sources<T>& x, unsigned i) {
  const Lanes<T>& source = 2 * i < x.count() ? x.a : x.b;
  const unsigned first = 2 * i & (x.count() - 1);
  return {source[first], source[first + 1]};
}

}  // namespace pipescope::x86
