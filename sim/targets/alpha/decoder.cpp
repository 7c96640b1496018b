#include "targets/alpha/decoder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "support/words.h"
#include "targets/alpha/target.h"
#include "targets/guest/trap.h"

namespace pipescope::alpha {
namespace {

using guest::Trap;
using OperandKind = Operand::Kind;

constexpr uint8_t kLda = 0x08;
constexpr uint8_t kLdah = 0x09;
constexpr uint8_t kLogical = 0x11;
constexpr uint8_t kMiscellaneous = 0x18;
constexpr uint8_t kBr = 0x30;
constexpr uint8_t kBsr = 0x34;
constexpr uint32_t kNop = 0x47ff041f;
constexpr uint32_t kFnop = 0x5fff041f;
constexpr std::pair<uint16_t, std::string_view> kBarriersAndHints[] = {
    {0x0000, "trapb"}, {0x0400, "excb"}, {0x4000, "mb"},  {0x4400, "wmb"},
    {0x8000, "fetch"}, {0xe800, "ecb"},  {0xf800, "wh64"}};

std::string spelt(uint8_t number) {
  return fmt::format("${}", number);
}

// $31 reads as zero.
Operand source(uint8_t number) {
  const Register reg = register_numbered(number);
  return reg ? Operand{.bytes = 8, .is_read = true, .reg = reg} : Operand{.kind = OperandKind::immediate};
}

Operand destination(uint8_t number) {
  return {.bytes = 8, .is_written = true, .reg = register_numbered(number)};
}

class Describer {
 public:
  Describer(Fields word, Address address) : word_(word) {
    decoded_.word = word;
    decoded_.instruction = {
        .target = &target(), .address = address, .length = kInstructionBytes, .branch = branch_of(word)};
  }

  Decoded describe() {
    const uint8_t opcode = word_.opcode();
    const auto transfer = std::ranges::find(transfers(), opcode, &Transfer::opcode);
    const auto operation = std::ranges::find_if(operations(), [&](const Operation& each) {
      return each.opcode == opcode && each.function == word_.function();
    });
    if (is_padding(word_)) {
      does_nothing(word_.bits == kNop ? "nop" : word_.bits == kFnop ? "fnop" : "unop");
    } else if (is_prefetch()) {
      does_nothing("prefetch");
    } else if (transfer != transfers().end()) {
      transfers_data(*transfer);
    } else if (operation != operations().end()) {
      operates(*operation);
    } else if (opcode == kLda || opcode == kLdah) {
      forms_address();
    } else if (instruction().branch != Branch::none) {
      word_.is_jump() ? jumps() : branches();
    } else {
      does_something_rare();
    }
    return decoded_;
  }

 private:
  Instruction& instruction() { return decoded_.instruction; }

  void name(std::string_view mnemonic, const std::string& operands, Decoded::Kind kind,
            Action action = Action::other) {
    instruction().mnemonic = mnemonic;
    instruction().text = std::string(mnemonic) + (operands.empty() ? "" : " ") + operands;
    instruction().action = action;
    decoded_.kind = kind;
  }

  void does_nothing(std::string_view mnemonic) { name(mnemonic, "", Decoded::Kind::nothing, Action::nop); }

  // A load into $31 or $f31.
  bool is_prefetch() const {
    constexpr std::array<uint8_t, 4> kLoads = {0x22, 0x23, 0x28, 0x29};
    return word_.ra() == kZeroRegister && std::ranges::count(kLoads, word_.opcode()) != 0;
  }

  std::string memory_text() const {
    return fmt::format("{},{}({})", spelt(word_.ra()), word_.displacement(), spelt(word_.rb()));
  }

  // Whatever is written to $31 is lost.
  void add_result(Operand result) {
    if (result.reg) instruction().operands.insert(instruction().operands.begin(), result);
    if (!result.reg) instruction().action = Action::other;
  }

