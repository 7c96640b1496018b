#include "run/equivalence.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "run/outputs/runs.h"
#include "support/error.h"
#include "support/wording.h"

namespace pipescope::run {
namespace {

constexpr int kTrials = 16;
// Between these numbers, edge trials go on until they have cost as much as so many instructions.
constexpr int kFewestEdgeTrials = 32;
constexpr int kMostEdgeTrials = 1000;
constexpr uint64_t kEdgeTrialsWork = 10'000'000;

Register result_named(const std::string& name, const Target& target) {
  if (name == "float" || name == "double")
    return {RegisterFile::vector, 0, static_cast<uint8_t>(name == "float" ? 4 : 8)};
  if (const Register reg = target.register_named(name); reg && !reg.is_high_byte) return reg;
  throw InputError("--result " + name +
                   ": expected a register, such as rax, eax or xmm0, or float or double");
}

double real_in(const program::Bytes& bytes) {
  float single = 0;
  double wide = 0;
  if (bytes.size() == sizeof single) {
    std::memcpy(&single, bytes.data(), sizeof single);
    return single;
  }
  std::memcpy(&wide, bytes.data(), sizeof wide);
  return wide;
}

// Random bytes soon drive any sum to infinity or NaN, and that two have got there says nothing.
bool has_overflowed_alike(const Output& output) {
  if (!output.is_real) return false;
  const double first = real_in(output.first);
  const double second = real_in(output.second);
  return (std::isnan(first) && std::isnan(second)) || (std::isinf(first) && first == second);
}

// Gives B the value of A wherever the two are close enough.
Output with_tolerance(Output output, double tolerance) {
  const size_t width = output.is_real ? output.first.size() : output.real_bytes;
  for (size_t at = 0; tolerance > 0 && width != 0 && at + width <= output.first.size(); at += width) {
    const auto own = output.first.begin() + at;
    const auto other = output.second.begin() + at;
    const double first = real_in({own, own + width});
    const double second = real_in({other, other + width});
    if (std::isfinite(first - second) &&
        std::abs(first - second) <= tolerance * std::max(std::abs(first), std::abs(second)))
      std::copy_n(own, width, other);
  }
  return output;
}

// A register as a number; memory from the first byte that differs.
std::string difference(const Output& output) {
  if (output.is_real) {
    return fmt::format("{} is {} in A and {} in B", output.name, real_in(output.first),
                       real_in(output.second));
  }
  if (output.is_number) {
    return fmt::format("{} is {} in A and {} in B", output.name, number_text(output.first),
                       number_text(output.second));
  }
  const size_t at = std::ranges::mismatch(output.first, output.second).in1 - output.first.begin();
  const size_t count = std::min<size_t>(8, output.first.size() - at);
  return fmt::format("{}, from byte {}, is {:02x} in A and {:02x} in B", output.name,
                     static_cast<int64_t>(at) - output.origin,
                     fmt::join(std::span(output.first).subspan(at, count), ""),
                     fmt::join(std::span(output.second).subspan(at, count), ""));
}

// Adds one output to what has been found so far. The first difference stands.
void weigh(Agreement& agreement, const Output& output, const Runs& runs) {
  if (agreement.outcome == Agreement::Outcome::different) return;
  if (std::ranges::count(agreement.compared, output.name) == 0) agreement.compared.push_back(output.name);
  if (output.first == output.second) return;
  agreement.outcome = Agreement::Outcome::different;
  agreement.detail = runs.circumstances + difference(output);
}

// Registers start at zero, so one that is still zero in both is no sign of a result.
bool is_untouched(const Output& output) {
  return output.first == output.second && std::ranges::count(output.first, 0) == std::ssize(output.first);
}

// Once all trials are in. If the functions agree wherever a result could be, it does not matter which is the
// result. A difference there may be in mere scratch, unless they leave nothing else behind and it is in the
// lowest byte, which every integer type has.
Agreement with_possible_results(Agreement agreement, const Agreement& possible, bool lowest_byte_differs) {
  const bool differs = possible.outcome == Agreement::Outcome::different;
  std::string remark;
  if (!agreement.compared.empty()) {
    if (!differs) return agreement;
    remark = "they differ where a return value would be, which counts only with --result";
  } else if (lowest_byte_differs && possible.compared.size() == 1) {
    agreement.outcome = possible.outcome;
    agreement.compared = possible.compared;
    agreement.detail = possible.detail;
    agreement.inputs = possible.inputs;
    remark = "taken as the return value, as they write nothing else";
  } else if (differs) {
    agreement.outcome = Agreement::Outcome::not_compared;
    agreement.detail = fmt::format(
        "it is not known where they return their result; {}; if that is the result, name it with --result",
        possible.detail);
    agreement.inputs = possible.inputs;
    return agreement;
  } else {
    agreement.compared = possible.compared;
    remark = "taken as the return value; --result names another";
  }
  agreement.detail += (agreement.detail.empty() ? "" : "; ") + remark;
  return agreement;
}

void add_new(std::vector<std::string>& names, const std::vector<std::string>& more) {
  for (const std::string& name : more) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
}

// Gathers the evidence, trial by trial.
class Judge {
 public:
  Judge(KernelPair& kernels, bool are_snippets, const ComparisonOptions& options)
      : kernels_(kernels),
        are_snippets_(are_snippets),
        has_named_results_(!options.results.empty()),
        tolerance_(options.tolerance) {
    agreement_.tolerance = tolerance_;
  }

