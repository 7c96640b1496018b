#include "sandbox.h"

#include <cpuid.h>
#include <sys/mman.h>

#include <bit>
#include <csetjmp>
#include <csignal>
#include <cstring>
#include <map>

#include "targets/x86/target.h"

// Swaps all registers with `host_registers`, and jumps to `host_code`, which jumps back to one of the exits.
extern "C" {
pipescope::x86::Registers host_registers;
uint64_t host_code, host_entry, host_stack, host_has_avx, host_has_avx512, host_has_branched;
uint32_t host_default_mxcsr = 0x1f80;
void host_enter();
void host_exit_branched();
void host_exit();
}

asm(R"(
  .pushsection .text
  .macro each_general action
    .set offset, 0
    .irp reg, rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
      \action mov, %\reg, offset
      .set offset, offset + 8
    .endr
  .endm
  .macro each_vector action, move, name
    .irp n, 0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15
      \action \move, %\name\n, (256 + 64 * \n)
    .endr
  .endm
  .macro each_vector_and_mmx action
    each_vector \action, movdqu, xmm
    .irp n, 0,1,2,3,4,5,6,7
      \action movq, %mm\n, (2304 + 8 * \n)
    .endr
    cmpq $0, host_has_avx(%rip)
    je 1f
    each_vector \action, vmovdqu, ymm
    cmpq $0, host_has_avx512(%rip)
    je 1f
    each_vector \action, vmovdqu64, zmm
    .irp n, 16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
      \action vmovdqu64, %zmm\n, (256 + 64 * \n)
    .endr
    .irp n, 0,1,2,3,4,5,6,7
      \action kmovq, %k\n, (2368 + 8 * \n)
    .endr
1:
  .endm
  .macro load move, reg, at
    \move host_registers + \at(%rip), \reg
  .endm
  .macro save move, reg, at
    \move \reg, host_registers + \at(%rip)
  .endm

host_enter:
  .irp reg, rbx,rbp,r12,r13,r14,r15
    push %\reg
  .endr
  mov %rsp, host_stack(%rip)
  mov %ss, %eax  # 32-bit code needs its data segments
  mov %eax, %ds
  mov %eax, %es
  movq $0, host_has_branched(%rip)
  each_vector_and_mmx load
  pushq host_registers + 2432(%rip)
  popfq
  each_general load
  ljmpl *host_entry(%rip)

host_exit_branched:
  movq $1, host_has_branched(%rip)
host_exit:
  each_general save
  mov host_stack(%rip), %rsp
  pushfq
  popq host_registers + 2432(%rip)
  cld
  each_vector_and_mmx save
  cmpq $0, host_has_avx(%rip)
  je 1f
  vzeroupper
1:
  emms
  ldmxcsr host_default_mxcsr(%rip)
  .irp reg, r15,r14,r13,r12,rbp,rbx
    pop %\reg
  .endr
  ret
  .popsection
)");

