#include "program/toolchain.h"

#include <elf.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "support/error.h"
#include "targets/alpha/assembler.h"
#include "targets/alpha/decoder.h"
#include "targets/alpha/stand_ins.h"
#include "targets/alpha/target.h"

namespace pipescope::alpha {
namespace {

using program::Relocation;
using program::RelocationRule;
using program::Scanned;

constexpr uint32_t kSameTableBranch = 28;  // R_ALPHA_BRSGP, which <elf.h> lacks

// Returns false if the value does not fit so many signed bits.
bool put_field(std::span<uint8_t> code, int64_t value, int bits) {
  if (code.size() < kInstructionBytes) return false;
  const uint32_t mask = (1U << bits) - 1;
  const uint32_t word = (Fields::at(code).bits & ~mask) | (value & mask);
  std::memcpy(code.data(), &word, sizeof word);
  return value >> (bits - 1) == value >> 63;
}

// What `ldah` must add, given that `lda` then adds the low 16 bits with their sign.
int64_t high_part(int64_t value) {
  return (value + 0x8000) >> 16;
}

// The global pointer, $29, is the start of the linker's table of pointers.
class AlphaToolchain final : public program::Toolchain {
 public:
  program::Translation translate(const program::SourceText& source,
                                 const program::LoadOptions& options) const override {
    return alpha::translate(source, options);
  }

  std::pair<Tool, std::vector<std::string>> compiler(bool /*is_cpp*/) const override {
    return {cross_tool("gcc"), {}};
  }
  std::string readable_name(std::string_view symbol) const override { return std::string(symbol); }
  std::span<const Markers> region_markers() const override { return {}; }
  uint16_t elf_machine() const override { return EM_ALPHA; }

  std::optional<Scanned> scan(std::string_view code, Address address) const override {
    if (code.size() < kInstructionBytes) return std::nullopt;
    const Fields word = Fields::at({reinterpret_cast<const uint8_t*>(code.data()), code.size()});
    Scanned scanned{.address = address, .length = kInstructionBytes};
    using enum Scanned::Kind;
    scanned.kind =
        std::array{plain, conditional, jump, jump, call, call, ret}.at(static_cast<size_t>(branch_of(word)));
    if (is_padding(word)) scanned.kind = padding;
    if (word.bits == 0) scanned.kind = trap;
    if (word.is_branch()) scanned.target = address + word.branch_distance();
    return scanned;
  }

  RelocationRule relocation_rule(uint32_t type) const override {
    using Value = RelocationRule::Value;
    using Origin = RelocationRule::Origin;
    const auto in_instruction = [](Value value, Origin origin) {
      return RelocationRule{value, origin, 2, true, true};
    };
    // clang-format off
    switch (type) {
      case R_ALPHA_NONE: case R_ALPHA_LITUSE: case R_ALPHA_HINT: return {Value::nothing};
      case R_ALPHA_REFLONG: return {Value::symbol, Origin::zero, 4};
      case R_ALPHA_REFQUAD: return {Value::symbol, Origin::zero, 8};
      case R_ALPHA_GPREL32: return {Value::symbol, Origin::pointer_table, 4};
      case R_ALPHA_SREL32: return {Value::symbol, Origin::place, 4};
      case R_ALPHA_SREL64: return {Value::symbol, Origin::place, 8};
      case R_ALPHA_LITERAL: return in_instruction(Value::pointer_with_addend, Origin::pointer_table);
      case R_ALPHA_GPDISP: return in_instruction(Value::pointer_table, Origin::place);
      case R_ALPHA_BRADDR: return in_instruction(Value::symbol, Origin::place);
      case kSameTableBranch: return in_instruction(Value::entry, Origin::place);
      case R_ALPHA_GPRELHIGH: case R_ALPHA_GPRELLOW: case R_ALPHA_GPREL16:
        return in_instruction(Value::symbol, Origin::pointer_table);
      default: return {};
    }
    // clang-format on
  }

  bool patch(const Relocation& relocation, int64_t value, std::span<uint8_t> code) const override {
    switch (relocation.type) {
      case R_ALPHA_BRADDR:
      case kSameTableBranch:
        return put_field(code, value / kInstructionBytes - 1, 21);
      case R_ALPHA_GPRELHIGH:
        return put_field(code, high_part(value), 16);
      case R_ALPHA_GPRELLOW:
        return put_field(code, static_cast<int16_t>(value), 16);
      case R_ALPHA_GPDISP: {
        // The addend leads from an `ldah` to its `lda`, and their fields may hold an offset already.
        if (relocation.addend < 0 || std::cmp_greater(relocation.addend + kInstructionBytes, code.size()))
          return false;
        const std::span low = code.subspan(relocation.addend);
        value +=
            Fields::at(code).displacement() * 0x10000 + Fields::at(low).displacement() - relocation.addend;
        return put_field(code, high_part(value), 16) && put_field(low, static_cast<int16_t>(value), 16);
      }
      default:
        return put_field(code, value, 16);
    }
  }

  bool is_branch(const program::Section& /*section*/, const Relocation& relocation) const override {
    return relocation.type == R_ALPHA_BRADDR || relocation.type == kSameTableBranch ||
           relocation.type == R_ALPHA_HINT;
  }

  std::string_view stand_ins() const override {
    static const std::string object =
        translate({std::string(stand_in_source()), "stand-ins", "", ".s"}, {}).elf;
    return object;
  }

  std::string jump_through(Address /*pointer*/) const override { throw no_stubs(); }
  std::string resolve_through(Address /*pointer*/, Address /*slot*/, Address /*resolver*/) const override {
    throw no_stubs();
  }
  std::string call_and_return(Address /*function*/) const override { throw no_stubs(); }
  std::string return_instruction() const override { throw no_stubs(); }

 private:
  static InputError no_stubs() {
    return InputError("indirect functions and .init sections are not supported in Alpha code");
  }
};

}  // namespace

const program::Toolchain& toolchain() {
  static const AlphaToolchain instance;
  return instance;
}

}  // namespace pipescope::alpha
