#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "program/arguments.h"
#include "run/outputs/caller.h"
#include "run/outputs/runs.h"

namespace pipescope::run {
namespace {

using program::Buffer;
using program::Function;
using program::ReturnType;
using BufferPairs = std::vector<std::pair<Buffer, Buffer>>;

const Function& function_of(const program::Plan& plan) {
  return std::get<Function>(plan.program.kernel);
}

// A workload says which buffers are its outputs; the others, such as subkeys, are its own affair.
bool is_output(const Buffer& buffer, const Function& function) {
  return function.known_answers.empty() || function.known_answers.front().expected.contains(buffer.name);
}

// Buffers pair up by name, or by place if one kernel has not named its own.
BufferPairs pair_buffers(const Function& first, const Function& second) {
  const auto is_unnamed = [](const Buffer& buffer) {
    return std::isdigit(static_cast<unsigned char>(buffer.name[0])) != 0;
  };
  BufferPairs pairs;
  for (size_t place = 0; place < first.buffers.size(); ++place) {
    const Buffer& own = first.buffers[place];
    const auto namesake = std::ranges::find(second.buffers, own.name, &Buffer::name);
    if (namesake != second.buffers.end()) {
      pairs.emplace_back(own, *namesake);
    } else if (place < second.buffers.size() && (is_unnamed(own) || is_unnamed(second.buffers[place]))) {
      pairs.emplace_back(own, second.buffers[place]);
    }
  }
  return pairs;
}

// Each small size, where remainder loops go wrong, then larger odd and even ones.
uint64_t units_for(PlanPair plans, const TrialInputs& inputs) {
  // Edge trials are many, so most of them are short.
  constexpr int kSmallSizes = 9;
  const int number = inputs.number();
  const int trial = !inputs.has_edge_values() ? number : (number % 31 == 30 ? kSmallSizes : number % 7);
  const uint64_t batch = std::lcm(function_of(plans.first).batch, function_of(plans.second).batch);
  const uint64_t most = std::min(std::get<program::CallPlan>(plans.first.steps).many_units,
                                 std::get<program::CallPlan>(plans.second.steps).many_units);
  const uint64_t batches = std::max<uint64_t>(most / batch, 1);
  const uint64_t wanted = trial < kSmallSizes ? trial + 1 : batches / (trial - kSmallSizes + 1) - trial % 2;
  return std::clamp<uint64_t>(wanted, 1, batches) * batch;
}

// The two have their buffers at different addresses, so a pointer counts by its place in one.
void add_returned_pointer(Runs& runs, const Target& target, const BufferPairs& buffers,
                          program::Registers first, program::Registers second) {
  uint64_t& own_pointer = first.general[kResult];
  uint64_t& other_pointer = second.general[kResult];
  std::string name = "the returned pointer";
  if (own_pointer != 0 && other_pointer != 0) {
    const auto holder = std::ranges::find_if(
        buffers, [&](const auto& pair) { return own_pointer - pair.first.address <= pair.first.size; });
    if (holder == buffers.end()) {
      runs.left_out = "a returned pointer is compared only if it is null or points into a buffer";
      return;
    }
    own_pointer -= holder->first.address;
    other_pointer -= holder->second.address;
    name += "'s offset in buffer " + holder->first.name;
  }
  runs.outputs.push_back(
      register_output(target, {RegisterFile::general, kResult, target.address_bytes()}, first, second));
  runs.outputs.back().name = name;
}

// One known type serves for both, as when assembly is held to its C reference.
void add_return_value(Runs& runs, PlanPair plans, const BufferPairs& buffers, const program::Registers& first,
                      const program::Registers& second) {
  using enum ReturnType::Kind;
  const ReturnType own = function_of(plans.first).returns;
  const ReturnType other = function_of(plans.second).returns;
  const uint8_t word = plans.target().address_bytes();
  ReturnType type = own.kind == unknown ? other : own;
  const bool are_integers = own.kind == integer && other.kind == integer;
  if (are_integers) type.bytes = std::min(own.bytes, other.bytes);
  const auto output = [&](RegisterFile file, uint8_t number, uint8_t bytes) {
    return register_output(plans.target(), {file, number, bytes}, first, second);
  };
  if (other.kind != unknown && other != type && !are_integers) {
    runs.left_out = "they return different types, so a return value is compared only with --result";
  } else if (type.kind == unknown) {
    runs.possible_results = {output(RegisterFile::general, kResult, word),
                             output(RegisterFile::vector, 0, 16)};
    if ((plans.target().registers() & kAllVector) == 0) runs.possible_results.pop_back();
    runs.has_unknown_type = true;
  } else if (type.kind == composite) {
    runs.possible_results = {output(RegisterFile::general, kResult, word),
                             output(RegisterFile::general, kSecondResult, word),
                             output(RegisterFile::vector, 0, 16), output(RegisterFile::vector, 1, 16)};
  } else if (type.kind == pointer) {
    add_returned_pointer(runs, plans.target(), buffers, first, second);
  } else if (type.kind == floating) {
    runs.outputs.push_back(output(RegisterFile::vector, 0, type.bytes));
  } else if (type.kind == integer) {
    runs.outputs.push_back(output(RegisterFile::general, kResult, std::min(type.bytes, word)));
    if (type.bytes > word) runs.outputs.push_back(output(RegisterFile::general, kSecondResult, word));
  }
}

std::vector<Buffer> side_of(const BufferPairs& pairs, Buffer BufferPairs::value_type::* side) {
  std::vector<Buffer> buffers;
  buffers.reserve(pairs.size());
  for (const auto& pair : pairs) buffers.push_back(pair.*side);
  return buffers;
}

class FunctionPair final : public KernelPair {
 public:
  FunctionPair(PlanPair plans, std::vector<Register> results)
      : plans_(plans),
        results_(std::move(results)),
        buffers_(pair_buffers(function_of(plans.first), function_of(plans.second))),
        first_(plans.first, side_of(buffers_, &BufferPairs::value_type::first)),
        second_(plans.second, side_of(buffers_, &BufferPairs::value_type::second)),
        reach_(buffers_.size()) {
    for (size_t index = 0; index < buffers_.size(); ++index) {
      if (!is_varied(index)) continue;
      const program::Bytes bytes = program::random_contents(filling_of(index), size_of(index), index + 1);
      first_.set_first_contents(index, bytes);
      second_.set_first_contents(index, bytes);
      has_inputs_ = true;
    }
  }

