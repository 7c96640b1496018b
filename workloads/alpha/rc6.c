// RC6-32/20.
#include "streams.h"

INLINE void round_of(uint32_t x[4], const uint32_t key[2]) {
  const uint32_t t = rotate_left32(x[1] * (2 * x[1] + 1), 5);
  const uint32_t u = rotate_left32(x[3] * (2 * x[3] + 1), 5);
  const uint32_t a = rotate_left32(x[0] ^ t, u) + key[0];
  x[0] = x[1];
  x[1] = rotate_left32(x[2] ^ u, t) + key[1];
  x[2] = x[3];
  x[3] = a;
}

INLINE void encrypt_state(State x, const uint32_t* subkeys) {
  EACH_STREAM(s) {
    x[s][1] += subkeys[0];
    x[s][3] += subkeys[1];
  }
  UNROLLED for (int round = 1; round <= 20; ++round) {
    EACH_STREAM(s) round_of(x[s], subkeys + 2 * round);
  }
  EACH_STREAM(s) {
    x[s][0] += subkeys[42];
    x[s][2] += subkeys[43];
  }
}