  void transfers_data(const Transfer& transfer) {
    const bool is_whole = transfer.bytes >= 4;
    name(transfer.mnemonic, memory_text(), Decoded::Kind::transfer,
         is_whole            ? Action::copy
         : transfer.is_store ? Action::other
                             : Action::extend);
    decoded_.transfer = &transfer;
    decoded_.displacement = word_.displacement();
    instruction().extension = transfer.extension;
    instruction().alignment = transfer.mnemonic.ends_with("_u") ? 1 : transfer.bytes;
    instruction().operands = {{.kind = OperandKind::memory,
                               .bytes = transfer.bytes,
                               .is_read = !transfer.is_store,
                               .is_written = transfer.is_store,
                               .base = register_numbered(word_.rb()),
                               .value = word_.displacement()}};
    if (!transfer.is_store) return add_result(destination(word_.ra()));
    instruction().operands.push_back(source(word_.ra()));
    instruction().operands.back().is_written =
        transfer.mnemonic.ends_with("_c") && word_.ra() != kZeroRegister;
  }

  void forms_address() {
    name(word_.opcode() == kLda ? "lda" : "ldah", memory_text(), Decoded::Kind::address, Action::address);
    decoded_.displacement = word_.displacement() * (word_.opcode() == kLda ? 1 : 1 << 16);
    instruction().operands = {{.kind = OperandKind::address,
                               .base = register_numbered(word_.rb()),
                               .value = decoded_.displacement}};
    add_result(destination(word_.ra()));
  }

  Operand second_source() const {
    return word_.has_literal() ? Operand{.kind = OperandKind::immediate, .value = word_.literal()}
                               : source(word_.rb());
  }

  void operates(const Operation& operation) {
    const bool is_unary =
        operation.opcode == 0x1c && operation.function < 0x38 && operation.mnemonic != "perr";
    const std::string b = word_.has_literal() ? std::to_string(word_.literal()) : spelt(word_.rb());
    name(operation.mnemonic, (is_unary ? "" : spelt(word_.ra()) + ",") + b + "," + spelt(word_.rc()),
         Decoded::Kind::operate, operation.action);
    decoded_.operation = &operation;
    instruction().extension = operation.extension;

    std::vector<Operand>& operands = instruction().operands = {source(word_.ra()), second_source()};
    if (operation.action == Action::address) {
      operands = {{.kind = OperandKind::address,
                   .base = operands[1].reg,
                   .index = operands[0].reg,
                   .scale = uint8_t(operation.mnemonic[1] - '0'),
                   .value = operands[1].value}};
    } else if (operation.action == Action::bit_or && word_.ra() == kZeroRegister) {
      operands = {second_source()};
      instruction().action = Action::copy;
    } else if (operation.action == Action::extend) {
      operands[0].bytes = 1;  // only one of its bytes is taken
    }
    Operand result = destination(word_.rc());
    result.is_read = operation.moves_if != nullptr;
    add_result(result);
  }

  void branches() {
    const Address to = instruction().address + word_.branch_distance();
    const auto condition = std::ranges::find(conditions(), word_.opcode(), &Condition::opcode);
    const bool is_conditional = condition != conditions().end();
    name(is_conditional          ? condition->mnemonic
         : word_.opcode() == kBr ? "br"
                                 : "bsr",
         fmt::format("{},{:#x}", spelt(word_.ra()), to), Decoded::Kind::branch);
    decoded_.displacement = static_cast<int64_t>(to);
    instruction().operands = {{.kind = OperandKind::target, .value = decoded_.displacement}};
    if (!is_conditional) return add_result(destination(word_.ra()));
    decoded_.condition = &*condition;
    instruction().operands.insert(instruction().operands.begin(), source(word_.ra()));
  }

  void jumps() {
    constexpr std::array<std::string_view, 4> kNames = {"jmp", "jsr", "ret", "jsr_coroutine"};
    name(kNames.at(word_.bits >> 14 & 3), fmt::format("{},({})", spelt(word_.ra()), spelt(word_.rb())),
         Decoded::Kind::jump);
    instruction().operands = {source(word_.rb())};
    add_result(destination(word_.ra()));
  }

