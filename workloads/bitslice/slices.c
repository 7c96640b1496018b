#include "slices.h"

enum { tile = 64, most_words = 1024 };

// Transposes 64 by 64 bits by swapping the off-diagonal quarters of ever smaller squares.
static void transpose_tile(uint64_t rows[tile]) {
  uint64_t mask = UINT32_MAX;
  for (int size = tile / 2; size > 0; size /= 2, mask ^= mask << size) {
    for (int row = 0; row < tile; row = (row + size + 1) & ~size) {
      const uint64_t difference = (rows[row] ^ rows[row + size] >> size) & mask;
      rows[row] ^= difference;
      rows[row + size] ^= difference << size;
    }
  }
}

// Transposes a bit matrix of `down` by `across` tiles. Bits count from each byte's most significant.
static void transpose(uint64_t* matrix, size_t down, size_t across) {
  uint64_t tiles[most_words];
  for (size_t i = 0; i < down * across; ++i) {
    const uint64_t* corner = matrix + i / across * tile * across + i % across;
    for (size_t row = 0; row < tile; ++row) tiles[i * tile + row] = __builtin_bswap64(corner[row * across]);
    transpose_tile(tiles + i * tile);
  }
  for (size_t i = 0; i < down * across; ++i) {
    uint64_t* corner = matrix + i % across * tile * down + i / across;
    for (size_t row = 0; row < tile; ++row) corner[row * down] = __builtin_bswap64(tiles[i * tile + row]);
  }
}

void to_slices(uint64_t* data, size_t blocks, size_t lanes, size_t block_bytes) {
  const size_t words = block_bytes / 8;
  for (size_t block = 0; block < blocks; block += lanes) transpose(data + block * words, lanes / tile, words);
}

void from_slices(uint64_t* data, size_t blocks, size_t lanes, size_t block_bytes) {
  const size_t words = block_bytes / 8;
  for (size_t block = 0; block < blocks; block += lanes) transpose(data + block * words, words, lanes / tile);
}

void spread(const uint8_t* bytes, uint64_t* slices, size_t count, size_t lanes) {
  for (size_t bit = 0; bit < 8 * count; ++bit) {
    const uint64_t value = bytes[bit / 8] >> (7 - bit % 8) & 1;
    for (size_t word = 0; word < lanes / tile; ++word) *slices++ = -value;
  }
}
