#pragma once

#include "targets/x86/execution/prepared.h"

namespace pipescope::x86 {

template <class T>
void push(Prepared& op, T value) {
  uint64_t& top = op.cpu.general[rsp];
  write_as(op.store_to(top - sizeof value, sizeof value), value);
  top -= sizeof value;
}

template <class T>
T pop(Prepared& op) {
  uint64_t& top = op.cpu.general[rsp];
  const T value = read_as<T>(op.load_from(top, sizeof value));
  top += sizeof value;
  return value;
}

// An address, or a saved frame pointer.
inline void push_word(Prepared& op, uint64_t value) {
  op.cpu.mode == Mode::bits32 ? push<uint32_t>(op, value) : push(op, value);
}

inline uint64_t pop_word(Prepared& op) {
  return op.cpu.mode == Mode::bits32 ? pop<uint32_t>(op) : pop<uint64_t>(op);
}

}  // namespace pipescope::x86
