// Twofish with full keying: four tables follow the 40 subkeys.
#include "streams.h"

// The function g of a word that is rotated left by so many bytes.
INLINE uint32_t g(uint32_t word, int rotation, const uint32_t* subkeys) {
  uint32_t sum = 0;
  EACH_WORD(i) sum ^= subkeys[40 + 256 * ((i + rotation) % 4) + byte_of(word, i)];
  return sum;
}

INLINE void round_of(const uint32_t from[2], uint32_t to[2], int round, const uint32_t* subkeys) {
  const uint32_t first = g(from[0], 0, subkeys);
  const uint32_t second = g(from[1], 1, subkeys);
  to[0] = rotate_left32(to[0] ^ (first + second + subkeys[2 * round + 8]), 31);
  to[1] = rotate_left32(to[1], 1) ^ (first + 2 * second + subkeys[2 * round + 9]);
}

INLINE void encrypt_state(State x, const uint32_t* subkeys) {
  EACH_STREAM(s) EACH_WORD(i) x[s][i] ^= subkeys[i];
  UNROLLED for (int round = 0; round < 16; ++round) {
    EACH_STREAM(s) round_of(x[s] + 2 * (round % 2), x[s] + 2 - 2 * (round % 2), round, subkeys);
  }
  EACH_STREAM(s) {
    const uint32_t swapped[4] = {x[s][2], x[s][3], x[s][0], x[s][1]};
    EACH_WORD(i) x[s][i] = swapped[i] ^ subkeys[4 + i];
  }
}
