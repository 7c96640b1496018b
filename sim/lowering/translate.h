#pragma once

#include "isa/instruction.h"
#include "model/model.h"
#include "pipeline/operation.h"

namespace pipescope::lowering {

// The µops of one instruction: its loads, its group's µops, and its stores, fused as the model says.
pipeline::Operation translate(const isa::Instruction& instruction, const model::InstructionGroup& group,
                              const model::Model& model);

// Puts a µop that reads and writes `reg` in a slot of its own before the others, as rename does to bring a
// register up to date.
void prepend_update(pipeline::Operation& operation, pipeline::Register reg, const model::Model& model);

// One Operation for a flag-setting instruction and the conditional branch after it, or for one and a NOP.
pipeline::Operation fuse(const pipeline::Operation& first, const pipeline::Operation& second,
                         const model::Model& model);

}  // namespace pipescope::lowering
