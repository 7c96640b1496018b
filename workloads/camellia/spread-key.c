#include <stdint.h>

// Repeats each byte of the subkeys in a word of its own, the most significant first, ready to be broadcast.
void camellia_spread_subkeys(const uint64_t subkeys[26], uint32_t words[26 * 8]) {
  for (int i = 0; i < 26 * 8; ++i) words[i] = (subkeys[i / 8] >> (56 - i % 8 * 8) & 0xff) * 0x01010101;
}
