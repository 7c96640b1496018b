// Every version that the search can reach is run beside the original, on the executor.
#include "analysis/tune/moves.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "analysis/tune/encodings.h"
#include "isa/target.h"
#include "program/load.h"
#include "support/words.h"

namespace pipescope::tune {
namespace {

// Q, D, W and B are registers of 64 to 8 bits, H a high byte, X and Y vectors, M memory and N a small number.
// rsi and rdi are pointers, and may be equal.
constexpr std::string_view kPatterns =
    "add Q,Q;adc Q,Q;sbb D,D;sub Q,N;xor D,D;xor Q,Q;and Q,N;or D,D;mov Q,Q;mov D,D;mov Q,N;mov D,0;mov "
    "Q,0;mov W,W;"
    "mov B,B;mov H,cl;movzx eax,H;movzx Q,B;movsxd Q,D;inc Q;dec D;neg Q;not Q;add Q,128;imul Q,Q;imul "
    "Q,Q,N;mul Q;"
    "mulx Q,Q,Q;adcx Q,Q;adox Q,Q;shl Q,N;shl Q,cl;ror D,cl;rol Q,N;rcl Q,1;shld Q,Q,N;rorx Q,Q,N;andn "
    "Q,Q,Q;bsf D,D;"
    "popcnt Q,Q;bswap Q;bt Q,N;cmp Q,Q;test Q,N;setc B;seto B;cmovz Q,Q;cmovc D,D;xchg Q,Q;xadd D,D;cdq;cmc;"
    "lea Q,[Q+Q*4+N];lea D,[Q+N];mov Q,M;mov D,M;mov B,M;mov M,Q;mov M,D;mov M,B;add M,Q;xor Q,M;adc D,M;mov "
    "Q,M;"
    "mov M,Q;add rsi,8;sub rdi,16;lea rdi,[rsi+8];mov rsi,rdi;push Q;pop Q;mov [rsp+8],Q;mov Q,[rsp+8];"
    "pxor X,X;paddd X,X;movdqa X,X;pand X,X;movdqu X,M;movdqu M,X;movq X,Q;movq Q,X;pshufd X,X,N;movss X,X;"
    "pinsrw X,D,3;pblendvb X,X;cvtsi2sd X,Q;vpaddq Y,Y,Y;vpxor X,X,X;vmovdqu Y,M;vpshufb X,X,X;movq "
    "mm1,Q;paddb mm1,mm2";

std::string random_line(Random& random) {
  static const std::vector<std::string_view> patterns = split(kPatterns, ';');
  constexpr std::array<uint8_t, 7> kNumbers = {0, 1, 2, 3, 5, 8, 13};
  const isa::Target& target = *isa::target_named("");
  return replace_words(patterns[random.below(patterns.size())], [&](const Word& word) {
    const uint8_t number = kNumbers[random.below(kNumbers.size())];
    if (word.text.size() > 1 || is_digit(word.text[0])) return std::string(word.text);
    switch (word.text[0]) {
      case 'N':
        return std::to_string(1 + random.below(30));
      case 'H':
        return target.name_of({isa::RegisterFile::general, uint8_t(number % 4), 1, true});
      case 'X':
        return fmt::format("xmm{}", number);
      case 'Y':
        return fmt::format("ymm{}", number);
      case 'M':
        return fmt::format("[{}+{}]", random.below(3) == 0 ? "rdi" : "rsi", 200 + 4 * random.below(8));
      default:
        return target.name_of(
            {isa::RegisterFile::general, number, uint8_t(1 << std::string_view("BWDQ").find(word.text[0]))});
    }
  });
}

// As the manuals list them.
isa::Flags left_undefined(const isa::Instruction& instruction) {
  using namespace isa;
  if (is_one_of(instruction.mnemonic, "mul imul")) return kSign | kZero | kAdjust | kParity;
  if (is_one_of(instruction.mnemonic, "shl shld rol ror"))
    return (kOverflow | kAdjust) & instruction.flags_written;
  if (instruction.mnemonic == "bt") return kOverflow | kSign | kAdjust | kParity;
  if (instruction.mnemonic == "bsf") return kStatusFlags & ~kZero;
  if (instruction.mnemonic == "andn") return kAdjust | kParity;
  return is_one_of(instruction.mnemonic, "and or xor test") ? kAdjust : 0;
}

class RandomBlocks : public testing::Test {
 protected:
  static constexpr size_t kLines = 40'000;
  static constexpr Address kData = 0x5000'0000;
  static constexpr Address kCode = 0x5100'0000;
  static constexpr size_t kDataBytes = 4096;

