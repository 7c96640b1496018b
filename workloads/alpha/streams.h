// What the Alpha ciphers share. Each is compiled for one block at a time, and for STREAMS = 2 interleaved.
#pragma once

#include <stddef.h>

#include "../common/bits.h"

#ifndef STREAMS
#define STREAMS 1
#endif

#define UNROLLED _Pragma("GCC unroll 32")
#define EACH_STREAM(s) UNROLLED for (int s = 0; s < STREAMS; ++s)
#define EACH_WORD(i) UNROLLED for (int i = 0; i < 4; ++i)
#define INLINE static inline __attribute__((always_inline))

typedef uint32_t State[STREAMS][4];

INLINE void encrypt_state(State x, const uint32_t* subkeys);

INLINE size_t byte_of(uint32_t word, int number) {
  return (uint64_t)(int32_t)word >> 8 * number & 0xff;  // a register holds a word with its sign
}

void encrypt(const uint32_t* plaintext, uint32_t* ciphertext, const uint32_t* subkeys, size_t blocks) {
  for (; blocks > 0; blocks -= STREAMS, plaintext += 4 * STREAMS, ciphertext += 4 * STREAMS) {
    State x;
    EACH_STREAM(s) EACH_WORD(i) x[s][i] = plaintext[4 * s + i];
    encrypt_state(x, subkeys);
    EACH_STREAM(s) EACH_WORD(i) ciphertext[4 * s + i] = x[s][i];
  }
}
