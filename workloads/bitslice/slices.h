// Between ordinary bytes and slices, for set-up and known answers. `lanes` is 64, 128 or 512.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Both work in place, on whole batches of blocks of 8 or 16 bytes.
void to_slices(uint64_t* data, size_t blocks, size_t lanes, size_t block_bytes);
void from_slices(uint64_t* data, size_t blocks, size_t lanes, size_t block_bytes);

// Writes the slices of a batch whose every lane holds these bytes.
void spread(const uint8_t* bytes, uint64_t* slices, size_t count, size_t lanes);
