// Every operation, branch condition, load and store, against qemu-alpha.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstring>

#include "program/load.h"
#include "run/trace.h"
#include "support/output_file.h"
#include "support/random.h"
#include "targets/alpha/assembler.h"
#include "targets/alpha/operations.h"

namespace pipescope::alpha {

namespace {

constexpr size_t kCases = 300;
constexpr size_t kOperands = 3;  // words in a case

// Each piece leaves a result in $3. It starts with a, b and c in $1 to $3, and also in memory at $16.
std::vector<std::string> pieces() {
  std::vector<std::string> all = {"lda $3,-1234($1)", "ldah $3,-1234($1)", "ldq_u $3,13($16)",
                                  "addq $31,$2,$3", "addq $1,$2,$31"};
  for (const Operation& operation : operations()) {
    const std::string_view name = operation.mnemonic;
    const bool is_unary =
        name.starts_with("sext") || name.starts_with("ct") || name.find("pk") != std::string_view::npos;
    all.push_back(fmt::format("{} {}$2,$3", name, is_unary ? "" : "$1,"));
    if (is_unary || name == "perr") continue;
    for (const int literal : {0, 5, 63, 200}) all.push_back(fmt::format("{} $1,{},$3", name, literal));
  }
  for (const Condition& condition : conditions())
    all.push_back(fmt::format("{} $1,1f\n mov $2,$3\n1:", condition.mnemonic));
  for (const Transfer& transfer : transfers()) {
    if (transfer.mnemonic.ends_with("_c")) continue;
    const int offset = 8 - transfer.bytes;
    all.push_back(transfer.is_store ? fmt::format("stq $3,0($17)\n {} $1,{}($17)\n ldq $3,0($17)",
                                                  transfer.mnemonic, offset)
                                    : fmt::format("{} $3,{}($16)", transfer.mnemonic, offset));
  }
  for (const std::string size : {"l", "q"})
    all.push_back(fmt::format(
        "stq $3,0($17)\n ld{0}_l $4,0($17)\n st{0}_c $1,0($17)\n ldq $3,0($17)\n addq $3,$1,$3", size));
  return all;
}

// all(in, out, cases)
std::string function_of(const std::vector<std::string>& all) {
  std::string text = ".arch ev67\n.text\n.globl all\nall:\n";
  for (const std::string& piece : all)
    text += fmt::format(
        " ldq $1,0($16)\n ldq $2,8($16)\n ldq $3,16($16)\n {}\n stq $3,0($17)\n lda $17,8($17)\n", piece);
  return text + " lda $16,24($16)\n subq $18,1,$18\n bne $18,all\n ret\n";
}

std::vector<uint64_t> operands() {
  Random random(1);
  std::vector<uint64_t> words(kOperands * kCases);
  for (uint64_t& word : words) {
    const uint64_t power = uint64_t{1} << random.below(64);
    const std::array<uint64_t, 10> edges = {0,
                                            1,
                                            ~uint64_t{0},
                                            power,
                                            power - 1,
                                            -power,
                                            random.below(70),
                                            0x8000'0000,
                                            uint64_t{1} << 63,
                                            0x807f'ff00'0180'7fff};
    word = random.below(2) == 0 ? random.next() : edges.at(random.below(edges.size()));
  }
  return words;
}

std::string run_under_qemu(const std::string& function, const std::string& input, size_t output_bytes) {
  const TemporaryFolder folder;
  write_file_atomically(folder.path() / "all.s", function);
  write_file_atomically(folder.path() / "main.c", fmt::format(R"(#include <stdio.h>
    long in[{0} / 8], out[{1} / 8];
    void all(long*, long*, long);
    int main(void) {{ fread(in, 1, {0}, stdin); all(in, out, {2}); fwrite(out, 1, {1}, stdout); }})",
                                                              input.size(), output_bytes, kCases));
  const ProcessResult built = run_tool(cross_tool("gcc"), {"main.c", "all.s"}, {.folder = folder.path()});
  EXPECT_TRUE(built.succeeded()) << built.errors;
  return run_tool({{"qemu-alpha"}, "qemu-user"}, {"-cpu", "ev67", "-L", "/usr/alpha-linux-gnu", "a.out"},
                  {.input = input, .folder = folder.path(), .memory_limit = uint64_t{1} << 62})
      .output;
}

TEST(AlphaExecutor, ComputesWhatQemuComputes) {
  const std::vector<std::string> all = pieces();
  const std::vector<uint64_t> words = operands();
  program::Bytes input(8 * words.size());
  std::memcpy(input.data(), words.data(), input.size());
  const size_t size = 8 * all.size() * kCases;
  const std::string expected = run_under_qemu(function_of(all), {input.begin(), input.end()}, size);
  ASSERT_EQ(expected.size(), size);

  const program::LoadOptions options{
      .function = "all", .args = "in=buf,out=buf,n", .instruction_set = "alpha"};
  const program::Program program = program::load_text(function_of(all), "all.s", options).at(0);
  const program::Bytes actual = run::evaluate(program, {{"in", input}}, kCases, {{"out", size}}).at("out");
  for (size_t result = 0; result < size / 8; ++result) {
    const uint64_t* given = &words[result / all.size() * kOperands];
    ASSERT_EQ(std::memcmp(&actual[8 * result], &expected[8 * result], 8), 0) << fmt::format(
        "{} on {:#x}, {:#x} and {:#x}", all[result % all.size()], given[0], given[1], given[2]);
  }
}

}  // namespace

}  // namespace pipescope::alpha
