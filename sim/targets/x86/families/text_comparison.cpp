// SSE4.2's comparisons of text: pcmpestri, pcmpestrm, pcmpistri and pcmpistrm.
#include <cstdlib>

#include "targets/x86/families/vectors.h"

namespace pipescope::x86 {
namespace {

enum class Aggregation { equal_any, ranges, equal_each, equal_ordered };

// The fields of the immediate.
struct Control {
  explicit Control(uint8_t bits)
      : capacity(bits & 1 ? 8 : 16),
        is_signed(bits & 2),
        aggregation(Aggregation(bits >> 2 & 3)),
        negates(bits & 0x10),
        negates_only_text(bits & 0x20),
        wants_last_or_lanes(bits & 0x40) {}

  int capacity;
  bool is_signed;
  Aggregation aggregation;
  bool negates;
  bool negates_only_text;
  bool wants_last_or_lanes;  // the last index rather than the first; a mask of lanes rather than of bits
};

struct Text {
  std::array<int, 16> characters{};
  int length = 0;
};

Text read_text(const uint8_t* bytes, const Control& control) {
  Text text;
  const int bits = 128 / control.capacity;
  for (int i = 0; i < control.capacity; ++i) {
    const int character = bits == 8 ? bytes[i] : read_as<uint16_t>(bytes + 2 * i);
    text.characters[i] = control.is_signed ? character - (character >> (bits - 1) << bits) : character;
  }
  while (text.length < control.capacity && text.characters[text.length] != 0) ++text.length;
  return text;
}

int explicit_length(const Prepared& op, GeneralRegister reg, const Control& control) {
  const uint64_t value = op.cpu.general[reg];
  const bool is_wide = op.instruction.operands[3].bytes == 8 && op.cpu.mode == Mode::bits64;
  return std::abs(
      std::clamp<int64_t>(is_wide ? int64_t(value) : int32_t(value), -control.capacity, control.capacity));
}

bool matches_at(const Text& pattern, const Text& text, int at, const Control& control) {
  const auto& wanted = pattern.characters;
  const int character = text.characters[at];
  switch (control.aggregation) {
    case Aggregation::equal_any:
      return at < text.length && std::count(wanted.begin(), wanted.begin() + pattern.length, character) != 0;
    case Aggregation::ranges:
      for (int i = 0; i + 1 < pattern.length && at < text.length; i += 2) {
        if (wanted[i] <= character && character <= wanted[i + 1]) return true;
      }
      return false;
    case Aggregation::equal_each:
      return at < pattern.length ? at < text.length && wanted[at] == character : at >= text.length;
    case Aggregation::equal_ordered:
      for (int i = 0; i < pattern.length && at + i < control.capacity; ++i) {
        if (at + i >= text.length || wanted[i] != text.characters[at + i]) return false;
      }
      return true;
  }
  return false;
}

// Sets the flags, and returns a bit for each character of the text.
uint16_t compare(Prepared& op, const Control& control, bool has_lengths) {
  Text pattern = read_text(op.operands[1], control);
  Text text = read_text(op.operands[2], control);
  if (has_lengths) {
    pattern.length = explicit_length(op, rax, control);
    text.length = explicit_length(op, rdx, control);
  }
  uint16_t matches = 0;
  for (int at = 0; at < control.capacity; ++at) {
    const bool negates = control.negates && (at < text.length || !control.negates_only_text);
    matches |= (matches_at(pattern, text, at, control) != negates) << at;
  }
  op.cpu.flags.set_bits((matches != 0) * kCarry | (matches & 1) * kOverflow |
                        (text.length < control.capacity) * kZero |
                        (pattern.length < control.capacity) * kSign);
  return matches;
}

template <bool HasLengths>
void compare_to_index(Prepared& op) {
  const Control control(op.immediate);
  const uint16_t matches = compare(op, control, HasLengths);
  const int index =
      control.wants_last_or_lanes ? int(std::bit_width(matches)) - 1 : std::countr_zero(matches);
  op.cpu.general[rcx] = matches == 0 ? control.capacity : index;
}

template <bool HasLengths>
void compare_to_mask(Prepared& op) {
  const Control control(op.immediate);
  const uint16_t matches = compare(op, control, HasLengths);
  Cpu::Vector& xmm0 = op.cpu.vector[0];
  std::fill_n(xmm0.begin(), op.instruction.is_vex ? kVectorBytes : 16, 0);
  if (!control.wants_last_or_lanes) return write_as(xmm0.data(), matches);
  for (int i = 0; i < 16; ++i) xmm0[i] = -(matches >> (i * control.capacity / 16) & 1);
}

}  // namespace

void add_text_comparison(Catalogue& c) {
  c.add_vector("pcmpestri", compare_to_index<true>);
  c.add_vector("pcmpistri", compare_to_index<false>);
  c.add_vector("pcmpestrm", compare_to_mask<true>);
  c.add_vector("pcmpistrm", compare_to_mask<false>);
}

}  // namespace pipescope::x86
