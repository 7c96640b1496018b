#include "states.h"

#include <bit>
#include <cstring>

namespace pipescope::x86 {
namespace {

constexpr int kRcx = 1, kRdx = 2;
constexpr uint64_t kDirection = 1 << 10;

uint64_t edge_integer(int bits, Random& random) {
  const uint64_t top = uint64_t{1} << (bits - 1);
  const uint64_t power = uint64_t{1} << random.below(bits);
  const std::array<uint64_t, 10> edges{0,       1,     UINT64_MAX, top,    top - 1,
                                       top + 1, power, power - 1,  -power, random.below(70)};
  return edges[random.below(edges.size())];
}

// Zeros, denormals, infinities, NaNs, halves, and values near the limits of integers and of narrower formats.
uint64_t edge_real(int bits, Random& random) {
  const int fraction_bits = bits == 32 ? 23 : 52;
  const uint64_t top = (uint64_t{1} << (bits - 1 - fraction_bits)) - 1, bias = top / 2;
  const std::array<uint64_t, 14> exponents{0,          0,         1,
                                           top - 1,    top,       top,
                                           bias - 1,   bias,      bias + random.below(4),
                                           bias + 31,  bias + 63, bias - 26 + random.below(44),
                                           bias - 127, bias + 127};
  const uint64_t fraction = random.below(2) ? random.next() : edge_integer(fraction_bits, random);
  return random.below(2) << (bits - 1) | exponents[random.below(exponents.size())] << fraction_bits |
         (fraction & ((uint64_t{1} << fraction_bits) - 1));
}

uint64_t word_of_style(uint64_t style, Random& random) {
  if (style > 5) return random.next();
  const int bits = style < 4 ? 8 << style : 32 << (style - 4);
  uint64_t word = 0;
  for (int at = 0; at < 64; at += bits) {
    const uint64_t lane = style < 4 ? edge_integer(bits, random) : edge_real(bits, random);
    word |= (lane & UINT64_MAX >> (64 - bits)) << at;
  }
  return word;
}

// Making a whole state afresh would take most of the tests' time, so it is cut from a stock of words.
void fill(void* bytes, size_t size, uint64_t style, Random& random) {
  constexpr size_t kStock = 1 << 14;
  static const auto stocks = [] {
    Random seeded(1);
    std::array<std::vector<uint64_t>, 7> all;
    for (size_t i = 0; i < all.size() * kStock; ++i)
      all[i / kStock].push_back(word_of_style(i / kStock, seeded));
    return all;
  }();
  std::memcpy(bytes, &stocks[style][random.below(kStock - size / 8)], size);
}

void aim_gather(const Operand& memory, const Instruction& instruction, State& state, Random& random) {
  const size_t lane_bytes = instruction.mnemonic[instruction.mnemonic.find("er") + 2] == 'd' ? 4 : 8;
  for (size_t at = 0; at < kVectorBytes; at += lane_bytes) {
    const int64_t index = int64_t(random.below(16)) - 8;
    std::memcpy(&state.registers.vector[memory.index.number][at], &index, lane_bytes);
  }
}

// Points the operand near the middle of the data, and returns its offset there.
size_t aim(const Operand& memory, const Sandbox& sandbox, State& state, Random& random) {
  auto& general = state.registers.general;
  const bool has_index = memory.index.file == RegisterFile::general;
  if (has_index) general[memory.index.number] = memory.base ? random.below(256) : 0;
  if (!memory.base) return kDataSize / 2;
  const size_t offset = 128 + (random.below(4) == 0 ? random.below(256) : 32 * random.below(8));
  const uint64_t scaled = has_index ? general[memory.index.number] * memory.scale : 0;
  general[memory.base.number] = sandbox.data_address() + offset - memory.value - scaled;
  return offset;
}

// Some instructions only run on, or only do something interesting with, certain values in memory.
void plant(const Instruction& instruction, const Sandbox& sandbox, const State& state, uint8_t* at,
           Random& random) {
  const std::string& name = instruction.mnemonic;
  const auto put = [&](uint64_t word, size_t offset = 0) { std::memcpy(at + offset, &word, sizeof word); };
  if (instruction.branch != Branch::none) put(sandbox.branch_target());
  if (name.starts_with("popf")) put(random.next() & (kStatusFlags | kDirection));
  if (name.ends_with("ldmxcsr")) put(state.mxcsr);
  if (name.starts_with("cmpxchg") && random.below(2)) {
    put(state.registers.general[0]);
    if (name.ends_with('b')) put(state.registers.general[kRdx], instruction.operands[0].bytes / 2);
  }
}

void steer_registers(const Instruction& instruction, const Sandbox& sandbox, State& state, Random& random) {
  const std::string& name = instruction.mnemonic;
  auto& general = state.registers.general;
  const auto register_of = [&](size_t operand) -> uint64_t& {
    return general[instruction.operands[operand].reg.number];
  };
  if (instruction.is_repeated || name.starts_with("loop") || name.ends_with("cxz"))
    general[kRcx] = random.below(4);
  if (instruction.branch == Branch::indirect_call || instruction.branch == Branch::indirect_jump) {
    register_of(0) = sandbox.branch_target();
  }
  if (name.starts_with("bt") && !instruction.operands[0].reg) register_of(1) = random.below(1024) - 512;
  if (name.ends_with("div") && random.below(2)) general[kRdx] = -random.below(2);
  if (name.find("pcmpestr") != std::string::npos && random.below(4) != 0) {
    for (const int length : {0, kRdx}) general[length] = random.below(40) - 20;
  }
}

uint32_t random_mxcsr(Random& random) {
  constexpr uint32_t kMasks = 0x1f80, kModes = 0xe040;
  return kMasks | (random.below(2) ? random.next() & kModes : 0);
}

}  // namespace

uint64_t random_word(Random& random) {
  return word_of_style(random.below(7), random);
}

State random_state(const Instruction& instruction, const Sandbox& sandbox, Random& random) {
  State state;
  x86::Registers& registers = state.registers;
  const uint64_t style = random.below(7);
  fill(&registers, sizeof registers, style, random);
  fill(state.data.data(), kDataSize, style, random);
  if (random.below(2)) fill(registers.general.data(), sizeof registers.general, random.below(7), random);
  std::fill(registers.general.begin() + 16, registers.general.end(), 0);
  if (random.below(2)) fill(registers.mask.data(), sizeof registers.mask, 6, random);
  registers.flags = random.next() & (kStatusFlags | kDirection);
  state.mxcsr = random_mxcsr(random);
  steer_registers(instruction, sandbox, state, random);
  for (const Operand& operand : instruction.operands) {
    if (operand.kind != Operand::Kind::memory && instruction.mnemonic != "clflush") continue;
    if (operand.index.file == RegisterFile::vector) aim_gather(operand, instruction, state, random);
    plant(instruction, sandbox, state, &state.data[aim(operand, sandbox, state, random)], random);
  }
  if (sandbox.mode() == Mode::bits32) {
    for (uint64_t& reg : registers.general) reg = static_cast<uint32_t>(reg);
  }
  return state;
}

unsigned shift_count(const Instruction& shift, const State& state) {
  const Operand& count = shift.operands.back();
  return (count.reg ? state.registers.general[kRcx] : count.value) & (shift.operands[0].bytes == 8 ? 63 : 31);
}

}  // namespace pipescope::x86
