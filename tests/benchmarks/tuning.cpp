// The figures of docs/tuning.md. Usage: tuning [cost] [random] [rounds] [libraries]
#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "analysis/tune/evaluator.h"
#include "api/simulator.h"
#include "support/data_folder.h"
#include "support/output_file.h"
#include "support/process.h"
#include "support/text.h"

namespace pipescope {
namespace {

namespace fs = std::filesystem;

struct Kernel {
  std::string name;
  program::LoadOptions options;
};

api::Simulator& simulator() {
  static api::Simulator one;
  return one;
}

api::Models model_named(const std::string& cpu) {
  Diagnostics none;
  return simulator().models({{cpu}}, none);
}

double cycles_of(const program::Program& program, const model::Model& model) {
  return analysis::predict(run::plan(program, model.cpu.as_seen()), model).cycles_per_unit;
}

api::Tuned tuned(const Kernel& kernel, const std::string& cpu, double seconds, bool measures) {
  api::TuneRequest request{.output = "tuned.s", .budget = {.seconds = seconds}, .measures = measures};
  request.kernels = {{kernel.name}, kernel.options};
  request.cpus = {{cpu}};
  return simulator().tune(request).value;
}

// Gives a kernel's hot blocks random legal orders.
class Shuffler {
 public:
  Shuffler(const Kernel& kernel, const model::Model& model) {
    analysis::Planner original(program::load(kernel.name, kernel.options).front());
    editable_.emplace(kernel.name, kernel.options, original.program(),
                      tune::hot_addresses(tune::profiles_of(original, {&model})), false);
    draft_ = tune::open_draft(*editable_, editable_->assembly().source.text,
                              {.output = "shuffled.s", .models = {&model}});
  }

  const program::Editable& editable() const { return *editable_; }
  const tune::Draft& draft() const { return *draft_; }

  std::vector<tune::Code> orders(uint64_t seed) const {
    Random random(seed);
    std::vector<tune::Code> all;
    for (const auto& block : draft_->blocks()) {
      tune::Code& code = all.emplace_back(block->as_written());
      tune::schedule(code, *block, 0, code.size(), {std::vector<int>(code.size())},
                     {.height = 0, .readiness = 0, .noise = 1}, random);
    }
    return all;
  }

  program::SourceText source(uint64_t seed) {
    program::SourceText text = editable_->assembly().source;
    text.text = draft_->text_with(orders(seed));
    return text;
  }

