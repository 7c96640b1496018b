#pragma once

#include <map>
#include <tuple>
#include <utility>

#include "run/secrecy/shadow.h"
#include "run/secrets.h"

namespace pipescope::run::secrecy {

// Watches one Machine, keeps its Shadow up to date, and notes each leak.
class Tracker {
 public:
  explicit Tracker(const program::Plan& plan) : plan_(plan) {}

  void observe(const Executed& executed, const program::Registers& before);

  Shadow& shadow() { return shadow_; }
  // Each returns what has been seen since it was last called.
  std::vector<Leak> take_leaks();
  uint64_t take_secret_reads() { return std::exchange(secret_reads_, 0); }

 private:
  struct Execution {
    const Instruction& instruction;
    const Flow& flow;
    const Executed& executed;
    const program::Registers& before;
  };

  std::string name_of(Register reg) const { return plan_.program.image.target->name_of(reg); }
  bool check_addresses(const Execution& execution);
  void check_branch(const Execution& execution);
  void check_time(const Execution& execution, bool has_secret_address);
  void note(const Instruction& instruction, Leak::Kind kind, const std::string& carrier,
            Hazard hazard = Hazard::none);

  Address address_of(const Execution& execution, const Operand& memory) const;
  ByteMask read(const Execution& execution, const Operand& operand) const;
  ByteMask read_inputs(const Execution& execution) const;
  void write(const Execution& execution, const Operand& operand, ByteMask secret);
  void write_outputs(const Execution& execution, ByteMask secret);
  void exchange(const Execution& execution, ByteMask also);
  void move_frame(const Execution& execution);

  const program::Plan& plan_;
  Shadow shadow_;
  std::vector<Flow> flows_;  // by the instruction's id
  std::map<std::tuple<Address, Leak::Kind, std::string>, Leak> leaks_;
  uint64_t secret_reads_ = 0;
};

}  // namespace pipescope::run::secrecy
