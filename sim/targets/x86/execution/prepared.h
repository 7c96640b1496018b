#pragma once

#include <bit>
#include <cstring>

#include "targets/x86/execution/cpu.h"

namespace pipescope::x86 {

static_assert(std::endian::native == std::endian::little, "registers and memory are read with memcpy");

template <class T>
T read_as(const uint8_t* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return value;
}

template <class T>
void write_as(uint8_t* bytes, const T& value) {
  std::memcpy(bytes, &value, sizeof value);
}

struct Prepared;
struct Decoded;
using Handler = void (*)(Prepared&);

// An instruction, ready to run on one Cpu. Every operand is a pointer, whether to a register, an immediate or
// guest memory, so one handler serves all forms. It points into itself and cannot move.
struct Prepared {
  static constexpr uint8_t kNoSlot = 0xff;
  static constexpr Address kGuestAddressMask = 0x7fffffff;  // only forgiven accesses lie above it

  Prepared(Cpu& owner, const Decoded& decoded);
  Prepared(const Prepared&) = delete;
  Prepared& operator=(const Prepared&) = delete;

  void execute() {
    if (memory_slot != kNoSlot) bind_memory();
    handler(*this);
  }

  // Operand i, extended from its own size.
  uint64_t value(int i) const {
    if (sizes[i] == 1) return read_as<uint8_t>(operands[i]);
    if (sizes[i] == 2) return read_as<uint16_t>(operands[i]);
    return sizes[i] == 4 ? read_as<uint32_t>(operands[i]) : read_as<uint64_t>(operands[i]);
  }

  int64_t signed_value(int i) const {
    const int spare_bits = 64 - 8 * sizes[i];
    return int64_t(value(i) << spare_bits) >> spare_bits;
  }

  template <class T>
  void set(int i, T result) {
    // A 32-bit result clears the top half of a register.
    if (sizeof(T) == 4 && i != memory_slot) return write_as<uint64_t>(operands[i], result);
    write_as(operands[i], result);
  }

  void set_value(int i, uint64_t result) {
    if (sizes[i] == 1) return set<uint8_t>(i, result);
    if (sizes[i] == 2) return set<uint16_t>(i, result);
    sizes[i] == 4 ? set<uint32_t>(i, result) : set<uint64_t>(i, result);
  }

  // The explicit memory operand's address, without and with the segment's base.
  uint64_t offset() const { return (*base + *index * scale + displacement) & address_mask; }
  Address effective_address() const { return offset() + segment_base; }

  // One Prepared always loads the same number of bytes, and likewise stores: its windows rely on that.
  uint8_t* load_from(Address from, size_t size) {
    cpu.record->load_address = from & kGuestAddressMask;
    return reach(from, size, Access::load, load_window);
  }

  uint8_t* store_to(Address to, size_t size) {
    cpu.record->store_address = to & kGuestAddressMask;
    return reach(to, size, Access::store, store_window);
  }

  uint64_t active_lanes() const { return mask != nullptr ? *mask : UINT64_MAX; }

  void clear_upper_bytes() {
    if (!clears_upper_bytes) return;
    if (sizes[0] == 16) std::memset(operands[0] + 16, 0, 16);
    std::memset(operands[0] + 32, 0, 32);
  }

  void branch_to(Address target) {
    cpu.rip = target;
    cpu.record->taken = true;
  }

  Cpu& cpu;
  const Instruction& instruction;
  Address address;
  Handler handler = nullptr;
  std::array<Prepared*, 2> successors{this, this};  // the last two seen; the Machine checks their addresses
  std::array<uint8_t*, 4> operands{};
  std::array<uint8_t, 4> sizes{};
  uint8_t length;
  uint8_t memory_slot = kNoSlot;  // the operand that `execute` points at guest memory
  bool has_immediate = false;
  bool loads = false;
  bool stores = false;
  uint64_t immediate = 0;  // or a branch's target

  const uint64_t* base;
  const uint64_t* index;
  uint64_t displacement = 0;
  uint64_t address_mask;
  uint32_t segment_base = 0;
  uint8_t scale = 0;
  uint8_t alignment = 1;
  uint8_t vector_bytes = 0;         // of the widest vector operand, from 8 to 64
  bool clears_upper_bytes = false;  // it writes an xmm or ymm register, with VEX or EVEX
  bool repeats_while_equal = true;  // repe, not repne
  Memory::Window load_window;
  Memory::Window store_window;
  uint64_t* mask = nullptr;  // the write mask, if there is one
  const Decoded* origin;

 private:
  uint8_t* reach(Address at, size_t size, Access access, Memory::Window& window) {
    if (at - window.begin < window.starts) [[likely]]
      return window.host + (at - window.begin);
    return cpu.memory.reach(at, size, access, window);
  }

  void bind_memory() {
    const Address at = effective_address();
    if (at & (alignment - 1)) [[unlikely]]
      cpu.memory.report_misaligned(at, alignment);
    if (loads) operands[memory_slot] = load_from(at, sizes[memory_slot]);
    if (stores) operands[memory_slot] = store_to(at, sizes[memory_slot]);
  }

  void bind(int slot, const Operand& operand, bool accesses_memory_itself);
  void bind_address(const Operand& operand);
};

}  // namespace pipescope::x86
