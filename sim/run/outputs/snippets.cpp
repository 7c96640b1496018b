// Both snippets run one iteration from the registers and regions that were planned for the first.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>

#include "run/isa.h"
#include "run/outputs/runs.h"
#include "run/planning/start_state.h"

namespace pipescope::run {
namespace {

constexpr size_t kLongestIteration = 4'000'000;
constexpr uint64_t kBeyondAddresses = uint64_t{1} << 40;
constexpr uint64_t kWorkOfStarting = 5000;  // two Machines

using planning::is_pointers_region;

// Pointers, indexes and counters are small, and keep their values, as do those that --reg has set.
program::Registers starting_registers(const program::Plan& plan, TrialInputs& inputs) {
  program::Registers registers = std::get<program::SnippetPlan>(plan.steps).registers;
  const std::vector<std::string>& settings =
      std::get<program::Snippet>(plan.program.kernel).register_settings;
  for (int number = 0; number < plan.program.image.target->general_registers(); ++number) {
    const auto sets_it = [&](const std::string& setting) {
      return setting.starts_with(plan.program.image.target->general_name(number) + "=");
    };
    const bool is_small = registers.general[number] + kBeyondAddresses < 2 * kBeyondAddresses;
    if (!is_small && std::ranges::none_of(settings, sets_it)) registers.general[number] = inputs.next_word();
  }
  for (auto& vector : registers.vector) std::ranges::copy(inputs.next(vector.size()), vector.begin());
  for (uint64_t& mmx : registers.mmx) mmx = inputs.next_word();
  for (uint64_t& mask : registers.mask) mask = inputs.next_word();
  if (inputs.has_edge_values())
    registers.flags = (registers.flags & ~uint64_t{kStatusFlags}) | inputs.flags();
  return registers;
}

class Iteration {
 public:
  explicit Iteration(const program::Image& image)
      : machine_(image.target->machine(image, image.target->universal_cpu())) {}

  void run(const program::Plan& plan, const program::Registers& registers) {
    const auto& steps = std::get<program::SnippetPlan>(plan.steps);
    const program::Address stop = steps.is_loop ? steps.closing_branch : steps.begin + steps.copy_size();
    machine_->set_registers(registers);
    machine_->jump(steps.begin);
    // One at a time, so that all that was read before a fault is known.
    for (Executed executed; machine_->next_address() != stop;) {
      machine_->run({&executed, 1}, stop);
      note(executed);
      if (++length_ > kLongestIteration) throw InputError(plan.program.name + " does not end");
    }
  }

  const Machine& machine() const { return *machine_; }
  RegisterSet inputs() const { return inputs_; }
  RegisterSet written() const { return written_; }
  RegisterSet carried() const { return written_ & inputs_; }
  Flags flags_read() const { return flags_.read(); }
  const std::map<program::Address, uint64_t>& loads() const { return loads_; }
  uint64_t length() const { return length_; }
  uint8_t vector_bytes() const { return vector_bytes_; }

 private:
  void note(const Executed& executed) {
    const RegisterUse use = use_of(*executed.instruction);
    inputs_ |= (use.read | use.in_addresses) & ~written_;
    written_ |= use.written;
    flags_.note(*executed.instruction);
    vector_bytes_ = std::max(vector_bytes_, vector_bytes_of(*executed.instruction));
    if (executed.load_address == 0) return;
    for_each_access(executed, [&](const Executed& access) {
      uint64_t& bytes = loads_[access.load_address];
      bytes = std::max(bytes, access_bytes(*executed.instruction));
    });
  }

  std::unique_ptr<Machine> machine_;
  RegisterSet inputs_ = 0;
  RegisterSet written_ = 0;
  IncomingFlags flags_;
  std::map<program::Address, uint64_t> loads_;  // their sizes
  uint64_t length_ = 0;
  uint8_t vector_bytes_ = 32;  // of the widest register, or of a ymm register
};

// The registers that point into a region, and where the first of them does.
struct Pointers {
  RegisterSet registers = 0;
  int64_t origin = 0;
};

Pointers pointers_into(const program::Segment& region, const program::Plan& plan) {
  const program::Registers& registers = std::get<program::SnippetPlan>(plan.steps).registers;
  Pointers pointers;
  for (int number = kGeneralRegisters - 1; number >= 0; --number) {
    const uint64_t offset = registers.general[number] - region.address;
    if (offset < region.size)
      pointers = {pointers.registers | RegisterSet{1} << number, static_cast<int64_t>(offset)};
  }
  return pointers;
}

RegisterSet pointers_of(const program::Plan& plan) {
  RegisterSet registers = 0;
  for (const program::Segment& segment : plan.program.image.segments)
    registers |= is_pointers_region(segment) ? pointers_into(segment, plan).registers : 0;
  return registers;
}

class SnippetPair final : public KernelPair {
 public:
  SnippetPair(PlanPair plans, std::vector<Register> results)
      : plans_(plans),
        results_(std::move(results)),
        first_image_(plans.first.program.image),
        second_image_(plans.second.program.image) {}

