#pragma once

#include <map>
#include <memory>

#include "model/model.h"
#include "run/trace.h"

namespace pipescope::tune {

// A recording of what a kernel executes on one CPU. The plan and the model must outlive it.
class Profile {
 public:
  struct Visits {
    const isa::Instruction* instruction = nullptr;  // of a snippet, that of one of the copies
    double share = 0;                               // of all instructions executed
    isa::Address accessed = 0;                      // the first time
  };

  Profile(const program::Plan& plan, const model::Model& model);

  const program::Plan& plan() const { return *plan_; }
  const model::Model& model() const { return *model_; }
  const std::vector<isa::Executed>& executed() const { return executed_; }
  // By the address in the user's code.
  const std::map<isa::Address, Visits>& visits() const { return visits_; }
  isa::Address original(isa::Address address) const;
  uint32_t ids() const { return ids_; }  // those of its instructions are all lower

 private:
  const program::Plan* plan_;
  const model::Model* model_;
  std::unique_ptr<run::Trace> trace_;  // owns the instructions
  std::vector<isa::Executed> executed_;
  std::map<isa::Address, Visits> visits_;
  uint32_t ids_ = 0;
};

}  // namespace pipescope::tune
