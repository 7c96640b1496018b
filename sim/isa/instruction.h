// isa/ is all that the rest of pipescope sees of an instruction set. It has only headers; targets/ fills them
// in.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace pipescope::isa {

class Target;

using Address = uint64_t;
using Bytes = std::vector<uint8_t>;

enum class RegisterFile : uint8_t { none, general, vector, mmx, mask };

struct Register {
  RegisterFile file = RegisterFile::none;
  uint8_t number = 0;  // as encoded: rax 0, rcx 1, rdx 2, rbx 3, rsp 4; ah is rax's high byte
  uint8_t bytes = 0;
  bool is_high_byte = false;

  explicit operator bool() const { return file != RegisterFile::none; }
  bool operator==(const Register&) const = default;
};

// A target numbers its general registers so that those with a role have these numbers.
inline constexpr uint8_t kResult = 0;   // of a function, and the lower half of a dividend
inline constexpr uint8_t kCounter = 1;  // of a repeated instruction
inline constexpr uint8_t kSecondResult = 2;
inline constexpr uint8_t kStackPointer = 4;
inline constexpr uint8_t kFramePointer = 5;
inline constexpr int kGeneralRegisters = 32;  // the most that any target has
inline constexpr int kVectorRegisters = 32;
inline constexpr uint8_t kVectorBytes = 64;

struct Registers {
  std::array<uint64_t, kGeneralRegisters> general{};
  std::array<std::array<uint8_t, kVectorBytes>, kVectorRegisters> vector{};
  std::array<uint64_t, 8> mmx{};
  std::array<uint64_t, 8> mask{};
  uint64_t flags = 0;  // the status flags and the modes

  bool operator==(const Registers&) const = default;
};

struct Operand {
  // `address` is a memory operand that is not accessed, as in lea and nop. `target` is a branch's.
  enum class Kind : uint8_t { reg, memory, address, immediate, target };

  Kind kind = Kind::reg;
  uint8_t bytes = 0;  // for an immediate, as encoded: 0 for the 1 of `shl eax,1`
  // A destination is also read where its old value can survive (cmov, pinsrw, movss between registers),
  // but not merely for being 8 or 16 bits wide.
  bool is_read = false;
  bool is_written = false;
  bool is_stepped = false;   // a pointer or count that moves on by itself: rsp in push, rsi in lods
  bool is_implicit = false;  // not in the text: mul's rdx, push's rsp and stack slot
  bool is_write_mask =
      false;                  // it chooses the lanes of the result; such an operand is implicit, and the last
  bool is_broadcast = false;  // one element of memory, repeated in every lane
  Register reg;
  Register base;  // none for rip-relative operands, whose `value` is the address itself
  Register index;
  uint8_t scale = 0;
  bool is_rip_relative = false;
  bool is_fs_relative = false;  // Image::thread_block is added to the address
  int64_t value = 0;            // the displacement, the immediate or the target

  bool operator==(const Operand&) const = default;
};

// Status flags, at their places in rflags. The direction flag and MXCSR are modes, and are never listed.
using Flags = uint16_t;
inline constexpr Flags kCarry = 1 << 0, kParity = 1 << 2, kAdjust = 1 << 4, kZero = 1 << 6, kSign = 1 << 7,
                       kOverflow = 1 << 11;
inline constexpr Flags kDirectionFlag = 1 << 10;
inline constexpr Flags kStatusFlags = kCarry | kParity | kAdjust | kZero | kSign | kOverflow;

enum class Branch : uint8_t { none, conditional, jump, indirect_jump, call, indirect_call, ret };

// What an instruction does, as far as it takes to follow pointers, counters and copies.
enum class Action : uint8_t {
  other,
  nop,
  copy,     // of a whole operand
  widen,    // 32 bits to 64, with the sign
  extend,   // 8 or 16 bits to more
  address,  // the result is that of an `address` operand
  add,
  subtract,
  increment,
  decrement,
  negate,
  multiply,
  divide,
  shift_left,
  shift_right,
  bit_and,
  bit_or,
  bit_xor,
  compare,     // a subtraction, for its flags alone
  test,        // the same for a bit_and
  count_down,  // decrements the counter, and branches
  exchange,
  push,
  pop,
  enter_frame,
  leave_frame,
};

