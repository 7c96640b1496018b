#include "targets/x86/machine.h"

#include <fmt/core.h>

#include <deque>
#include <memory_resource>
#include <unordered_map>

#include "program/link/system_libraries.h"
#include "targets/guest/trap.h"
#include "targets/x86/decoding/decoder.h"
#include "targets/x86/execution/prepared.h"
#include "targets/x86/target.h"

namespace pipescope::x86 {
namespace {

bool depends_on_its_address(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.kind == Operand::Kind::target || operand.is_rip_relative;
  });
}

class Executor final : public Machine {
 public:
  Executor(const program::Image& image, const CpuIdentity& identity)
      : cpu_{.memory = Memory(image),
             .thread_block = image.thread_block,
             .identity = identity,
             .mode = mode_of(*image.target)},
        image_(image),
        decoder_(identity, cpu_.mode) {
    for (const program::Symbol& symbol : image.symbols) {
      if (symbol.is_undefined) undefined_symbols_.emplace(symbol.address, symbol.name);
    }
  }

  Registers registers() const override {
    Registers registers{.vector = cpu_.vector, .mask = cpu_.mask};
    std::ranges::copy(cpu_.general, registers.general.begin());
    for (size_t i = 0; i < cpu_.mmx.size(); ++i) registers.mmx[i] = read_as<uint64_t>(cpu_.mmx[i].data());
    registers.flags = cpu_.control_flags | cpu_.flags.bits();
    return registers;
  }

  void set_registers(const Registers& registers) override {
    for (size_t i = 0; i < cpu_.general.size(); ++i)
      cpu_.general[i] =
          cpu_.mode == Mode::bits32 ? static_cast<uint32_t>(registers.general[i]) : registers.general[i];
    cpu_.vector = registers.vector;
    cpu_.mask = registers.mask;
    for (size_t i = 0; i < cpu_.mmx.size(); ++i) write_as(cpu_.mmx[i].data(), registers.mmx[i]);
    cpu_.flags.set_bits(registers.flags);
    cpu_.control_flags = registers.flags & ~uint64_t{kStatusFlags};
  }

  Address next_address() const override { return cpu_.rip; }

  void jump(Address address) override {
    cpu_.rip = address;
    last_ = nullptr;
  }

  void call(Address entry, Address return_address) override {
    const auto bytes = std::bit_cast<std::array<uint8_t, 8>>(return_address);
    const uint8_t width = image_.target->address_bytes();
    write(cpu_.general[rsp] -= width, std::span(bytes).first(width));
    jump(entry);
  }

  Bytes read(Address address, size_t size) const override {
    const std::span<uint8_t> bytes = cpu_.memory.bytes_at(address, size);
    return {bytes.begin(), bytes.end()};
  }

  void write(Address address, std::span<const uint8_t> bytes) override {
    std::ranges::copy(bytes, cpu_.memory.bytes_at(address, bytes.size()).begin());
    if (cpu_.memory.code_at(address).empty()) return;
    by_address_.clear();
    prepared_.clear();
    last_ = nullptr;
  }

  size_t run(std::span<Executed> out, Address stop) override {
    if (out.empty()) return 0;
    if (!watcher_) return execute(out, stop);
    size_t count = 0;
    do {
      const Registers before = registers();
      execute(out.subspan(count, 1), stop);
      watcher_(out[count], before);
    } while (++count < out.size() && cpu_.rip != stop);
    return count;
  }

  void forgive_wild_accesses() override { cpu_.memory.forgive(); }
  bool has_executed_cpuid() const override { return cpu_.has_executed_cpuid; }
  bool has_reached(Address address) const override { return by_address_.contains(address); }
  void watch(Watcher watcher) override { watcher_ = std::move(watcher); }

 private:
  size_t execute(std::span<Executed> out, Address stop) {
    Cpu& cpu = cpu_;
    Prepared* op = last_ ? follow(last_) : find(nullptr);
    Executed* record = out.data();
    const Executed* const end = record + out.size();
    try {
      while (true) {
        *record = {.instruction = &op->instruction};
        cpu.record = record;
        cpu.rip = op->address + op->length;
        op->execute();
        record->next_address = cpu.rip;
        if (++record == end || cpu.rip == stop) break;
        op = follow(op);
      }
    } catch (const Trap& trap) {
      cpu.rip = op->address;
      throw fault(trap.kind, *op, trap.what());
    }
    last_ = op;
    return record - out.data();
  }

