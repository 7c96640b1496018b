// Hints, fences, traps, and questions about the machine, whose answers are the same on every run.
#include "targets/guest/trap.h"
#include "targets/x86/families/cpuid.h"
#include "targets/x86/families/integers.h"

namespace pipescope::x86 {
namespace {

void put_edx_eax(Cpu& cpu, uint64_t value) {
  cpu.general[rax] = uint32_t(value);
  cpu.general[rdx] = value >> 32;
}

void cpuid(Prepared& op) {
  Cpu& cpu = op.cpu;
  const CpuidAnswer answer = answer_cpuid(cpu.identity, cpu.general[rax], cpu.general[rcx]);
  for (const GeneralRegister reg : {rax, rcx, rdx, rbx}) cpu.general[reg] = answer[reg];
  cpu.has_executed_cpuid = true;
}

void xgetbv(Prepared& op) {
  constexpr uint64_t kX87AndSse = 3, kAvx = 4, kAvx512 = 0xe0;
  put_edx_eax(op.cpu, kX87AndSse | (op.cpu.identity.has("avx") ? kAvx : 0) |
                          (op.cpu.identity.has("avx512f") ? kAvx512 : 0));
  op.cpu.has_executed_cpuid = true;
}

// The executor knows nothing of time, so the counter only promises to go up.
void rdtsc(Prepared& op) {
  put_edx_eax(op.cpu, op.cpu.time_stamp += 100);
}

void rdtscp(Prepared& op) {
  rdtsc(op);
  op.cpu.general[rcx] = 0;
}

void rdrand(Prepared& op) {
  op.set_value(0, op.cpu.entropy.next());
  op.cpu.flags.set_bits(kCarry);
}

Meaning trap(Handler handler) {
  return {
      .handlers = {handler, handler, handler, handler}, .accesses_memory_itself = true, .always_traps = true};
}

}  // namespace

void add_system(Catalogue& c) {
  c.add(
      "nop pause endbr32 endbr64 rdsspd rdsspq lfence sfence mfence emms clflush prefetch prefetchw "
      "prefetchnta prefetcht0 prefetcht1 prefetcht2",
      [](Prepared& /*unused*/) {});
  c.add("cpuid", cpuid);
  c.add("xgetbv", xgetbv);
  c.add("rdtsc", rdtsc);
  c.add("rdtscp", rdtscp);
  c.add("rdrand rdseed", rdrand);

  c.add("syscall sysenter int", trap([](Prepared& /*unused*/) {
          throw Trap(Fault::Kind::system_call,
                     "makes a system call, and there is no operating system to answer it");
        }));
  c.add("ud0 ud1 ud2 int1 int3 hlt", trap([](Prepared& /*unused*/) {
          throw Trap(Fault::Kind::unsupported, "stops the program with a trap");
        }));
}

}  // namespace pipescope::x86
