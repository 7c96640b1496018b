#include "analysis/tune/search.h"

#include <algorithm>
#include <cmath>
#include <deque>

#include "analysis/tune/encodings.h"
#include "analysis/tune/evaluator.h"
#include "analysis/tune/moves.h"
#include "analysis/tune/renaming.h"
#include "support/parallel.h"
#include "support/task.h"

namespace pipescope::tune {
namespace {

using Clock = std::chrono::steady_clock;
using Length = Evaluator::Length;

constexpr size_t kReproducibleChains = 4;
constexpr int kMostRounds = 16;
constexpr uint64_t kFewestTrialsInRound = 16;
constexpr size_t kMostCandidates = 16;
constexpr int kMostIdleMoves = 200;     // in a row, before the block counts as having no other version
constexpr double kCostOfChange = 2e-5;  // for each instruction that is not as written, to settle ties
constexpr double kCostOfSlowdown = 4;   // on one CPU, against a gain on another
constexpr uint64_t kTrialsBetweenChecks = 64;

// The cost of a version over all CPUs.
class Scorer {
 public:
  Scorer(const Block& block, const std::vector<Profile>& profiles) : block_(block) {
    for (const Profile& profile : profiles) {
      if (!evaluators_.emplace_back(profile, block).is_usable()) {
        evaluators_.pop_back();
        continue;
      }
      for (const Length length : {Length::brief, Length::full})
        as_written_[length].push_back(evaluators_.back().cycles(block.as_written(), length));
    }
  }

  bool is_usable() const { return !evaluators_.empty(); }
  Timing timing(size_t choice) { return evaluators_[choice % evaluators_.size()].timing(); }
  double cycles_as_written() const { return as_written_.at(Length::full).front(); }

  double cost(const Code& code, Length length) {
    double sum = 0;
    for (size_t i = 0; i < evaluators_.size(); ++i) {
      const double ratio = evaluators_[i].cycles(code, length) / as_written_[length][i];
      sum += ratio + (evaluators_.size() > 1 ? kCostOfSlowdown * std::max(ratio - 1, 0.0) : 0);
    }
    const auto changes =
        std::ranges::count_if(code, [&](const Form* form) { return block_.is_changed(*form); });
    return sum / static_cast<double>(evaluators_.size()) + kCostOfChange * static_cast<double>(changes);
  }

 private:
  const Block& block_;
  std::deque<Evaluator> evaluators_;
  std::map<Length, std::vector<double>> as_written_;
};

// It walks by brief replays, and checks what looks good with a full one.
class Chain {
 public:
  Chain(const Block& block, const std::vector<Profile>& profiles, uint64_t seed, size_t number)
      : block_(block), scorer_(block, profiles), current_{block.as_written()}, best_(current_) {
    if (scorer_.is_usable()) moves_.emplace(block, scorer_.timing(number), Random(seed).next() + number);
  }

  uint64_t trials() const { return trials_; }
  bool is_stuck() const { return !moves_ || idle_moves_ >= kMostIdleMoves; }
  const Candidate& best() const { return best_; }

  void start_round(const Code& from) {
    current_ = {from, scorer_.cost(from, Length::brief)};
    record_ = current_.cost;
    best_ = {from, HUGE_VAL};
  }

  void try_fresh_start() {
    Code code = block_.as_written();
    if (trials_ % 4 == 1) rebase_pointers(code, block_);
    // Shorter code is first tried in the order as written.
    if (trials_ < 2) shorten_all(code, block_);
    const bool builds_on_best = trials_ % 4 == 3;
    consider(trials_ < 2 ? code : moves_->fresh_start(builds_on_best ? current_.code : code), 0);
  }

  // `heat` falls from 1 to 0. It is about the loss that is accepted, in half cycles or at most in percent.
  void try_neighbour(double heat) {
    Code code = moves_->neighbour(current_.code);
    idle_moves_ = code == current_.code ? idle_moves_ + 1 : 0;
    if (idle_moves_ == 0) consider(std::move(code), heat * std::min(0.01, 0.5 / scorer_.cycles_as_written()));
  }