 private:
  std::optional<program::Editable> editable_;
  std::unique_ptr<tune::Draft> draft_;
};

template <typename Work>
double seconds_for_each(int count, const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < count; ++i) work(i);
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
}

void cost_of_a_trial() {
  std::string text = ".intel_syntax noprefix\n";
  for (int lane = 0; lane < 10; ++lane)
    text += fmt::format("mov rax,[rsi+{0}]\nimul rax,rbx\nadd r{1},rax\nrol r{1},13\nxor r{1},rcx\n",
                        8 * lane, 8 + lane % 8);
  for (const auto& [cpu, llvm_name] :
       {std::pair{"core2", "core2"}, {"skylake", "skylake"}, {"zen4", "znver4"}}) {
    const api::Models models = model_named(cpu);
    const Shuffler shuffler({"-", {.input = text}}, models->front());
    tune::Evaluator evaluator(shuffler.draft().profiles().front(), *shuffler.draft().blocks().front());
    const double ours = seconds_for_each(2000, [&](int seed) {
      evaluator.cycles(shuffler.orders(seed).front(), tune::Evaluator::Length::brief);
    });
    const double theirs = seconds_for_each(40, [&, name = std::string(llvm_name)](int) {
      run_tool({{"llvm-mca-19", "llvm-mca"}, "llvm-19"}, {"-mcpu=" + name}, {.input = text});
    });
    fmt::print("{}: a trial takes {:.0f} µs and llvm-mca {:.1f} ms, or {:.0f} times as long\n", cpu,
               1e6 * ours, 1e3 * theirs, theirs / ours);
  }
}

void against_random_orders() {
  const std::vector<Kernel> kernels = {{"libxxhash.a", {.function = "XXH64", .args = "buf,n*32+64,0"}},
                                       {"libxxhash.a", {.function = "XXH32", .args = "buf,n*16+64,0"}},
                                       {"libgmp.a", {.function = "__gmpn_lshift", .args = "buf,buf,n,13"}},
                                       {"tests/benchmarks/kernels/lookups.s"},
                                       {"docs/examples/hash-split.s", {.args = "buf,n*4"}}};
  for (const Kernel& kernel : kernels) {
    for (const char* cpu : {"k8", "prescott", "core2", "zen4"}) {
      const api::Models models = model_named(cpu);
      Shuffler shuffler(kernel, models->front());
      double best = HUGE_VAL;
      for (uint64_t seed = 0; seed < 200; ++seed)
        best = std::min(best,
                        cycles_of(shuffler.editable().load(shuffler.source(seed)).front(), models->front()));
      const api::Tuned result = tuned(kernel, cpu, 2, false);
      fmt::print("{} on {}: as written {:.2f}, best of 200 {:.2f}, tuned {:.2f}\n",
                 result.first.program().name, cpu, result.first.results[0].prediction->cycles_per_unit, best,
                 result.second.results[0].prediction->cycles_per_unit);
    }
  }
}

void from_bad_orders() {
  for (const std::string workload : {"aes/aes-ttable", "camellia/camellia", "sha2/sha256"}) {
    for (const std::string& cpu : api::classic_cpus()) {
      const TemporaryFolder folder;
      fs::copy(data_folder() / "workloads", folder.path(), fs::copy_options::recursive);
      const Kernel kernel{folder.path() / (workload + ".toml")};
      const api::Models models = model_named(cpu);
      Shuffler shuffler(kernel, models->front());
      const double built_in = cycles_of(program::load(kernel.name).front(), models->front());

      double worst = 0;
      program::SourceText bad;
      for (uint64_t seed = 0; seed < 4; ++seed) {
        const program::SourceText source = shuffler.source(seed);
        const double cycles = cycles_of(shuffler.editable().load(source).front(), models->front());
        if (cycles > worst) std::tie(worst, bad) = std::pair(cycles, source);
      }
      write_file_atomically(folder.path() / (workload + ".s"), bad.text);
      const double cycles = tuned(kernel, cpu, 10, false).second.results[0].prediction->cycles_per_unit;
      fmt::print("{} on {}: built in {:.1f}, shuffled {:.1f}, tuned {:.1f} ({:+.1f}%)\n", workload, cpu,
                 built_in, worst, cycles, 100 * (cycles / built_in - 1));
    }
  }
}

void libraries_on_this_machine() {
  const std::vector<Kernel> kernels = {
      {"libxxhash.a", {.function = "XXH64", .args = "buf,n*32+64,0"}},
      {"libxxhash.a", {.function = "XXH32", .args = "buf,n*16+64,0"}},
      {"libz.a", {.function = "adler32_z", .args = "1,buf,n*16+64"}},
      {"libz.a", {.function = "crc32_z", .args = "1,buf,n*40+80"}},
      {"libgmp.a", {.function = "__gmpn_addmul_1", .args = "buf,buf,n,13"}},
      {"libgmp.a", {.function = "__gmpn_lshift", .args = "buf,buf,n,13"}},
      {"libsodium.a", {.function = "crypto_shorthash_siphash24", .args = "zero,buf,n*8,buf"}},
      {"libsodium.a", {.function = "crypto_core_salsa20", .args = "zero,buf,buf,buf"}},
      {"libsodium.a", {.function = "crypto_core_hchacha20", .args = "zero,buf,buf,buf"}},
      {"libcrypto.a", {.function = "ossl_md5_block_asm_data_order", .args = "buf,buf,n"}}};
  for (const Kernel& kernel : kernels) {
    const api::Tuned result = tuned(kernel, "host", 10, true);
    fmt::print("{}: {}\n", kernel.options.function,
               result.measured.empty()
                   ? "unchanged"
                   : fmt::format("{:.2f} to {:.2f} cycles", result.measured[0].cycles_per_unit,
                                 result.measured[1].cycles_per_unit));
  }
}

}  // namespace
}  // namespace pipescope

int main(int count, char** words) try {
  using namespace pipescope;
  const auto wants = [&](std::string_view part) {
    return count == 1 || std::count(words + 1, words + count, part) != 0;
  };
  if (wants("cost")) cost_of_a_trial();
  if (wants("random")) against_random_orders();
  if (wants("rounds")) from_bad_orders();
  if (wants("libraries")) libraries_on_this_machine();
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
