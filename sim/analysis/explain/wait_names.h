#pragma once

#include <optional>
#include <span>
#include <string>

#include "isa/instruction.h"
#include "pipeline/record.h"
#include "program/plan.h"

namespace pipescope::analysis {

// "fetch-block" for Wait::fetch_block. These names are part of the JSON output.
std::string_view key_of(pipeline::Wait wait);

// What a wait is for, without who released it: "scheduler alu full", "port p2".
std::string subject_of(pipeline::Wait wait, uint8_t detail, const model::Model& model,
                       const isa::Target& target);

// Where the user's code has the instruction that runs at `address`, which may be in a snippet's copy.
program::Address original_address(const program::Plan& plan, program::Address address);

// In Intel syntax, with the user's mnemonic and symbols. A branch names its target by line, which says more
// than an address.
std::string listing_text_of(const isa::Instruction& instruction, const program::Plan& plan);

// Puts waits into words: "rcx from line 12", "bank 3, against line 7", "r9 not in flight".
class WaitNames {
 public:
  // Both must outlive it.
  WaitNames(const program::Plan& plan, const model::Model& model) : plan_(plan), model_(model) {}

  // What the instruction at `own` waited for. `other` is the instruction that released it, if known, and
  // `which` tells it from the others of its line: "rcx from imul, line 6".
  std::string name(pipeline::Wait wait, uint8_t detail, program::Address own,
                   std::optional<program::Address> other, std::string_view which = "") const;

  // The same for a stage of a µop, whose releaser is looked up among consecutive `records`. Empty if it did
  // not wait.
  std::string name(const pipeline::UopRecord& record, pipeline::Stage stage,
                   std::span<const pipeline::UopRecord> records) const;

  // "line 12" within the file of `own`; else "round.s:12", or "+0x1c" within a function without source.
  std::string mention(program::Address other, program::Address own) const;

 private:
  const program::Plan& plan_;
  const model::Model& model_;
};

}  // namespace pipescope::analysis
