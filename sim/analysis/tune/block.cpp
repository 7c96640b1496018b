#include "analysis/tune/block.h"

#include <algorithm>

#include "isa/target.h"

namespace pipescope::tune {

Block::Block(const program::Image& image, std::vector<Member> members, Context context)
    : image_(image), members_(std::move(members)), context_(context), aliasing_(image, context.aliasing) {
  for (const Member& member : members_) {
    const std::span code = image.bytes_from(member.address);
    const uint8_t length = image.target->decode(code, member.address, image.target->universal_cpu()).length;
    as_written_.push_back(form(as_written_.size(), {code.begin(), code.begin() + length}));
    aliasing_.add(as_written_.back()->instruction, member.accessed);
  }
}

bool Block::meet_in_memory(const Form& first, const Form& second) const {
  const auto accesses = [](const Form& each) { return each.effects.loads || each.effects.stores; };
  // A signal handler may overwrite whatever lies below the stack pointer.
  const auto moves_stack = [](const Form& each) {
    return (each.effects.written & isa::kStackPointerBit) != 0;
  };
  if ((moves_stack(first) && accesses(second)) || (moves_stack(second) && accesses(first))) return true;
  return accesses(first) && accesses(second) && (first.effects.stores || second.effects.stores) &&
         aliasing_.may_overlap(first.origin, second.origin);
}

const Form* Block::form(uint32_t origin, const isa::Bytes& bytes) const {
  const std::scoped_lock lock(mutex_);
  const auto [entry, is_new] = forms_.try_emplace({origin, bytes});
  Form& made = entry->second;
  if (!is_new) return &made;
  const Address address = origin == Form::kAdded ? begin() : members_[origin].address;
  made = {origin, bytes, image_.target->decode(bytes, address, image_.target->universal_cpu())};
  made.instruction.id = context_.first_id + forms_.size();
  made.effects = effects_of(made.instruction, context_.has_wide_vectors);
  return &made;
}

const Form* Block::with_operands(const Form& old, std::span<const isa::Operand> operands) const {
  if (old.origin != Form::kAdded &&
      std::ranges::equal(operands, as_written_[old.origin]->instruction.operands) &&
      old.instruction.mnemonic == as_written_[old.origin]->instruction.mnemonic)
    return as_written_[old.origin];
  const auto bytes = rewriter().with_operands(old.bytes, operands);
  return bytes ? form(old.origin, *bytes) : nullptr;
}

std::vector<Live> live_after_each(const Code& code, Live live_out) {
  std::vector<Live> after(code.size());
  for (size_t i = code.size(); i-- > 0;) {
    after[i] = live_out;
    live_out = code[i]->effects.live_before(live_out);
  }
  return after;
}

}  // namespace pipescope::tune
