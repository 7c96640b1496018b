#pragma once

#include <set>

#include "run/isa.h"

namespace pipescope::run::planning {

// Follows a `buf`'s random bytes through the vector registers, to see whether arithmetic takes them for
// floating-point numbers. The Program must outlive it.
class FloatInputs {
 public:
  // `machine` has run the set-up, which may have filled some buffers.
  FloatInputs(const program::Program& program, const Machine& machine);

  void see(const Executed& executed);
  std::optional<Diagnostic> warning() const;

 private:
  const program::Buffer* random_buffer_at(Address address) const;

  const program::Program& program_;
  std::vector<const program::Buffer*> buffers_;
  std::set<Address> overwritten_lines_;
  std::array<const program::Buffer*, isa::kVectorRegisters> origins_{};  // by vector register
  std::set<std::string> misread_;
  const Instruction* first_reader_ = nullptr;
};

}  // namespace pipescope::run::planning