  Runs run(const TrialInputs& inputs) override {
    last_inputs_ = inputs;
    prepare(inputs);
    const uint64_t units = units_for(plans_, inputs);
    Runs runs{.circumstances =
                  function_of(plans_.first).takes_units() ? fmt::format("with n = {}, ", units) : ""};
    if (inputs.has_garbage()) runs.circumstances += "with garbage in the registers that hold no argument, ";
    // An edge value may well send A into an endless loop, which is not worth waiting for.
    const uint64_t patience = inputs.has_edge_values() ? 16 * longest_call_ + 100'000 : UINT64_MAX;
    const bool have_finished = runs.attempt([&] { first_.call(units, inputs, patience); },
                                            [&] { second_.call(units, inputs, UINT64_MAX); });
    work_ += first_.instructions() + second_.instructions();
    if (!inputs.has_edge_values()) longest_call_ = std::max(longest_call_, first_.instructions());
    if (!have_finished) return runs;
    add_outputs(runs);
    if (inputs.has_garbage()) drop_garbage(runs.possible_results);
    return runs;
  }

  std::vector<KernelInput> inputs_read() override {
    std::vector<uint64_t> sizes(buffers_.size());
    for (size_t index = 0; index < buffers_.size(); ++index) sizes[index] = bytes_read(index);
    const Flags flags = first_.flags_read() | second_.flags_read();
    fill(last_inputs_);
    std::vector<KernelInput> inputs;
    for (size_t index = 0; index < buffers_.size(); ++index) {
      if (is_varied(index) && sizes[index] != 0)
        inputs.push_back({name_of(index), first_.read(index, sizes[index])});
    }
    add_flag_inputs(inputs, flags, last_inputs_.flags());
    return inputs;
  }

  bool has_inputs() const override { return has_inputs_; }
  uint64_t work() const override { return work_; }