  bool has_found_difference() const { return agreement_.outcome == Agreement::Outcome::different; }
  bool has_run_any() const { return agreement_.trials != 0; }

  void try_inputs(const TrialInputs& inputs) {
    const Runs runs = kernels_.run(inputs);
    if (runs.ending == Runs::Ending::unusable) {
      if (agreement_.skipped_trials++ == 0) agreement_.skipped_because = runs.fault;
      return;
    }
    ++(inputs.has_edge_values() ? agreement_.edge_trials : agreement_.trials);
    if (runs.ending == Runs::Ending::second_faults) {
      differ(fmt::format("{}B faults and A does not ({})", runs.circumstances, runs.fault));
    } else {
      weigh_outputs(runs);
      weigh_convention(runs);
    }
    if (has_found_difference()) {
      agreement_.inputs = kernels_.inputs_read();
    } else {
      weigh_possible_results(runs);
    }
  }

  Agreement verdict() const {
    if (has_found_difference()) return agreement_;
    if (!possible_.compared.empty())
      return with_possible_results(agreement_, possible_, lowest_byte_differs_);
    if (!agreement_.compared.empty()) return agreement_;
    Agreement none = agreement_;
    none.outcome = Agreement::Outcome::not_compared;
    none.detail = none.detail.empty() ? why_nothing_ : why_nothing_ + " (" + none.detail + ")";
    if (!has_run_any())
      none.detail = fmt::format("they cannot run on the same random inputs ({})", none.skipped_because);
    return none;
  }

 private:
  void differ(std::string detail) {
    agreement_.outcome = Agreement::Outcome::different;
    agreement_.detail = std::move(detail);
  }

  void weigh_outputs(const Runs& runs) {
    if (!runs.left_out.empty()) agreement_.detail = runs.left_out;
    for (const Output& output : runs.outputs) {
      if (has_overflowed_alike(output)) {
        why_nothing_ = output.name + " is infinite or NaN in every trial";
        continue;
      }
      weigh(agreement_, with_tolerance(output, tolerance_), runs);
      if (!has_found_difference()) continue;
      if (are_snippets_ && output.is_number && !has_named_results_)
        agreement_.detail += " (if that is no result, name the registers that are with --result)";
      return;
    }
  }

  // What A destroys too may be part of a private convention, so it is told but is no difference.
  void weigh_convention(const Runs& runs) {
    agreement_.has_checked_convention = !are_snippets_;
    add_new(agreement_.first_destroys, runs.first_destroys);
    add_new(agreement_.second_destroys, runs.second_destroys);
    std::vector<std::string> only_second = runs.second_destroys;
    for (const std::string& name : agreement_.first_destroys) std::erase(only_second, name);
    if (only_second.empty() || has_found_difference()) return;
    differ(fmt::format("{}B does not preserve {}, as A does and the calling convention requires",
                       runs.circumstances, listed(only_second)));
  }

  void weigh_possible_results(const Runs& runs) {
    const Agreement::Outcome before = possible_.outcome;
    for (const Output& output : runs.possible_results) {
      if (!is_untouched(output)) weigh(possible_, output, runs);
      lowest_byte_differs_ |= runs.has_unknown_type && output.first.size() <= sizeof(uint64_t) &&
                              output.first.front() != output.second.front();
    }
    if (possible_.outcome != before) possible_.inputs = kernels_.inputs_read();
  }

  KernelPair& kernels_;
  bool are_snippets_;
  bool has_named_results_;
  double tolerance_;
  Agreement agreement_{.outcome = Agreement::Outcome::same};
  Agreement possible_{.outcome = Agreement::Outcome::same};
  bool lowest_byte_differs_ = false;
  std::string why_nothing_ = "they write nothing in common; name a register with --result";
};

}  // namespace

std::string KernelInput::text(size_t most_bytes) const {
  if (is_number) return number_text(bytes);
  const size_t shown = std::min(most_bytes, bytes.size());
  std::string digits;
  for (size_t at = 0; at < shown; ++at)
    digits += fmt::format("{}{:02x}", at != 0 && at % 8 == 0 ? " " : "", bytes[at]);
  return shown == bytes.size() ? digits : fmt::format("{} and {} more bytes", digits, bytes.size() - shown);
}

Agreement compare_outputs(const program::Plan& first, const program::Plan& second,
                          const ComparisonOptions& options) {
  std::vector<Register> registers;
  registers.reserve(options.results.size());
  for (const std::string& name : options.results)
    registers.push_back(result_named(name, *first.program.image.target));
  if (first.steps.index() != second.steps.index())
    return {.detail = "one is a snippet and the other a function"};
  const bool are_snippets = std::holds_alternative<program::SnippetPlan>(first.steps);
  const std::unique_ptr<KernelPair> kernels =
      (are_snippets ? pair_snippets : pair_functions)({first, second}, registers);

  Judge judge(*kernels, are_snippets, options);
  for (int trial = 0; trial < kTrials && !judge.has_found_difference(); ++trial)
    judge.try_inputs({trial, false});
  if (!options.tries_edge_values || !kernels->has_inputs() || !judge.has_run_any()) return judge.verdict();

  const uint64_t most_work = kernels->work() + kEdgeTrialsWork;
  for (int trial = 0; trial < kMostEdgeTrials && !judge.has_found_difference(); ++trial) {
    if (trial >= kFewestEdgeTrials && kernels->work() > most_work) break;
    judge.try_inputs({trial, true});
  }
  return judge.verdict();
}

}  // namespace pipescope::run
