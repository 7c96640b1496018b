#include "targets/x86/machine.h"

#include <gmock/gmock.h>

#include "../support/error_message.h"
#include "program/plan.h"
#include "targets/x86/registers.h"
#include "targets/x86/target.h"

namespace pipescope::x86 {
namespace {

using enum x86::GeneralRegister;
using program::Bytes;
using testing::HasSubstr;

constexpr Address kCode = 0x10000, kData = 0x20000, kTable = 0x30000, kMissing = 0x40000;

// A Machine about to run `code`, which is line 3 of a.s. rsi points to data, rdi to a read-only table.
struct Guest {
  explicit Guest(const Bytes& code, const CpuIdentity& cpu = x86::target().universal_cpu())
      : image{.target = &target(),
              .segments = {{".text", kCode, code.size(), code, false, true},
                           {"data", kData, 4096, {1, 2, 3, 4}, true, false},
                           {"table", kTable, 4096, {}, false, false}},
              .symbols = {{.name = "printf", .address = kMissing, .is_undefined = true}},
              .lines = {{kCode, {.file = "a.s", .number = 3}}},
              .thread_block = kData},
        owned(make_machine(image, cpu)),
        end(kCode + code.size()) {
    set(rsi, kData);
    set(rdi, kTable);
    set(rsp, kData + 2048);
    machine.jump(kCode);
  }

  void set(int reg, uint64_t value) {
    x86::Registers registers = machine.registers();
    registers.general[reg] = value;
    machine.set_registers(registers);
  }

  uint64_t get(int reg) const { return machine.registers().general[reg]; }

  std::vector<Executed> run() {
    std::vector<Executed> executed(100);
    executed.resize(machine.run(executed, end));
    return executed;
  }

  std::string fault(Fault::Kind kind) {
    try {
      run();
    } catch (const Fault& fault) {
      EXPECT_EQ(fault.kind, kind);
      return fault.what();
    }
    return "(no fault)";
  }

