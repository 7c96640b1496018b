#pragma once

#include <map>
#include <optional>
#include <set>

#include "analysis/tune/effects.h"
#include "program/program.h"

namespace pipescope::tune {

// What may be assumed of the code that the program does not show.
struct Surroundings {
  std::vector<isa::Convention> conventions;  // that its callers and callees may follow
  // A compiler lets a function's callers keep values in the registers that it does not write.
  bool has_hidden_callers = false;
  std::optional<RegisterSet> results;  // of a snippet; otherwise all that it writes is needed
};

// Which registers and flags are live after each instruction of one object of a program.
class Liveness {
 public:
  // Follows the code from each of `roots`, which must not be empty.
  Liveness(const program::Program& program, const std::vector<Address>& roots, Surroundings surroundings);

  Live after(Address instruction) const;
  bool has_wide_vectors() const { return has_wide_vectors_; }
  bool is_branch_target(Address address) const;
  // Whether the function never copies the stack pointer, so that no other pointer leads into its frame.
  bool has_private_frame(Address function) const;

 private:
  struct Node {
    std::optional<isa::Instruction> instruction;
    Effects effects;
    std::vector<Address> successors;  // within the function
    std::vector<Address> elsewhere;   // what it calls, or returns to
    Live leaving;                     // what unknown code after it may read
    Live before;
  };

  bool is_own(Address address) const;
  void explore(std::vector<Address> unvisited);
  Node node_at(Address address) const;
  void add_branch(Node& node) const;
  std::vector<Address> body_of(Address function) const;
  void link_returns(const std::vector<Address>& roots);
  void close_snippet(const program::Snippet& snippet);
  Live after(const Node& node) const;

  const program::Program& program_;
  std::string object_;
  Surroundings surroundings_;
  Live at_calls_;
  Live at_returns_;
  std::map<Address, Node> nodes_;
  std::set<Address> branch_targets_;
  bool has_wide_vectors_ = false;
};

}  // namespace pipescope::tune
