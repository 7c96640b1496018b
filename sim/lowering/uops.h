// The µops of one instruction: its group's, with the loads, stores and pointer updates around them.
#pragma once

#include "lowering/registers.h"
#include "model/model.h"

namespace pipescope::lowering {

// Returns how many slots rename splits that the front end had fused.
int add_uops(pipeline::Operation& operation, const isa::Instruction& instruction,
             const model::InstructionGroup& group, const model::Model& model);

// A µop that reads and writes one register: it steps a pointer, or merges a partial write.
pipeline::Uop update_of(Register reg, const model::Model& model);

// Takes these ports from the µop, unless it has no others.
void avoid_ports(pipeline::Uop& uop, model::PortSet ports);

}  // namespace pipescope::lowering
