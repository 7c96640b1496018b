#include "program/plan.h"

#include <fmt/core.h>

#include "support/error.h"

namespace pipescope::program {

std::string Plan::place(Address address) const {
  const auto* snippet = std::get_if<SnippetPlan>(&steps);
  return program.image.place(snippet ? snippet->original(address) : address);
}

CallFrame frame_of(const Call& call, uint64_t units, const Image& image) {
  const isa::CallingConvention& convention = image.target->convention(call.convention);
  const std::vector<uint8_t>& in_registers = convention.argument_registers;
  const bool is_positional = convention.vector_arguments == 0 && !in_registers.empty();
  constexpr uint64_t kCallerFrame =
      256;  // holds the home space, and what a callee reads of missing arguments

  CallFrame frame;
  frame.stack_pointer = (image.stack_top - kCallerFrame - 8 * call.arguments.size()) & ~Address{63};
  Address slot = frame.stack_pointer + convention.home_bytes;
  size_t integers = 0;
  for (const Argument& argument : call.arguments) {
    const uint64_t value = argument.value(units);
    const bool takes_integer_place = is_positional || !argument.is_floating;
    if (takes_integer_place && integers < in_registers.size()) {
      // Windows goes by an argument's position, and a variadic function wants a number in both registers.
      if (argument.is_floating) frame.vector_registers[integers] = value;
      frame.registers[in_registers[integers++]] = value;
    } else if (!takes_integer_place && frame.vector_registers.size() < convention.vector_arguments) {
      frame.vector_registers.emplace(frame.vector_registers.size(), value);
      frame.registers[isa::kResult] = frame.vector_registers.size();  // for a variadic function
    } else {
      frame.stack_words[slot] = value;
      slot += std::max<uint64_t>(image.target->address_bytes(),
                                 argument.is_floating && value > UINT32_MAX ? 8 : 0);
    }
  }
  return frame;
}

const Buffer& buffer_named(const Program& program, const std::string& name, uint64_t size) {
  if (const auto* function = std::get_if<Function>(&program.kernel)) {
    for (const Buffer& buffer : function->buffers) {
      if (buffer.name != name) continue;
      if (size <= buffer.size) return buffer;
      throw InputError(
          fmt::format("{}: buffer '{}' holds {} bytes, not {}", program.name, name, buffer.size, size));
    }
  }
  throw InputError(fmt::format("{}: there is no buffer named '{}'", program.name, name));
}

}  // namespace pipescope::program
