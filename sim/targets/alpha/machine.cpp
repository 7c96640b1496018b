#include "targets/alpha/machine.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <unordered_map>
#include <utility>

#include "program/link/system_libraries.h"
#include "targets/alpha/decoder.h"
#include "targets/guest/memory.h"
#include "targets/guest/trap.h"

namespace pipescope::alpha {
namespace {

using guest::Access;
using guest::Memory;
using guest::Trap;

class AlphaExecutor final : public Machine {
 public:
  AlphaExecutor(const program::Image& image, CpuIdentity cpu)
      : image_(image), cpu_(std::move(cpu)), memory_(image) {}

  Registers registers() const override {
    Registers registers;
    for (uint8_t number = 0; number < kZeroRegister; ++number)
      registers.general[renumbered(number)] = general_[number];
    return registers;
  }

  void set_registers(const Registers& registers) override {
    for (uint8_t number = 0; number < kZeroRegister; ++number)
      general_[number] = registers.general[renumbered(number)];
  }

  Address next_address() const override { return next_; }
  void jump(Address address) override {
    next_ = address;
    last_ = nullptr;
  }

  void call(Address entry, Address return_address) override {
    general_[kReturnAddress] = return_address;
    general_[kProcedureValue] = entry;
    jump(entry);
  }

  Bytes read(Address address, size_t size) const override {
    const std::span<uint8_t> bytes = memory_.bytes_at(address, size);
    return {bytes.begin(), bytes.end()};
  }

  void write(Address address, std::span<const uint8_t> bytes) override {
    std::ranges::copy(bytes, memory_.bytes_at(address, bytes.size()).begin());
    if (memory_.code_at(address).empty()) return;
    by_address_.clear();
    last_ = nullptr;
  }

  size_t run(std::span<Executed> out, Address stop) override {
    size_t count = 0;
    while (count < out.size()) {
      Executed& record = out[count++];
      if (watcher_) {
        const Registers before = registers();
        step(record);
        watcher_(record, before);
      } else {
        step(record);
      }
      if (next_ == stop) break;
    }
    return count;
  }

  void forgive_wild_accesses() override { memory_.forgive(); }
  bool has_executed_cpuid() const override { return has_asked_for_features_; }
  bool has_reached(Address address) const override { return by_address_.contains(address); }
  void watch(Watcher watcher) override { watcher_ = std::move(watcher); }

 private:
  struct Prepared : Decoded {
    Prepared* successor = nullptr;  // the last one seen
    Memory::Window window;
  };

  void step(Executed& record) {
    Prepared& op = follow();
    record = {.instruction = &op.instruction};
    next_ += kInstructionBytes;
    try {
      execute(op, record);
    } catch (const Trap& trap) {
      next_ = op.instruction.address;
      throw fault(trap.kind, op, trap.what());
    }
    general_[kZeroRegister] = 0;
    record.next_address = next_;
    last_ = &op;
  }

  Prepared& follow() {
    if (last_ != nullptr && last_->successor != nullptr && last_->successor->instruction.address == next_)
      return *last_->successor;
    const auto known = by_address_.find(next_);
    Prepared* found = known != by_address_.end() ? known->second : prepare();
    if (last_ != nullptr) last_->successor = found;
    return *found;
  }

  Prepared* prepare() {
    const std::span<const uint8_t> code = memory_.code_at(next_);
    if (code.empty()) throw wild_jump();
    try {
      Prepared& op = prepared_.emplace_back(Prepared{decode(code, next_)});
      op.instruction.id = prepared_.size() - 1;
      memory_.protect_code(next_, kInstructionBytes);
      return by_address_[next_] = &op;
    } catch (const Trap& trap) {
      throw Fault(trap.kind, next_, image_.place(next_), trap.what());
    }
  }

