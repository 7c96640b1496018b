#pragma once

#include <map>
#include <mutex>

#include "analysis/tune/aliasing.h"
#include "isa/rewriter.h"

namespace pipescope::tune {

// One of a block's instructions, as written or with other registers or another encoding.
struct Form {
  static constexpr uint32_t kAdded = UINT32_MAX;

  uint32_t origin = kAdded;  // its place in the block as written
  isa::Bytes bytes;
  isa::Instruction instruction;
  Effects effects;
};

// A version of a block. Every function that changes one keeps what it computes.
using Code = std::vector<const Form*>;

// Instructions that always run one after another, and that may all be moved.
class Block {
 public:
  struct Member {
    Address address = 0;
    Address accessed = 0;
    bool names_symbol = false;  // so its constants are not ours to change
  };
  struct Context {
    Live live_out;
    bool has_wide_vectors = false;
    Aliasing::Assumptions aliasing;
    uint32_t first_id = 0;  // for its forms
    double share = 0;       // of the instructions that the kernel executes
  };

  // The image must outlive it.
  Block(const program::Image& image, std::vector<Member> members, Context context);

  const Code& as_written() const { return as_written_; }
  Address begin() const { return members_.front().address; }
  Address end() const { return members_.back().address + as_written_.back()->bytes.size(); }
  Address address_of(const Form& form) const { return members_[form.origin].address; }
  Live live_out() const { return context_.live_out; }
  double share() const { return context_.share; }
  const isa::Rewriter& rewriter() const { return image_.target->rewriter(); }

  bool names_symbol(const Form& form) const {
    return form.origin != Form::kAdded && members_[form.origin].names_symbol;
  }
  bool is_changed(const Form& form) const {
    return form.origin == Form::kAdded || as_written_[form.origin] != &form;
  }
  // Whether the two must keep their order for the sake of memory.
  bool meet_in_memory(const Form& first, const Form& second) const;

  // Equal bytes give the same form, which lives as long as the block. Threads may share these.
  const Form* form(uint32_t origin, const isa::Bytes& bytes) const;
  // Null if there is no encoding.
  const Form* with_operands(const Form& form, std::span<const isa::Operand> operands) const;

 private:
  const program::Image& image_;
  std::vector<Member> members_;
  Context context_;
  Aliasing aliasing_;
  Code as_written_;
  mutable std::mutex mutex_;
  mutable std::map<std::pair<uint32_t, isa::Bytes>, Form> forms_;
};

// What is live after each instruction.
std::vector<Live> live_after_each(const Code& code, Live live_out);

}  // namespace pipescope::tune