  // The instruction at rip. Each remembers two successors, so only indirect branches keep searching.
  Prepared* follow(Prepared* from) {
    if (from->successors[0]->address == cpu_.rip) [[likely]]
      return from->successors[0];
    if (from->successors[1]->address == cpu_.rip) return from->successors[1];
    Prepared* next = find(from);
    from->successors[from->successors[0] != from] = next;
    return next;
  }

  Prepared* find(const Prepared* from) {
    const auto known = by_address_.find(cpu_.rip);
    return known != by_address_.end() ? known->second : prepare(from);
  }

  Prepared* prepare(const Prepared* from) {
    const std::span<const uint8_t> code = cpu_.memory.code_at(cpu_.rip);
    const bool has_branched = from && from->instruction.branch != Branch::none;
    if (code.empty() || (has_branched && undefined_symbols_.contains(cpu_.rip))) throw wild_jump(from);
    try {
      const Decoded& decoded = decode(code);
      cpu_.memory.protect_code(cpu_.rip, decoded.instruction.length);
      return by_address_[cpu_.rip] = &prepared_.emplace_back(cpu_, decoded);
    } catch (const Trap& trap) {
      throw Fault(trap.kind, cpu_.rip, image_.place(cpu_.rip), trap.what());
    }
  }

  // Copies of a snippet and unrolled loops repeat the same few encodings, which are decoded only once.
  const Decoded& decode(std::span<const uint8_t> code) {
    std::string bytes(code.begin(), code.end());
    const auto after = by_encoding_.upper_bound(bytes);
    // No encoding is the start of another, so only the one just before can match.
    const bool is_known = after != by_encoding_.begin() && bytes.starts_with(std::prev(after)->first);
    Decoded& decoded =
        decoded_.emplace_back(is_known ? *std::prev(after)->second : decoder_.decode(code, cpu_.rip));
    Instruction& instruction = decoded.instruction;
    if (is_known) instruction.twin = instruction.id;
    instruction.id = decoded_.size() - 1;
    instruction.address = cpu_.rip;
    bytes.resize(instruction.length);
    if (!is_known && !depends_on_its_address(instruction)) by_encoding_.emplace_hint(after, bytes, &decoded);
    return decoded;
  }

  Fault wild_jump(const Prepared* from) const {
    const auto symbol = undefined_symbols_.find(cpu_.rip);
    const std::string target = symbol != undefined_symbols_.end()
                                   ? program::describe_undefined_function(symbol->second)
                                   : fmt::format("{:#x}, where there is no code", cpu_.rip);
    if (!from) return {Fault::Kind::wild_jump, cpu_.rip, "", "execution starts at " + target};
    const bool falls_through = cpu_.rip == from->address + from->length && symbol == undefined_symbols_.end();
    return fault(
        Fault::Kind::wild_jump, *from,
        falls_through ? "is the last instruction, and execution runs on past it" : "goes to " + target);
  }

  Fault fault(Fault::Kind kind, const Prepared& op, const std::string& cause) const {
    return {kind, op.address, image_.place(op.address), fmt::format("`{}` {}", op.instruction.text, cause)};
  }

  mutable Cpu cpu_;  // reading memory may first copy it from the image
  const program::Image& image_;
  Decoder decoder_;
  std::unordered_map<Address, std::string> undefined_symbols_;
  std::pmr::monotonic_buffer_resource arena_;  // keeps things in the order they first ran, for the prefetcher
  std::deque<Decoded> decoded_;
  std::pmr::deque<Prepared> prepared_{&arena_};
  std::map<std::string, const Decoded*> by_encoding_;
  std::pmr::unordered_map<Address, Prepared*> by_address_{&arena_};
  Prepared* last_ = nullptr;
  Watcher watcher_;
};

}  // namespace

std::unique_ptr<Machine> make_machine(const program::Image& image, const CpuIdentity& cpu) {
  return std::make_unique<Executor>(image, cpu);
}

}  // namespace pipescope::x86
