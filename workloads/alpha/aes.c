// AES-128 by table look-up.
#include "streams.h"

extern uint32_t aes_round_tables[4][256];
extern uint32_t aes_last_tables[4][256];

INLINE void round_of(uint32_t x[4], uint32_t tables[4][256], const uint32_t key[4]) {
  uint32_t next[4];
  EACH_WORD(i) {
    next[i] = key[i];
    EACH_WORD(row) next[i] ^= tables[row][byte_of(x[(i + row) % 4], row)];
  }
  EACH_WORD(i) x[i] = next[i];
}

INLINE void encrypt_state(State x, const uint32_t* subkeys) {
  EACH_STREAM(s) EACH_WORD(i) x[s][i] ^= subkeys[i];
  UNROLLED for (int round = 1; round <= 10; ++round) {
    EACH_STREAM(s) round_of(x[s], round < 10 ? aes_round_tables : aes_last_tables, subkeys + 4 * round);
  }
}
