#include "cases.h"

#include "references.h"

namespace pipescope::workloads {
namespace {

using program::KnownAnswer;

void append(Bytes& to, const Bytes& bytes) {
  to.insert(to.end(), bytes.begin(), bytes.end());
}

// For buffers named key, plaintext and ciphertext, and a 128-bit key.
CaseMaker block_cipher(const Cipher& cipher, size_t block_bytes) {
  return [=](Random& random, uint64_t units) {
    const Bytes key = random_bytes(random, 16);
    const Bytes plaintext = random_bytes(random, units * block_bytes);
    return KnownAnswer{.units = units,
                       .given = {{"key", key}, {"plaintext", plaintext}},
                       .expected = {{"ciphertext", cipher(key, plaintext)}}};
  };
}

// A key schedule is checked by the block that its manifest then encrypts with it.
CaseMaker key_schedule(const Cipher& cipher, size_t block_bytes) {
  return [=](Random& random, uint64_t /*units*/) { return block_cipher(cipher, block_bytes)(random, 1); };
}

KnownAnswer chacha20(Random& random, uint64_t units) {
  const Bytes key = random_bytes(random, 32);
  const Bytes nonce = random_bytes(random, 16);
  const Bytes plaintext = random_bytes(random, units * 64);
  return {.units = units,
          .given = {{"key", key}, {"nonce", nonce}, {"plaintext", plaintext}},
          .expected = {{"ciphertext", tomcrypt_chacha20(key, nonce, plaintext)}}};
}

// A bitsliced key schedule takes a key for each lane; its manifest then encrypts one batch.
CaseMaker sliced_key_schedule(const Cipher& cipher) {
  return [=](Random& random, uint64_t /*units*/) {
    KnownAnswer lanes{.units = 128};
    for (uint64_t lane = 0; lane < lanes.units; ++lane) {
      const KnownAnswer one = block_cipher(cipher, 8)(random, 1);
      for (const auto& [name, bytes] : one.given) append(lanes.given[name], bytes);
      for (const auto& [name, bytes] : one.expected) append(lanes.expected[name], bytes);
    }
    return lanes;
  };
}

// The counter starts just short of a carry out of its low 64 bits.
KnownAnswer aes_ctr(Random& random, uint64_t units) {
  const Bytes key = random_bytes(random, 16);
  const Bytes plaintext = random_bytes(random, units * 16);
  Bytes first = random_bytes(random, 16);
  std::fill_n(&first[8], 7, 0xff);
  first[15] |= 0x80;
  Bytes counter = first;
  Bytes counters;
  for (uint64_t block = 0; block < units; ++block) {
    append(counters, counter);
    for (auto byte = counter.rbegin(); byte != counter.rend() && ++*byte == 0;) ++byte;
  }
  Bytes ciphertext = plain_aes(key, counters);
  for (size_t i = 0; i < ciphertext.size(); ++i) ciphertext[i] ^= plaintext[i];
  return {.units = units,
          .given = {{"key", key}, {"counter", first}, {"plaintext", plaintext}},
          .expected = {{"ciphertext", ciphertext}, {"counter", counter}}};
}

// The manifest converts the slices back, in C.
KnownAnswer round_trip(Random& random, uint64_t units) {
  const Bytes blocks = random_bytes(random, units * 16);
  return {.units = units, .given = {{"blocks", blocks}}, .expected = {{"slices", blocks}}};
}

struct Hash {
  const char* botan_name;
  size_t block_bytes;
  size_t length_bytes;  // of the field that ends the padding
};

constexpr Hash sha256{"SHA-256", 64, 8};
constexpr Hash sha512{"SHA-512", 128, 16};
constexpr Hash whirlpool{"Whirlpool", 64, 32};

Bytes padded(Bytes message, size_t size) {
  uint64_t bits = 8 * message.size();
  message.push_back(0x80);
  message.resize(size);
  for (auto byte = message.rbegin(); bits != 0; ++byte, bits >>= 8) *byte = bits & 0xff;
  return message;
}

// The kernels only compress, so they get padded messages, with the streams' blocks taking turns.
CaseMaker hash_streams(const Hash& hash, size_t streams) {
  return [=](Random& random, uint64_t units) {
    const size_t stream_bytes = units / streams * hash.block_bytes;
    Bytes blocks(units * hash.block_bytes);
    Bytes digests;
    for (size_t stream = 0; stream < streams; ++stream) {
      const Bytes message = random_bytes(random, stream_bytes - hash.length_bytes - 1);
      const Bytes digest = botan_hash(hash.botan_name, message);
      digests.insert(digests.end(), digest.begin(), digest.end());
      const Bytes whole = padded(message, stream_bytes);
      for (size_t at = 0; at < stream_bytes; at += hash.block_bytes) {
        std::copy_n(&whole[at], hash.block_bytes, &blocks[at * streams + stream * hash.block_bytes]);
      }
    }
    return KnownAnswer{.units = units, .given = {{"message", blocks}}, .expected = {{"digest", digests}}};
  };
}

}  // namespace

const std::map<std::string, CaseMaker>& case_makers() {
  static const CaseMaker aes = block_cipher(plain_aes, 16);
  static const CaseMaker camellia = block_cipher(botan_cipher("Camellia-128"), 16);
  static const CaseMaker mars = block_cipher(cryptopp_mars, 16);
  static const CaseMaker rc6 = block_cipher(tomcrypt_rc6, 16);
  static const CaseMaker serpent = block_cipher(botan_cipher("Serpent"), 16);
  static const CaseMaker twofish = block_cipher(botan_cipher("Twofish"), 16);
  static const std::map<std::string, CaseMaker> makers = {
      {"aes-bitslice128", aes},
      {"aes-bitslice128-ctr", aes_ctr},
      {"aes-bitslice64", aes},
      {"aes-bitslice512", aes},
      {"aes-vaes", aes},
      {"camellia-gfni", camellia},
      {"chacha20-x16", chacha20},
      {"aes-ni", aes},
      {"aes-ni-x8", aes},
      {"aes-partial-key", aes},
      {"aes-short-encodings", aes},
      {"aes-ttable", aes},
      {"aes-ttable-32", aes},
      {"aes-ttable-x2", aes},
      {"alpha-aes", aes},
      {"alpha-aes-asm", aes},
      {"alpha-aes-x2", aes},
      {"alpha-mars", mars},
      {"alpha-mars-x2", mars},
      {"alpha-rc6", rc6},
      {"alpha-rc6-asm", rc6},
      {"alpha-rc6-asm-x2", rc6},
      {"alpha-rc6-x2", rc6},
      {"alpha-serpent", serpent},
      {"alpha-serpent-x2", serpent},
      {"alpha-twofish", twofish},
      {"alpha-twofish-x2", twofish},
      {"bitslice-convert", round_trip},
      {"camellia", camellia},
      {"camellia-bitslice128", camellia},
      {"camellia-bitslice64", camellia},
      {"camellia-x2", camellia},
      {"chacha20", chacha20},
      {"chacha20-x4", chacha20},
      {"kasumi", block_cipher(botan_cipher("KASUMI"), 8)},
      {"kasumi-bitslice128", block_cipher(botan_cipher("KASUMI"), 8)},
      {"kasumi-bitslice128-key", sliced_key_schedule(botan_cipher("KASUMI"))},
      {"kasumi-key", key_schedule(botan_cipher("KASUMI"), 8)},
      {"mars", mars},
      {"mars-x2", mars},
      {"misty1", block_cipher(botan_cipher("MISTY1"), 8)},
      {"misty1-bitslice128", block_cipher(botan_cipher("MISTY1"), 8)},
      {"misty1-bitslice128-key", sliced_key_schedule(botan_cipher("MISTY1"))},
      {"misty1-key", key_schedule(botan_cipher("MISTY1"), 8)},
      {"rc6", rc6},
      {"rc6-x2", rc6},
      {"serpent", serpent},
      {"serpent-32", serpent},
      {"serpent-32-x2", serpent},
      {"serpent-32-x4", serpent},
      {"serpent-x2", serpent},
      {"serpent-x4", serpent},
      {"sha256", hash_streams(sha256, 1)},
      {"sha256-ni", hash_streams(sha256, 1)},
      {"sha256-x4", hash_streams(sha256, 4)},
      {"sha512", hash_streams(sha512, 1)},
      {"sha512-x2", hash_streams(sha512, 2)},
      {"twofish", twofish},
      {"twofish-x2", twofish},
      {"whirlpool", hash_streams(whirlpool, 1)},
  };
  return makers;
}

Bytes random_bytes(Random& random, size_t size) {
  Bytes bytes(size);
  for (uint8_t& byte : bytes) byte = random.below(256);
  return bytes;
}

}  // namespace pipescope::workloads
