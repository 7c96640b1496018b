// Serpent. The S-boxes are the circuits of ../bitslice/slicer/serpent.py.
#include "streams.h"

INLINE void set(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  words[0] = a;
  words[1] = b;
  words[2] = c;
  words[3] = d;
}

INLINE void sbox0(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = a ^ d, f = b | e, g = a ^ b, h = c ^ g, i = f ^ h, j = d & e, k = h ^ j, l = i & k,
                 m = e ^ c, n = l ^ m, o = ~n, p = o ^ i, q = m & i, r = e ^ q, s = k ^ r;
  set(words, p, o, s, k);
}

INLINE void sbox1(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = a ^ d, f = ~c, g = a | b, h = f ^ g, i = e ^ h, j = d | i, k = a ^ b, l = j & k,
                 m = e | i, n = c ^ m, o = l ^ n, p = b | f, q = l ^ p, r = d ^ q, s = e | k, t = q ^ s,
                 u = c ^ t;
  set(words, o, r, i, u);
}

INLINE void sbox2(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = a & c, f = b ^ d, g = c ^ f, h = e ^ g, i = a | d, j = g & i, k = a ^ b, l = h | k,
                 m = j ^ l, n = a ^ c, o = k & n, p = b ^ o, q = j ^ p, r = ~i, s = o ^ r, t = l ^ s;
  set(words, h, m, q, t);
}

INLINE void sbox3(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = a | d, f = b ^ e, g = a ^ b, h = d | g, i = a ^ h, j = c & i, k = f ^ j, l = d ^ g,
                 m = f | l, n = d ^ m, o = c & e, p = n ^ o, q = a & b, r = q | c, s = i ^ r, t = n ^ s,
                 u = l ^ r, v = o ^ u;
  set(words, k, p, t, v);
}

INLINE void sbox4(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = b ^ d, f = a ^ b, g = e & f, h = c ^ d, i = ~h, j = g ^ i, k = c ^ b, l = a ^ k,
                 m = h & f, n = m ^ k, o = d | n, p = l ^ o, q = i & l, r = q | b, s = n ^ r, t = a & j,
                 u = t ^ n;
  set(words, j, p, s, u);
}

INLINE void sbox5(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = ~a, f = a ^ b, g = b ^ d, h = f | g, i = c ^ h, j = e ^ i, k = a ^ g, l = d | j,
                 m = k ^ l, n = c | e, o = f ^ n, p = f | i, q = d & p, r = o ^ q, s = k | o, t = i ^ s;
  set(words, j, m, r, t);
}

INLINE void sbox6(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = ~b, f = e ^ c, g = d ^ c, h = a ^ g, i = f ^ h, j = c & e, k = g | j, l = f ^ k,
                 m = a | b, n = j | h, o = m ^ n, p = l & o, q = i ^ p, r = a & d, s = r ^ f, t = k | o,
                 u = t ^ i;
  set(words, q, s, u, o);
}

INLINE void sbox7(uint32_t words[4], uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
  const uint32_t e = c | d, f = b ^ c, g = b & f, h = d ^ g, i = d | f, j = a & i, k = f ^ j, l = h ^ k,
                 m = a | k, n = l ^ m, o = e & n, p = ~e, q = j ^ p, r = o ^ q, s = b ^ l, t = h & j,
                 u = m ^ t, v = o ^ u;
  set(words, r, s, v, u);
}

INLINE void substitute(uint32_t x[4], int round) {
  switch (round % 8) {
    case 0:
      return sbox0(x, x[0], x[1], x[2], x[3]);
    case 1:
      return sbox1(x, x[0], x[1], x[2], x[3]);
    case 2:
      return sbox2(x, x[0], x[1], x[2], x[3]);
    case 3:
      return sbox3(x, x[0], x[1], x[2], x[3]);
    case 4:
      return sbox4(x, x[0], x[1], x[2], x[3]);
    case 5:
      return sbox5(x, x[0], x[1], x[2], x[3]);
    case 6:
      return sbox6(x, x[0], x[1], x[2], x[3]);
    default:
      return sbox7(x, x[0], x[1], x[2], x[3]);
  }
}

INLINE void transform(uint32_t x[4]) {
  x[0] = rotate_left32(x[0], 13);
  x[2] = rotate_left32(x[2], 3);
  x[1] = rotate_left32(x[1] ^ x[0] ^ x[2], 1);
  x[3] = rotate_left32(x[3] ^ x[2] ^ x[0] << 3, 7);
  x[0] = rotate_left32(x[0] ^ x[1] ^ x[3], 5);
  x[2] = rotate_left32(x[2] ^ x[3] ^ x[1] << 7, 22);
}

INLINE void encrypt_state(State x, const uint32_t* subkeys) {
  UNROLLED for (int round = 0; round < 32; ++round) {
    EACH_STREAM(s) EACH_WORD(i) x[s][i] ^= subkeys[4 * round + i];
    EACH_STREAM(s) substitute(x[s], round);
    if (round < 31) EACH_STREAM(s) transform(x[s]);
  }
  EACH_STREAM(s) EACH_WORD(i) x[s][i] ^= subkeys[128 + i];
}