 private:
  std::string name_of(size_t index) const { return "buffer " + buffers_[index].first.name; }
  uint64_t size_of(size_t index) const {
    return std::min(buffers_[index].first.size, buffers_[index].second.size);
  }
  program::Filling filling_of(size_t index) const {
    return std::max(buffers_[index].first.filling, buffers_[index].second.filling);
  }
  bool is_varied(size_t index) const {
    return buffers_[index].first.filling != program::Filling::given &&
           buffers_[index].second.filling != program::Filling::given;
  }
  uint64_t bytes_read(size_t index) const {
    return std::min(std::max(first_.use(index).read, second_.use(index).read), size_of(index));
  }

  // A trial fills as much of each buffer as earlier ones read or wrote. The rest is random, and the same in
  // both.
  void prepare(const TrialInputs& inputs) {
    for (size_t index = 0; index < buffers_.size(); ++index) {
      const uint64_t used =
          std::max({bytes_read(index), first_.use(index).written, second_.use(index).written});
      reach_[index] = std::min(std::max(reach_[index], (used + 63) / 64 * 64), size_of(index));
      work_ += 2 * reach_[index] / kBytesForAnInstruction;
    }
    fill(inputs);
  }

  void fill(TrialInputs inputs) {
    first_.reset();
    second_.reset();
    for (size_t index = 0; index < buffers_.size(); ++index) {
      if (!is_varied(index) || reach_[index] == 0) continue;
      const program::Bytes bytes = inputs.next(reach_[index], filling_of(index));
      first_.write(index, bytes);
      second_.write(index, bytes);
    }
  }

  void add_outputs(Runs& runs) {
    const Function& own = function_of(plans_.first);
    const Function& other = function_of(plans_.second);
    for (size_t index = 0; index < buffers_.size(); ++index) {
      const uint64_t written = std::max(first_.use(index).written, second_.use(index).written);
      if (written == 0 || !is_output(buffers_[index].first, own) || !is_output(buffers_[index].second, other))
        continue;
      const uint64_t size = std::min((written + 7) / 8 * 8, size_of(index));
      runs.outputs.push_back({name_of(index), first_.read(index, size), second_.read(index, size)});
      if (filling_of(index) == program::Filling::floats) runs.outputs.back().real_bytes = sizeof(float);
      if (filling_of(index) == program::Filling::doubles) runs.outputs.back().real_bytes = sizeof(double);
    }
    const bool is_workload = !own.known_answers.empty() || !other.known_answers.empty();
    if (results_.empty() && !is_workload)
      add_return_value(runs, plans_, buffers_, first_.returned(), second_.returned());
    runs.first_destroys = first_.destroyed();
    runs.second_destroys = second_.destroyed();
    for (Register reg : results_) {
      runs.outputs.push_back(register_output(plans_.target(), reg, first_.returned(), second_.returned()));
      // A register that holds a result is meant to change.
      reg.bytes = reg.file == RegisterFile::vector ? 16 : plans_.target().address_bytes();
      std::erase(runs.first_destroys, plans_.target().name_of(reg));
      std::erase(runs.second_destroys, plans_.target().name_of(reg));
    }
    if (!has_inputs_) runs.left_out = "they share no `buf` argument, so no input was random";
  }

  // Garbage that A has left alone is no result. A vector's upper lanes may keep some in any case.
  void drop_garbage(std::vector<Output>& possible_results) const {
    const auto& garbage = first_.marked().general;
    std::erase_if(possible_results, [&](const Output& output) {
      uint64_t word = 0;
      std::memcpy(&word, output.first.data(), sizeof word);
      return output.first.size() > sizeof word || std::ranges::count(garbage, word) != 0;
    });
  }

  PlanPair plans_;
  std::vector<Register> results_;
  BufferPairs buffers_;
  Caller first_;
  Caller second_;
  std::vector<uint64_t> reach_;
  TrialInputs last_inputs_{0, false};
  bool has_inputs_ = false;
  uint64_t longest_call_ = 0;  // A's, on random inputs
  uint64_t work_ = 0;
};

}  // namespace

std::unique_ptr<KernelPair> pair_functions(PlanPair plans, std::vector<Register> results) {
  return std::make_unique<FunctionPair>(plans, std::move(results));
}

}  // namespace pipescope::run