  void does_something_rare() {
    const uint8_t opcode = word_.opcode();
    const auto function = static_cast<uint16_t>(word_.bits);
    if (opcode == kLogical && (word_.function() == 0x61 || word_.function() == 0x6c)) {
      const bool is_mask = word_.function() == 0x61;
      const std::string b = word_.has_literal() ? std::to_string(word_.literal()) : spelt(word_.rb());
      name(is_mask ? "amask" : "implver", (is_mask ? b + "," : "") + spelt(word_.rc()),
           is_mask ? Decoded::Kind::feature_mask : Decoded::Kind::version);
      instruction().operands = {second_source()};
      instruction().is_repeatable = false;
      return add_result(destination(word_.rc()));
    }
    if (opcode == kMiscellaneous && function == 0xc000) {
      name("rpcc", spelt(word_.ra()), Decoded::Kind::cycle_count);
      instruction().is_repeatable = false;
      return add_result(destination(word_.ra()));
    }
    for (const auto& [code, mnemonic] : kBarriersAndHints) {
      if (opcode == kMiscellaneous && function == code) return does_nothing(mnemonic);
    }
    throw refusal();
  }

  Trap refusal() const {
    const uint8_t opcode = word_.opcode();
    if (opcode == 0)
      return {Fault::Kind::system_call,
              fmt::format("`call_pal {:#x}` is a PAL call, and there is no operating system to answer it",
                          word_.bits)};
    const bool is_floating = (opcode >= 0x14 && opcode <= 0x17) || (opcode >= 0x20 && opcode <= 0x27) ||
                             word_.is_branch() || (opcode == 0x1c && word_.function() >= 0x70);
    return {Fault::Kind::unsupported,
            is_floating ? fmt::format("{:#010x} is a floating-point instruction, and only the Alpha's "
                                      "integer instructions are supported",
                                      word_.bits)
                        : fmt::format("{:#010x} is no Alpha instruction that is supported", word_.bits)};
  }

  Fields word_;
  Decoded decoded_;
};

}  // namespace

Fields Fields::at(std::span<const uint8_t> code) {
  Fields word;
  std::memcpy(&word.bits, code.data(), sizeof word.bits);
  return word;
}

Branch branch_of(Fields word) {
  if (word.is_jump())
    return std::array{Branch::indirect_jump, Branch::indirect_call, Branch::ret, Branch::indirect_jump}.at(
        word.bits >> 14 & 3);
  if (word.opcode() == kBr) return Branch::jump;
  if (word.opcode() == kBsr) return Branch::call;
  return word.opcode() >= conditions().front().opcode ? Branch::conditional : Branch::none;
}

// `unop` is an unaligned load into $31.
bool is_padding(Fields word) {
  return word.bits == kNop || word.bits == kFnop || (word.opcode() == 0x0b && word.ra() == kZeroRegister);
}

Decoded decode(std::span<const uint8_t> code, Address address) {
  if (code.size() < kInstructionBytes)
    throw Trap(Fault::Kind::unsupported, "the bytes are not a whole Alpha instruction");
  return Describer(Fields::at(code), address).describe();
}

std::vector<std::string> mnemonics() {
  std::vector<std::string> all;
  for (const auto name :
       split("nop fnop unop prefetch lda ldah br bsr jmp jsr ret jsr_coroutine amask implver rpcc", ' '))
    all.emplace_back(name);
  for (const auto& each : kBarriersAndHints) all.emplace_back(each.second);
  for (const Operation& each : operations()) all.emplace_back(each.mnemonic);
  for (const Transfer& each : transfers()) all.emplace_back(each.mnemonic);
  for (const Condition& each : conditions()) all.emplace_back(each.mnemonic);
  return all;
}

}  // namespace pipescope::alpha