namespace pipescope::x86 {
namespace {

static_assert(offsetof(x86::Registers, vector) == 256 && offsetof(x86::Registers, mmx) == 2304 &&
              offsetof(x86::Registers, flags) == 2432);

constexpr Address kSandbox = 0x5000'0000;  // always the same, so that recorded results hold
constexpr size_t kPage = 4096;
constexpr size_t kDataOffset = kPage + 1024;
constexpr size_t kBranchOffset = 64;
constexpr uint64_t kComparedFlags = kStatusFlags | 1 << 10;

// ldmxcsr, from an address that is relative in 64-bit code and absolute in 32-bit code.
constexpr std::array<uint8_t, 7> kPrologue{0x0f, 0xae, 0x15};
constexpr uint64_t kCode64 = 0x33, kCode32 = 0x23;  // Linux's segment selectors

sigjmp_buf recovery;

void on_fault(int signal) {
  siglongjmp(recovery, signal);
}

void catch_faults(void (*handler)(int)) {
  static std::array<char, 1 << 16> stack;
  const stack_t alternate{.ss_sp = stack.data(), .ss_size = stack.size()};
  sigaltstack(&alternate, nullptr);
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigaction(signal, &action, nullptr);
}

void write_jump(uint8_t* at, void (*target)(), Mode mode) {
  if (mode == Mode::bits32) {
    constexpr size_t kFarJumpBytes = 7;
    const uint64_t far_jump = 0xea | reinterpret_cast<uint64_t>(at + kFarJumpBytes) << 8 | kCode64 << 40;
    std::memcpy(at, &far_jump, kFarJumpBytes);
    at += kFarJumpBytes;
  }
  constexpr std::array<uint8_t, 6> kJumpThroughNextWord{0xff, 0x25};
  std::memcpy(at, kJumpThroughNextWord.data(), kJumpThroughNextWord.size());
  std::memcpy(at + kJumpThroughNextWord.size(), static_cast<void*>(&target), sizeof target);
}

template <class T>
std::span<const uint8_t> bytes_of(const T& value) {
  return {reinterpret_cast<const uint8_t*>(&value), sizeof value};
}

bool cpuid_bit(unsigned leaf, int reg, int bit) {
  std::array<unsigned, 4> answer{};
  return __get_cpuid_count(leaf, 0, &answer[0], &answer[1], &answer[2], &answer[3]) &&
         (answer[reg] >> bit & 1);
}

}  // namespace

bool host_has(const std::string& extension) {
  constexpr int kEbx = 1, kEcx = 2;
  const auto basic = [](int bit) { return cpuid_bit(1, kEcx, bit); };
  const auto extended = [](int bit) { return cpuid_bit(0x80000001, kEcx, bit); };
  const auto newer = [](int reg, int bit) { return cpuid_bit(7, reg, bit); };
  static const bool avx = __builtin_cpu_supports("avx");
  static const bool avx512 = __builtin_cpu_supports("avx512bw");
  static const std::map<std::string, bool> extensions{{"", true},
                                                      {"sse2", true},
                                                      {"sse3", basic(0)},
                                                      {"ssse3", basic(9)},
                                                      {"sse4.1", basic(19)},
                                                      {"sse4.2", basic(20)},
                                                      {"cx16", basic(13)},
                                                      {"popcnt", basic(23)},
                                                      {"movbe", basic(22)},
                                                      {"aes", basic(25)},
                                                      {"pclmul", basic(1)},
                                                      {"xsave", basic(27)},
                                                      {"rdrand", basic(30)},
                                                      {"avx", avx},
                                                      {"fma", avx && basic(12)},
                                                      {"f16c", avx && basic(29)},
                                                      {"lahf", extended(0)},
                                                      {"lzcnt", extended(5)},
                                                      {"prefetchw", extended(8)},
                                                      {"bmi1", newer(kEbx, 3)},
                                                      {"avx2", avx && newer(kEbx, 5)},
                                                      {"bmi2", newer(kEbx, 8)},
                                                      {"rdseed", newer(kEbx, 18)},
                                                      {"adx", newer(kEbx, 19)},
                                                      {"sha", newer(kEbx, 29)},
                                                      {"gfni", avx && newer(kEcx, 8)},
                                                      {"vaes", avx && newer(kEcx, 9)},
                                                      {"vpclmul", avx && newer(kEcx, 10)},
                                                      {"avx512f", avx512 && newer(kEbx, 16)},
                                                      {"avx512vl", avx512 && newer(kEbx, 31)},
                                                      {"avx512bw", avx512 && newer(kEbx, 30)},
                                                      {"avx512dq", avx512 && newer(kEbx, 17)},
                                                      {"avx512cd", avx512 && newer(kEbx, 28)},
                                                      {"avx512ifma", avx512 && newer(kEbx, 21)},
                                                      {"avx512vbmi", avx512 && newer(kEcx, 1)},
                                                      {"avx512vbmi2", avx512 && newer(kEcx, 6)},
                                                      {"avx512vpopcntdq", avx512 && newer(kEcx, 14)},
                                                      {"avx512bitalg", avx512 && newer(kEcx, 12)},
                                                      {"avx512vnni", avx512 && newer(kEcx, 11)}};
  return extensions.at(extension);
}

Sandbox::Sandbox(Mode mode)
    : mode_(mode),
      pages_(static_cast<uint8_t*>(mmap(std::bit_cast<void*>(kSandbox), 2 * kPage,
                                        PROT_READ | PROT_WRITE | PROT_EXEC,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0))) {
  if (pages_ == MAP_FAILED) throw std::runtime_error("cannot map the sandbox");
  const auto base = reinterpret_cast<Address>(pages_);
  image_.segments = {{.name = "code", .address = base, .size = kPage, .executable = true},
                     {.name = "data", .address = base + kPage, .size = kPage, .writable = true}};
  image_.target = &target(mode);
  host_code = base;
  host_entry = base | (mode == Mode::bits32 ? kCode32 : kCode64) << 32;
  host_has_avx = host_has("avx");
  host_has_avx512 = host_has("avx512bw");
  catch_faults(on_fault);
}

Sandbox::~Sandbox() {
  catch_faults(SIG_DFL);
  munmap(pages_, 2 * kPage);
}

Address Sandbox::instruction_address() const {
  return host_code + kPrologue.size();
}

Address Sandbox::branch_target() const {
  return host_code + kBranchOffset;
}

Address Sandbox::data_address() const {
  return host_code + kDataOffset;
}

void Sandbox::install(const program::Bytes& instruction) {
  length_ = instruction.size();
  std::memset(pages_, 0, 2 * kPage);
  std::memcpy(pages_, kPrologue.data(), kPrologue.size());
  const uint32_t mxcsr_address = kPage + (mode_ == Mode::bits32 ? host_code : -kPrologue.size());
  std::memcpy(pages_ + kPrologue.size() - sizeof mxcsr_address, &mxcsr_address, sizeof mxcsr_address);
  std::memcpy(pages_ + kPrologue.size(), instruction.data(), length_);
  write_jump(pages_ + kPrologue.size() + length_, host_exit, mode_);
  write_jump(pages_ + kBranchOffset, host_exit_branched, mode_);
  image_.segments[0].bytes.assign(pages_, pages_ + kPage);
  static const CpuIdentity cpu = x86::target().universal_cpu();
  machine_ = image_.target->machine(image_, cpu);
}

Outcome Sandbox::simulate(const State& state) {
  Machine& machine = *machine_;
  machine.set_registers(state.registers);
  machine.write(data_address(), state.data);
  machine.write(host_code + kPage, bytes_of(state.mxcsr));
  machine.jump(host_code);
  Outcome outcome{state};
  try {
    std::array<Executed, 2> executed;
    machine.run(executed, 0);
    outcome.first = executed[1];
    while (machine.next_address() == instruction_address()) machine.run({executed.data(), 1}, 0);
  } catch (const Fault& fault) {
    outcome.fault = fault.kind;
    return outcome;
  }
  outcome.has_branched = machine.next_address() != instruction_address() + length_;
  if (outcome.has_branched && machine.next_address() != branch_target())
    outcome.fault = Fault::Kind::wild_jump;
  outcome.state.registers = machine.registers();
  outcome.state.registers.flags &= kComparedFlags;
  std::memcpy(outcome.state.data.data(), machine.read(data_address(), kDataSize).data(), kDataSize);
  return outcome;
}

Outcome Sandbox::run_on_host(const State& state) {
  host_registers = state.registers;
  std::memcpy(pages_ + kDataOffset, state.data.data(), kDataSize);
  std::memcpy(pages_ + kPage, &state.mxcsr, sizeof state.mxcsr);
  // A signal handler starts with the default MXCSR and an empty x87 stack, and the jump out of it keeps
  // those.
  switch (sigsetjmp(recovery, 0)) {
    case 0:
      break;
    case SIGFPE:
      return {state, false, Fault::Kind::divide_error};
    case SIGILL:
      return {state, false, Fault::Kind::unsupported};
    default:
      return {state, false, Fault::Kind::misaligned_access};
  }
  host_enter();
  Outcome outcome{{host_registers, {}, state.mxcsr}, host_has_branched != 0};
  if (mode_ == Mode::bits32) {
    // What 32-bit code cannot see is undefined afterwards.
    for (size_t i = 0; i < 16; ++i) {
      uint64_t& reg = outcome.state.registers.general.at(i);
      reg = i < 8 ? static_cast<uint32_t>(reg) : state.registers.general.at(i);
      if (i >= 8) outcome.state.registers.vector.at(i) = state.registers.vector.at(i);
    }
  }
  outcome.state.registers.flags &= kComparedFlags;
  std::memcpy(outcome.state.data.data(), pages_ + kDataOffset, kDataSize);
  return outcome;
}

}  // namespace pipescope::x86