// Whether it takes its operands for floating-point numbers. A move or a shuffle of them `passes_on`.
enum class Reals : uint8_t { none, passes_on, floats, doubles };

// The address of each element of a gather or a scatter, in its latest 65,536 executions. An element that is
// masked off has address 0.
class ElementLog {
 public:
  using Addresses = std::array<uint32_t, 16>;

  uint16_t add(const Addresses& addresses) {
    if (next_ == entries_.size()) entries_.emplace_back();
    entries_[next_] = addresses;
    return next_++;
  }
  const Addresses& operator[](uint16_t entry) const { return entries_[entry]; }

 private:
  std::vector<Addresses> entries_{1};  // entry 0 is always there
  uint16_t next_ = 0;
};

// What one instruction reads and writes, and how it is encoded.
struct Instruction {
  const Target* target = nullptr;
  uint32_t id = 0;  // 0, 1, 2, ... in the order that one Machine first meets them
  // The id of the first that its Machine met with the same encoding, and so the same in all but its address.
  std::optional<uint32_t> twin;
  Address address = 0;
  uint8_t length = 0;
  std::string mnemonic;                 // without prefixes: "add", "jnz", "cmovnbe", "vpxor"
  std::string extension;                // as in CpuIdentity::extensions; empty for what every x86-64 CPU has
  std::string_view encoding_extension;  // a second one that it needs, as all of EVEX needs avx512f
  std::vector<Operand> operands;        // in Intel order, the implicit ones last; never rip or rflags
  Flags flags_read = 0;
  Flags flags_written = 0;  // those left undefined included
  // Those of `flags_read` that are read only to be passed on when a count is 0, as in `shl eax,cl`. No
  // register result depends on them.
  Flags flags_passed_on = 0;
  Branch branch = Branch::none;
  Action action = Action::other;
  Reals reals = Reals::none;
  bool is_repeatable = true;  // false if the manuals leave its result to the CPU
  uint8_t alignment = 1;      // that its memory operand must have
  uint8_t prefixes = 0;       // legacy, mandatory and REX
  uint8_t displacement_bytes = 0;
  bool has_length_changing_prefix = false;
  bool is_vex = false;  // or EVEX
  bool is_evex = false;
  bool is_locked = false;
  bool is_repeated = false;  // a string instruction with `rep`
  // vzeroupper. It lists no operands, since it neither waits for nor changes any xmm register.
  bool clears_upper_halves = false;
  uint8_t elements = 0;  // that a gather or a scatter accesses one by one
  std::shared_ptr<ElementLog> element_log;
  std::string text;  // Intel syntax

  bool is_masked() const { return !operands.empty() && operands.back().is_write_mask; }
};

// One execution of an instruction. A repeated string instruction gives one for each element.
struct Executed {
  const Instruction* instruction = nullptr;  // lives as long as its Machine
  uint32_t load_address = 0;                 // guest memory lies below 2 GiB
  uint32_t store_address = 0;
  uint32_t next_address = 0;
  bool taken = false;         // a branch that was taken
  bool ends_unit = false;     // the last instruction of a snippet's iteration, or a timed call's `ret`
  uint8_t quotient_bits = 0;  // of a division, without the sign and leading zeros
  uint16_t log_entry = 0;  // of a gather or a scatter, whose addresses above are those of its first element
};

// Calls `action` with the execution or, for a gather or a scatter, with a copy for each element that it
// accesses.
template <class Action>
void for_each_access(const Executed& executed, Action action) {
  if (executed.instruction->elements == 0) return action(executed);
  Executed element = executed;
  for (const uint32_t address : (*executed.instruction->element_log)[executed.log_entry]) {
    if (address == 0) continue;
    (executed.store_address != 0 ? element.store_address : element.load_address) = address;
    action(element);
  }
}

// What `cpuid` answers. It also settles encodings that older CPUs read otherwise: without bmi1, tzcnt is bsf.
struct CpuIdentity {
  std::string vendor;
  int family = 0;
  int model = 0;
  std::vector<std::string> extensions;  // from Target::extensions

  bool has_64_bit_mode = true;

  bool has(std::string_view extension) const { return std::ranges::count(extensions, extension) != 0; }
  bool operator==(const CpuIdentity&) const = default;
};

}  // namespace pipescope::isa