  // Registers that were renamed to no purpose get their names back.
  void finish_round() {
    check(current_.code);
    Code tidy = best_.code;
    restore_registers(tidy, block_);
    if (tidy != best_.code) check(tidy);
  }

 private:
  void consider(Code code, double temperature) {
    const double cost = scorer_.cost(code, Length::brief);
    const bool is_due = ++trials_ % kTrialsBetweenChecks == 0;
    const double tolerance = -temperature * std::log(1 - moves_->random().fraction());
    if (cost <= current_.cost + tolerance) current_ = {std::move(code), cost};
    const double enough = 0.002 * record_;
    if (current_.cost < record_ - enough || is_due) check(current_.code);
  }

  void check(const Code& code) {
    record_ = std::min(record_, current_.cost);
    if (const double cost = scorer_.cost(code, Length::full); cost < best_.cost) best_ = {code, cost};
  }

  const Block& block_;
  Scorer scorer_;
  std::optional<Moves> moves_;
  Candidate current_;
  Candidate best_;     // of this round
  double record_ = 1;  // the least brief cost that has been checked in it
  uint64_t trials_ = 0;
  int idle_moves_ = 0;
};

void keep(std::vector<Candidate>& best, const Candidate& candidate) {
  if (std::ranges::count(best, candidate.code, &Candidate::code) != 0) return;
  best.insert(std::ranges::upper_bound(best, candidate.cost, {}, &Candidate::cost), candidate);
  best.resize(std::min(best.size(), kMostCandidates));
}

}  // namespace

Budget Budget::part(double share) const {
  Budget less = *this;
  if (trials) less.trials = static_cast<uint64_t>(std::ceil(static_cast<double>(*trials) * share));
  less.seconds *= share;
  return less;
}

Findings search(const Block& block, const std::vector<Profile>& profiles, const Budget& budget,
                const std::function<void(double)>& on_round) {
  const Clock::time_point start = Clock::now();
  std::vector<std::optional<Chain>> chains(
      budget.trials ? std::clamp<size_t>(*budget.trials / 256, 1, kReproducibleChains) : available_cores());
  parallel_for(chains.size(), [&](size_t i) { chains[i].emplace(block, profiles, budget.seed, i); });
  Findings findings{{{block.as_written()}}};
  if (chains.front()->is_stuck()) return findings;

  const uint64_t trials_in_chain = (budget.trials.value_or(0) + chains.size() - 1) / chains.size();
  const int rounds =
      budget.trials
          ? static_cast<int>(std::clamp<uint64_t>(trials_in_chain / kFewestTrialsInRound, 2, kMostRounds))
          : kMostRounds;
  for (int round = 0; round < rounds && !budget.is_interrupted(); ++round) {
    const double spent = static_cast<double>(round + 1) / rounds;
    const auto goes_on = [&](const Chain& chain) {
      stop_if_cancelled();
      if (chain.is_stuck() || budget.is_interrupted()) return false;
      return budget.trials
                 ? static_cast<double>(chain.trials()) < spent * static_cast<double>(trials_in_chain)
                 : std::chrono::duration<double>(Clock::now() - start).count() < spent * budget.seconds;
    };
    parallel_for(chains.size(), [&](size_t i) {
      Chain& chain = *chains[i];
      // Now and then all go on from the best so far.
      chain.start_round(round % 2 == 1 || i == 0 ? findings.best.front().code : Code(chain.best().code));
      while (goes_on(chain))
        round == 0 ? chain.try_fresh_start() : chain.try_neighbour((1 - spent) * (1 - spent));
      chain.finish_round();
    });
    for (const auto& chain : chains) keep(findings.best, chain->best());
    if (on_round) on_round(spent);
  }
  for (const auto& chain : chains) findings.trials += chain->trials();
  return findings;
}

}  // namespace pipescope::tune