  Runs run(const TrialInputs& inputs) override {
    prepare(inputs);
    Runs runs;
    const bool have_finished = runs.attempt([&] { first_->run(plans_.first, start_); },
                                            [&] { second_->run(plans_.second, start_); });
    work_ += kWorkOfStarting + first_->length() + second_->length();
    // That B has a pointer for which A's registers provide no memory is no mistake of B's.
    if (!have_finished && (pointers_of(plans_.second) & ~pointers_of(plans_.first)) != 0)
      runs.ending = Runs::Ending::unusable;
    if (have_finished) add_outputs(runs);
    return runs;
  }

  std::vector<KernelInput> inputs_read() override {
    std::vector<KernelInput> inputs;
    for (const Register reg : registers_in(
             (first_->inputs() | second_->inputs()) & ~pointers_of(plans_.first),
             std::max(first_->vector_bytes(), second_->vector_bytes()), plans_.target().address_bytes()))
      inputs.push_back(register_input(plans_.target(), reg, start_));
    add_flag_inputs(inputs, first_->flags_read() | second_->flags_read(), start_.flags & kStatusFlags);
    for (const program::Segment& segment : first_image_.segments) {
      if (is_pointers_region(segment)) add_loaded(inputs, segment);
    }
    return inputs;
  }

  bool has_inputs() const override { return true; }
  uint64_t work() const override { return work_; }

 private:
  void prepare(TrialInputs inputs) {
    first_.reset();
    second_.reset();
    std::erase_if(second_image_.segments, is_pointers_region);
    for (program::Segment& segment : first_image_.segments) {
      if (!is_pointers_region(segment)) continue;
      segment.bytes = inputs.next(segment.size);
      second_image_.segments.push_back(segment);
      work_ += 2 * segment.size / kBytesForAnInstruction;
    }
    start_ = starting_registers(plans_.first, inputs);
    first_.emplace(first_image_);
    second_.emplace(second_image_);
  }

  void add_outputs(Runs& runs) const {
    for (const program::Segment& segment : first_image_.segments) {
      if (!is_pointers_region(segment)) continue;
      Output after{segment.name, first_->machine().read(segment.address, segment.size),
                   second_->machine().read(segment.address, segment.size), false,
                   pointers_into(segment, plans_.first).origin};
      if (after.first != segment.bytes || after.second != segment.bytes)
        runs.outputs.push_back(std::move(after));
    }
    // A register that is written before it is read is most likely scratch, unless there is nothing else.
    const RegisterSet written = first_->written() | second_->written();
    RegisterSet chosen = first_->carried() | second_->carried();
    if (chosen == 0 && runs.outputs.empty()) chosen = first_->written() & second_->written();
    // The stack pointer is never scratch.
    std::vector<Register> compared = registers_in(
        (results_.empty() ? chosen : 0) | (written & kStackPointerBit),
        std::max(first_->vector_bytes(), second_->vector_bytes()), plans_.target().address_bytes());
    compared.insert(compared.begin(), results_.begin(), results_.end());
    for (const Register reg : compared)
      runs.outputs.push_back(register_output(plans_.target(), reg, first_->machine().registers(),
                                             second_->machine().registers()));
    if (results_.empty() && (written & ~chosen & ~kStackPointerBit) != 0)
      runs.left_out = "other registers were taken as scratch; --result names those that count";
  }

  // From the lowest byte of the region that either loaded to the highest.
  void add_loaded(std::vector<KernelInput>& inputs, const program::Segment& region) const {
    uint64_t begin = region.size;
    uint64_t end = 0;
    for (const Iteration* iteration : {&*first_, &*second_}) {
      for (const auto& [address, bytes] : iteration->loads()) {
        if (address - region.address >= region.size) continue;
        begin = std::min(begin, address - region.address);
        end = std::clamp(address - region.address + bytes, end, region.size);
      }
    }
    if (begin >= end) return;
    const int64_t offset = static_cast<int64_t>(begin) - pointers_into(region, plans_.first).origin;
    inputs.push_back({fmt::format("{}, from byte {}", region.name, offset),
                      program::Bytes(region.bytes.data() + begin, region.bytes.data() + end)});
  }

  PlanPair plans_;
  std::vector<Register> results_;
  program::Image first_image_;
  program::Image second_image_;
  program::Registers start_;
  std::optional<Iteration> first_;
  std::optional<Iteration> second_;
  uint64_t work_ = 0;
};

}  // namespace

std::unique_ptr<KernelPair> pair_snippets(PlanPair plans, std::vector<Register> results) {
  return std::make_unique<SnippetPair>(plans, std::move(results));
}

}  // namespace pipescope::run
