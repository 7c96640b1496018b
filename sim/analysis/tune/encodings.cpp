#include "analysis/tune/encodings.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "isa/target.h"

namespace pipescope::tune {
namespace {

// Whether anything reads the upper half of what the instruction writes to its first operand.
bool needs_upper_half(const Code& code, const std::vector<Live>& after, size_t place) {
  const RegisterSet bit = isa::bit_of(code[place]->instruction.operands[0].reg);
  for (size_t i = place; (after[i].registers & bit) != 0;) {
    if (++i == code.size()) return true;
    bool is_replaced = false;
    for (const isa::Operand& operand : code[i]->instruction.operands) {
      const bool is_named = isa::bit_of(operand.reg) == bit;
      if (((isa::bit_of(operand.base) | isa::bit_of(operand.index)) & bit) != 0 ||
          (is_named && operand.is_read && operand.reg.bytes > 4))
        return true;
      // A conditional write, such as bsf's, may leave the upper half as it is.
      is_replaced |= is_named && operand.is_written && operand.reg.bytes >= 4 &&
                     (!operand.is_read || code[i]->instruction.action != isa::Action::other);
    }
    if (is_replaced) return false;
  }
  return false;
}

// The displacement from `pointer`, if the instruction uses it as a base and for nothing else.
std::optional<int64_t> displacement_from(const Form& form, RegisterSet pointer) {
  std::optional<int64_t> found;
  for (const isa::Operand& operand : form.instruction.operands) {
    if (((isa::bit_of(operand.reg) | isa::bit_of(operand.index)) & pointer) != 0) return std::nullopt;
    if (isa::bit_of(operand.base) != pointer) continue;
    if (operand.is_implicit || operand.base.bytes != form.instruction.target->address_bytes())
      return std::nullopt;
    found = operand.value;
  }
  return found;
}

size_t size_of(const Code& code) {
  size_t bytes = 0;
  for (const Form* form : code) bytes += form->bytes.size();
  return bytes;
}

// `users` are places of instructions that take the pointer as a base; nothing between them does anything else
// with it. It moves whenever the next few of them lie out of reach.
std::optional<Code> rebased(const Code& code, const Block& block, isa::Register pointer,
                            const std::vector<size_t>& users) {
  constexpr int64_t kReach = 128;
  constexpr size_t kFewestServed = 4;
  const RegisterSet bit = isa::bit_of(pointer);
  Code result(code.begin(), code.begin() + users.front());
  int64_t bias = 0;
  const auto move_to = [&](int64_t wanted) {
    const auto step =
        block.rewriter().pointer_step(pointer, static_cast<int32_t>(wanted - std::exchange(bias, wanted)));
    result.push_back(step ? block.form(Form::kAdded, *step) : nullptr);
  };
  for (size_t user = 0; user < users.size(); ++user) {
    const Form& form = *code[users[user]];
    const int64_t displacement = *displacement_from(form, bit);
    if (displacement - bias < -kReach || displacement - bias >= kReach) {
      int64_t low = displacement;
      int64_t high = displacement;
      size_t served = 1;
      for (; user + served < users.size(); ++served) {
        const int64_t next = *displacement_from(*code[users[user + served]], bit);
        if (std::max(high, next) - std::min(low, next) >= 2 * kReach) break;
        low = std::min(low, next);
        high = std::max(high, next);
      }
      if (served >= kFewestServed) move_to(low + kReach);
    }
    std::vector<isa::Operand> operands = form.instruction.operands;
    for (isa::Operand& operand : operands) operand.value -= isa::bit_of(operand.base) == bit ? bias : 0;
    result.push_back(bias == 0 ? &form : block.with_operands(form, operands));
    if (user + 1 < users.size())
      result.insert(result.end(), code.begin() + users[user] + 1, code.begin() + users[user + 1]);
  }
  if (bias != 0) move_to(0);
  result.insert(result.end(), code.begin() + users.back() + 1, code.end());
  return std::ranges::count(result, nullptr) == 0 ? std::optional(result) : std::nullopt;
}

}  // namespace

Code alternatives_at(const Code& code, const Block& block, const std::vector<Live>& after, size_t place) {
  const Form& form = *code[place];
  Code found;
  if (form.origin == Form::kAdded || block.names_symbol(form)) return found;
  for (const isa::Alternative& alternative : block.rewriter().alternatives(form.bytes)) {
    const Form* other = block.form(form.origin, alternative.bytes);
    const isa::Flags written = form.effects.flags_written | other->effects.flags_written;
    if (alternative.changes_flags && (written & after[place].flags) != 0) continue;
    if (!alternative.changes_upper_half || !needs_upper_half(code, after, place)) found.push_back(other);
  }
  return found;
}

// From the end, since a narrow reader lets its producer be narrow too.
void shorten_all(Code& code, const Block& block) {
  const std::vector<Live> after = live_after_each(code, block.live_out());
  for (size_t i = code.size(); i-- > 0;) {
    for (const Form* other : alternatives_at(code, block, after, i)) {
      if (other->bytes.size() < code[i]->bytes.size()) code[i] = other;
    }
  }
}

void rebase_pointers(Code& code, const Block& block) {
  const isa::Target& target = *code.front()->instruction.target;
  for (const isa::Register pointer : isa::registers_in(
           target.registers() & isa::kAllGeneral & ~isa::kStackPointerBit, 0, target.address_bytes())) {
    const RegisterSet bit = isa::bit_of(pointer);
    std::vector<size_t> users;
    for (size_t i = 0; i < code.size(); ++i) {
      if (displacement_from(*code[i], bit) && !block.names_symbol(*code[i])) {
        users.push_back(i);
      } else if (!users.empty() && ((code[i]->effects.read | code[i]->effects.written) & bit) != 0) {
        break;
      }
    }
    const auto other = users.empty() ? std::nullopt : rebased(code, block, pointer, users);
    if (other && size_of(*other) < size_of(code)) code = *other;
  }
}

}  // namespace pipescope::tune