  program::Image image;
  std::unique_ptr<Machine> owned;
  Machine& machine = *owned;
  Address end;
};

TEST(Machine, ReportsEachExecutionOfALoop) {
  Guest guest({0x01, 0x0e, 0xff, 0xc9, 0x75, 0xfa});  // top: add [rsi],ecx; dec ecx; jnz top
  guest.set(rcx, 3);
  const std::vector<Executed> executed = guest.run();
  ASSERT_EQ(executed.size(), 9);
  EXPECT_EQ(executed[3].instruction, executed[0].instruction);
  EXPECT_EQ(executed[8].instruction->id, 2);
  EXPECT_EQ(executed[0].load_address, kData);
  EXPECT_EQ(executed[0].store_address, kData);
  EXPECT_TRUE(executed[2].taken);
  EXPECT_EQ(executed[2].next_address, kCode);
  EXPECT_FALSE(executed[8].taken);
  EXPECT_EQ(guest.machine.read(kData, 1), Bytes{1 + 3 + 2 + 1});
  EXPECT_EQ(guest.image.segments[1].bytes[0], 1);
}

TEST(Machine, ReportsEachElementOfARepeatedString) {
  Guest guest({0xf3, 0x48, 0xa5});  // rep movsq
  guest.set(rdi, kData + 64);
  guest.set(rcx, 3);
  const std::vector<Executed> executed = guest.run();
  ASSERT_EQ(executed.size(), 3);
  EXPECT_EQ(executed[2].load_address, kData + 16);
  EXPECT_EQ(executed[2].store_address, kData + 80);
}

TEST(Machine, SeesAllOfALargeSegmentAndKeepsWhatItWrote) {
  program::Segment large{"large", 0x100010, 1 << 20, Bytes(100'000), true, false};
  for (size_t i = 0; i < large.bytes.size(); ++i) large.bytes[i] = i % 251;
  const Bytes code{0xfe, 0x06, 0x48, 0xff, 0xc6, 0xeb, 0xf9};  // top: inc byte ptr [rsi]; inc rsi; jmp top
  const program::Image image{.target = &target(),
                             .segments = {{".text", kCode, code.size(), code, false, true}, large}};
  const auto owned = make_machine(image, {});
  Machine& machine = *owned;
  x86::Registers registers;
  registers.general[rsi] = large.address;
  machine.set_registers(registers);
  machine.jump(kCode);
  std::vector<Executed> executed(3 * 50'000);
  machine.run(executed, 0);
  Bytes expected = large.bytes;
  for (size_t i = 0; i < 50'000; ++i) ++expected[i];
  expected.resize(large.size);
  EXPECT_TRUE(machine.read(large.address, large.size) == expected);
}

TEST(Machine, RefusesSelfModifyingCode) {
  const Bytes code{0x88, 0x05, 0x20, 0,    0,    0,
                   0x88, 0x05, 0xf4, 0xff, 0xff, 0xff};  // stores past, then into, itself
  const program::Image image{.target = &target(), .segments = {{".text", kCode, 64, code, true, true}}};
  const auto owned = make_machine(image, {});
  Machine& machine = *owned;
  machine.jump(kCode);
  std::array<Executed, 1> executed;
  machine.run(executed, 0);
  EXPECT_THAT(error_message([&] { machine.run(executed, 0); }), HasSubstr("self-modifying code"));
}

TEST(Machine, FindsTheThreadBlockThroughFs) {
  Guest guest({0x64, 0x0f, 0xb6, 0x04, 0x25, 2, 0, 0, 0});  // movzx eax,byte ptr fs:[2]
  guest.run();
  EXPECT_EQ(guest.get(rax), 3);
}

TEST(Machine, RunsCodeThatItsUserHasRewritten) {
  Guest guest({0xb0, 1});  // mov al,1
  guest.run();
  guest.machine.write(kCode + 1, Bytes{7});
  guest.machine.jump(kCode);
  guest.run();
  EXPECT_EQ(guest.get(rax), 7);
}

TEST(Machine, FaultsNamePlaceInstructionAndCause) {
  using enum Fault::Kind;
  EXPECT_EQ(Guest({0x8b, 0x03}).fault(wild_access),
            "a.s:3: `mov eax, [rbx]` reads 4 bytes at 0x0, outside guest memory");
  EXPECT_THAT(Guest({0x89, 0x07}).fault(wild_access), HasSubstr("in table, which is read-only"));
  EXPECT_THAT(Guest({0x8b, 0x86, 0xfd, 0x0f, 0, 0}).fault(wild_access),
              HasSubstr("just past the end of data"));
  EXPECT_THAT(Guest({0x0f, 0x58, 0x46, 0x04}).fault(misaligned_access), HasSubstr("aligned to 16 bytes"));
  EXPECT_THAT(Guest({0xf7, 0xf3}).fault(divide_error), HasSubstr("`div ebx` divides by zero"));
  EXPECT_THAT(Guest({0x0f, 0x05}).fault(system_call), HasSubstr("a.s:3: `syscall` makes a system call"));
  EXPECT_THAT(Guest({0x0f, 0x0b}).fault(unsupported), HasSubstr("`ud2` stops the program"));
  EXPECT_THAT(Guest({0xd9, 0xe8}).fault(unsupported), HasSubstr("a.s:3: `fld1` is an x87"));
  EXPECT_THAT(Guest({0xff, 0xe6}).fault(wild_jump),
              HasSubstr("a.s:3: `jmp rsi` goes to 0x20000, where there is no code"));
  EXPECT_THAT(Guest({0xe8, 0xfb, 0xff, 0x02, 0}).fault(wild_jump),
              HasSubstr("printf, which nothing defines"));
}

TEST(Machine, AnAddressAbove4GiBIsNotItsLowHalf) {
  Guest guest(
      {0x8b, 0x06, 0x48, 0x0f, 0xba, 0xee, 0x20, 0xeb, 0xf7});  // top: mov eax,[rsi]; bts rsi,32; jmp top
  EXPECT_THAT(guest.fault(Fault::Kind::wild_access), HasSubstr("0x100020000"));
  EXPECT_EQ(guest.machine.next_address(), kCode);
}

TEST(Machine, ForgivenAccessesChangeNothing) {
  Guest guest(
      {0x89, 0x37, 0x8b, 0x03, 0x0f, 0x58, 0x46, 0x04});  // mov [rdi],esi; mov eax,[rbx]; addps xmm0,[rsi+4]
  guest.machine.forgive_wild_accesses();
  EXPECT_EQ(guest.run().size(), 3);
  EXPECT_EQ(guest.machine.read(kTable, 4), Bytes(4));
}

TEST(Machine, AMaskedLaneCannotFault) {
  Guest guest({0xc4, 0xe2, 0x7d, 0x2c, 0x0b});  // vmaskmovps ymm1,ymm0,[rbx]
  EXPECT_EQ(guest.run().size(), 1);
}

TEST(Machine, CpuidAnswersAsTheModelledCpu) {
  const CpuIdentity zen{
      .vendor = "AuthenticAMD", .family = 0x19, .model = 0x21, .extensions = {"sse3", "aes", "avx2"}};
  const auto ask = [&](uint32_t leaf) {
    Guest guest({0x0f, 0xa2}, zen);
    guest.set(rax, leaf);
    guest.run();
    EXPECT_TRUE(guest.machine.has_executed_cpuid());
    return guest.machine.registers().general;
  };
  EXPECT_EQ(ask(0)[rbx], 0x68747541);  // "Auth"
  EXPECT_EQ(ask(0)[rcx], 0x444d4163);  // "cAMD"
  EXPECT_EQ(ask(0)[rax], 7);
  EXPECT_EQ(ask(1)[rax], 0xa20f10);
  EXPECT_EQ(ask(1)[rcx], 1 | 1 << 25);
  EXPECT_EQ(ask(7)[rbx], 1 << 5);
}

TEST(Machine, TimeAndRandomNumbersAreTheSameOnEveryRun) {
  const Bytes code{0x0f, 0x31, 0x89, 0xc1, 0x0f,
                   0x31, 0x48, 0x0f, 0xc7, 0xf3};  // rdtsc; mov ecx,eax; rdtsc; rdrand rbx
  Guest first(code), second(code);
  first.run();
  second.run();
  EXPECT_EQ(first.machine.registers(), second.machine.registers());
  EXPECT_GT(first.get(rax), first.get(rcx));
  EXPECT_NE(first.get(rbx), 0);
  EXPECT_TRUE(first.machine.registers().flags & kCarry);
}

}  // namespace
}  // namespace pipescope::x86
