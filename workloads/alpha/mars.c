// MARS. In round i, word i % 4 changes the other three.
#include "streams.h"

extern const uint32_t mars_sbox[512];

INLINE uint32_t look_up(int half, uint32_t word, int byte) {
  return mars_sbox[256 * half + byte_of(word, byte)];
}

INLINE void forward_round(uint32_t* a, uint32_t* b, uint32_t* c, uint32_t* d, int round) {
  *b = (*b ^ look_up(0, *a, 0)) + look_up(1, *a, 1);
  *c += look_up(0, *a, 2);
  *d ^= look_up(1, *a, 3);
  *a = rotate_left32(*a, 8);
  if (round % 4 == 0) *a += *d;
  if (round % 4 == 1) *a += *b;
}

INLINE void keyed_round(uint32_t* a, uint32_t* b, uint32_t* c, uint32_t* d, int round,
                        const uint32_t key[2]) {
  const uint32_t sum = *a + key[0];
  *a = rotate_left32(*a, 13);
  const uint32_t once = rotate_left32(*a * key[1], 5);
  const uint32_t twice = rotate_left32(once, 5);
  *(round < 8 ? b : d) += rotate_left32(mars_sbox[sum & 511] ^ once ^ twice, twice);
  *c += rotate_left32(sum, once);
  *(round < 8 ? d : b) ^= twice;
}

INLINE void backward_round(uint32_t* a, uint32_t* b, uint32_t* c, uint32_t* d, int round) {
  if (round % 4 == 2) *a -= *d;
  if (round % 4 == 3) *a -= *b;
  *b ^= look_up(1, *a, 0);
  *c -= look_up(0, *a, 3);
  *d = (*d - look_up(1, *a, 2)) ^ look_up(0, *a, 1);
  *a = rotate_left32(*a, 24);
}

#define WORDS_FROM(x, i) &(x)[(i) % 4], &(x)[((i) + 1) % 4], &(x)[((i) + 2) % 4], &(x)[((i) + 3) % 4]

INLINE void encrypt_state(State x, const uint32_t* subkeys) {
  EACH_STREAM(s) EACH_WORD(i) x[s][i] += subkeys[i];
  UNROLLED for (int i = 0; i < 8; ++i) {
    EACH_STREAM(s) forward_round(WORDS_FROM(x[s], i), i);
  }
  UNROLLED for (int i = 0; i < 16; ++i) {
    EACH_STREAM(s) keyed_round(WORDS_FROM(x[s], i), i, subkeys + 2 * i + 4);
  }
  UNROLLED for (int i = 0; i < 8; ++i) {
    EACH_STREAM(s) backward_round(WORDS_FROM(x[s], i), i);
  }
  EACH_STREAM(s) EACH_WORD(i) x[s][i] -= subkeys[36 + i];
}