  RandomBlocks() {
    std::string text = ".intel_syntax noprefix\n";
    for (size_t i = 0; i < kLines; ++i) text += random_line(random_) + "\n";
    program_ = program::load_text(text, "random.s").front();
    for (const auto& [address, line] : program_.image.lines) addresses_.push_back(address);
  }

  struct State {
    isa::Registers registers;
    isa::Bytes memory;
  };

  State random_state() {
    State state{.memory = random_bytes(kDataBytes, random_.next())};
    for (uint64_t& value : state.registers.general)
      value = random_.below(4) == 0 ? random_.below(3) - 1 : random_.next();
    for (auto& vector : state.registers.vector)
      std::ranges::copy(random_bytes(vector.size(), random_.next()), vector.begin());
    state.registers.flags = random_.next() & isa::kStatusFlags;
    state.registers.general[6] = kData + 1024;
    state.registers.general[7] = kData + 1024 + 4 * random_.below(4);
    state.registers.general[isa::kStackPointer] = kData + 1224 + 2048 * random_.below(2);
    return state;
  }

  // Whatever is not live is cleared.
  State after(const Code& code, State state, Live live) const {
    isa::Bytes bytes;
    for (const Form* form : code) bytes.insert(bytes.end(), form->bytes.begin(), form->bytes.end());
    const program::Image image{
        program_.image.target,
        {{"data", kData, kDataBytes, state.memory, true}, {"code", kCode, 4096, bytes, false, true}}};
    const auto machine = image.target->machine(image, image.target->universal_cpu());
    machine->set_registers(state.registers);
    machine->jump(kCode);
    std::vector<isa::Executed> executed(code.size());
    machine->run(executed, kCode + bytes.size());

    state = {machine->registers(), machine->read(kData, kDataBytes)};
    state.registers.flags &= live.flags;
    for (const isa::Register reg : isa::registers_in(~live.registers & program_.image.target->registers())) {
      if (reg.file == isa::RegisterFile::general) state.registers.general[reg.number] = 0;
      if (reg.file == isa::RegisterFile::vector) state.registers.vector[reg.number] = {};
    }
    return state;
  }

  static std::string text_of(const Code& code) {
    std::string text;
    for (const Form* form : code) text += form->instruction.text + "\n";
    return text;
  }

  Random random_{14};
  program::Program program_;
  std::vector<Address> addresses_;
};

TEST_F(RandomBlocks, EveryVersionComputesTheSame) {
  constexpr int kBlocks = 3000;
  int reordered = 0;
  int changed = 0;
  int rebased = 0;
  for (int number = 0; number < kBlocks; ++number) {
    const size_t length = 2 + random_.below(40);
    std::vector<Block::Member> members;
    isa::Flags undefined = 0;
    // A block ends before it would read an undefined flag.
    for (size_t i = random_.below(kLines - length); members.size() < length; ++i) {
      const isa::Target& target = *program_.image.target;
      const isa::Instruction next =
          target.decode(program_.image.bytes_from(addresses_[i]), 0, target.universal_cpu());
      if ((next.flags_read & ~next.flags_passed_on & undefined) != 0) break;
      undefined = (undefined & (~next.flags_written | next.flags_passed_on)) | left_undefined(next);
      members.push_back({addresses_[i]});
    }
    const Live live = number % 3 == 0 ? kAllLive
                                      : Live{random_.next() | isa::kAllMmx | isa::kStackPointerBit,
                                             isa::Flags(number % 3 == 1 ? 0 : isa::kCarry)};
    const Block block(program_.image, members, {.live_out = live, .has_wide_vectors = true});

    Moves moves(block, {std::vector<int>(members.size(), 2), 3}, number);
    Code code = block.as_written();
    if (number % 2 == 0) rebase_pointers(code, block);
    if (number % 4 < 2) code = moves.fresh_start(code);
    for (int step = 0; step < 30; ++step) code = moves.neighbour(code);
    reordered += moved_instructions(code) != 0;
    rebased += code.size() != members.size();
    changed += std::ranges::any_of(code, [&](const Form* form) { return block.is_changed(*form); });

    for (int trial = 0; trial < 3; ++trial) {
      const State start = random_state();
      const Live defined{live.registers, isa::Flags(live.flags & ~undefined)};
      const State expected = after(block.as_written(), start, defined);
      const State found = after(code, start, defined);
      ASSERT_TRUE(found.registers == expected.registers && found.memory == expected.memory)
          << fmt::format("with {:#x} and flags {:#x} live:\n{}\nbecame:\n{}", live.registers, live.flags,
                         text_of(block.as_written()), text_of(code));
    }
  }
  EXPECT_GT(reordered, kBlocks * 3 / 4);
  EXPECT_GT(changed, kBlocks / 2);
  EXPECT_GT(rebased, 20);
}

}  // namespace
}  // namespace pipescope::tune