  void execute(Prepared& op, Executed& record) {
    const Fields word = op.word;
    uint64_t& a = general_[word.ra()];
    const uint64_t b = word.has_literal() ? word.literal() : general_[word.rb()];
    switch (op.kind) {
      case Decoded::Kind::nothing:
        break;
      case Decoded::Kind::operate:
        if (op.operation->moves_if == nullptr || op.operation->moves_if(a))
          general_[word.rc()] = op.operation->result(a, b);
        break;
      case Decoded::Kind::address:
        a = general_[word.rb()] + op.displacement;
        break;
      case Decoded::Kind::transfer:
        transfer(op, record);
        break;
      case Decoded::Kind::branch:
        record.taken = op.condition == nullptr || op.condition->holds(a);
        if (op.condition == nullptr) a = next_;
        if (record.taken) next_ = op.displacement;
        break;
      case Decoded::Kind::jump:
        record.taken = true;
        a = std::exchange(next_, general_[word.rb()] & ~Address{3});
        break;
      case Decoded::Kind::feature_mask:
        general_[word.rc()] = b & ~(uint64_t{cpu_.has("bwx")} | uint64_t{cpu_.has("cix")} << 2 |
                                    uint64_t{cpu_.has("mvi")} << 8);
        has_asked_for_features_ = true;
        break;
      case Decoded::Kind::version:
        general_[word.rc()] = cpu_.family;
        has_asked_for_features_ = true;
        break;
      case Decoded::Kind::cycle_count:
        a = time_stamp_ += 100;  // the executor knows nothing of time, so it only promises to go up
        break;
    }
  }

  void transfer(Prepared& op, Executed& record) {
    constexpr Address kGuestAddressMask = 0x7fffffff;  // only forgiven accesses lie above it
    const Transfer& kind = *op.transfer;
    uint64_t& data = general_[op.word.ra()];
    Address address = general_[op.word.rb()] + op.displacement;
    if (op.instruction.alignment != kind.bytes) address &= ~Address{7};
    if (address % kind.bytes != 0) memory_.report_misaligned(address, kind.bytes);
    (kind.is_store ? record.store_address : record.load_address) = address & kGuestAddressMask;

    Memory::Window& window = op.window;
    uint8_t* bytes =
        address - window.begin < window.starts
            ? window.host + (address - window.begin)
            : memory_.reach(address, kind.bytes, kind.is_store ? Access::store : Access::load, window);
    if (kind.is_store) {
      std::memcpy(bytes, &data, kind.bytes);
      if (op.instruction.operands.back().is_written)
        data = 1;  // with one thread, a conditional store succeeds
      return;
    }
    data = 0;
    std::memcpy(&data, bytes, kind.bytes);
    if (kind.bytes == sizeof(int32_t)) data = static_cast<int32_t>(data);
  }

  Fault wild_jump() const {
    const program::Symbol* symbol = image_.function_at(next_);
    const std::string target = symbol != nullptr && symbol->is_undefined
                                   ? program::describe_undefined_function(symbol->name)
                                   : fmt::format("{:#x}, where there is no code", next_);
    if (last_ == nullptr) return {Fault::Kind::wild_jump, next_, "", "execution starts at " + target};
    return fault(Fault::Kind::wild_jump, *last_, "goes on to " + target);
  }

  Fault fault(Fault::Kind kind, const Decoded& op, const std::string& cause) const {
    const Instruction& instruction = op.instruction;
    return {kind, instruction.address, image_.place(instruction.address),
            fmt::format("`{}` {}", instruction.text, cause)};
  }

  const program::Image& image_;
  CpuIdentity cpu_;
  mutable Memory memory_;  // reading it may first copy it from the image
  std::array<uint64_t, 32> general_{};
  Address next_ = 0;
  uint64_t time_stamp_ = 0;
  bool has_asked_for_features_ = false;
  std::deque<Prepared> prepared_;
  std::unordered_map<Address, Prepared*> by_address_;
  Prepared* last_ = nullptr;
  Watcher watcher_;
};

}  // namespace

std::unique_ptr<Machine> make_machine(const program::Image& image, const CpuIdentity& cpu) {
  return std::make_unique<AlphaExecutor>(image, cpu);
}

}  // namespace pipescope::alpha
