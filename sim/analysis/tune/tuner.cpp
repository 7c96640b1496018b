#include "analysis/tune/tuner.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "analysis/predict.h"
#include "support/error.h"
#include "support/files_read.h"
#include "support/parallel.h"
#include "support/task.h"

namespace pipescope::tune {
namespace {

constexpr double kShareOfSearch = 0.8;    // of the seconds; the finalists take the rest
constexpr double kShareOfRotation = 0.2;  // of the search
constexpr double kLeastGain = 0.002;      // that a block must show to be changed
constexpr size_t kMostFinalists = 16;
constexpr size_t kProgressSteps = 1000;

program::Assembly assembly_of(const program::Editable& editable, const std::string& text, const Job& job) {
  program::Assembly assembly = editable.assembly();
  assembly.source.text = text;
  assembly.source.name = job.output;
  return assembly;
}

std::shared_ptr<analysis::Planner> load_version(const program::Editable& editable, const std::string& text,
                                                const Job& job) {
  std::vector<program::Program> regions = editable.load(assembly_of(editable, text, job).source);
  if (job.region >= regions.size()) throw InputError(job.output + ": the marked region is lost");
  return std::make_shared<analysis::Planner>(std::move(regions[job.region]));
}

class Tuner {
 public:
  explicit Tuner(const Job& job) : job_(job) {}

  Tuning run(analysis::Planner& original) {
    const std::vector<Address> hot = hot_addresses(profiles_of(original, job_.models));
    if (hot.empty()) {
      throw InputError(
          original.program().name +
          ": its time is spread too thinly, or spent in the C library, so there is no block to tune");
    }
    std::unique_ptr<Draft> draft = open(original.program(), hot, false);
    // A macro that cannot be expanded in place leaves only the machine code to go by.
    if (!draft) draft = open(original.program(), hot, true);
    if (!draft) throw InputError(original.program().name + ": its code cannot be written as assembly");
    tuning_.expanded_macros = draft->listing().expanded_macros();

    const double share = draft->has_loop() ? 1 - kShareOfRotation : 1;
    const std::vector<Code> best = improve(*draft, share, {});
    if (const auto rotated = draft->text_with_rotated_loop(best); rotated && !job_.budget.is_interrupted()) {
      Changes so_far = draft->changes_in(best);
      so_far.is_rotated = true;
      if (const auto second = open_draft(*editable_, *rotated, job_))
        improve(*second, kShareOfRotation, so_far);
    }
    time_finalists();
    return std::move(tuning_);
  }

 private:
  std::unique_ptr<Draft> open(const program::Program& program, const std::vector<Address>& hot,
                              bool disassembles) {
    editable_.emplace(job_.kernel, job_.options, program, hot, disassembles);
    tuning_.unchanged = editable_->assembly().source.text;
    tuning_.object = editable_->object();
    tuning_.origin = editable_->origin();
    tuning_.loop = editable_->options().loop;
    return open_draft(*editable_, tuning_.unchanged, job_);
  }

  std::vector<Findings> search_blocks(const Draft& draft, double share) {
    const auto& blocks = draft.blocks();
    // A long block has more versions than a short one that runs as much.
    const auto weight = [](const std::unique_ptr<Block>& block) {
      return block->share() * std::sqrt(block->as_written().size());
    };
    const double total = std::transform_reduce(blocks.begin(), blocks.end(), 0.0, std::plus(), weight);
    std::vector<Findings> all;
    for (const auto& block : blocks) {
      const double part = share * weight(block) / total;
      Budget budget = job_.budget.part(part);
      budget.seconds *= kShareOfSearch;
      all.push_back(search(*block, draft.profiles(), budget, [&](double spent) {
        report_progress({job_.kernel, "steps", static_cast<size_t>((spent_ + part * spent) * kProgressSteps),
                         kProgressSteps});
      }));
      spent_ += part;
      tuning_.trials += all.back().trials;
    }
    return all;
  }

  // Adds finalists, and returns the best version of each block.
  std::vector<Code> improve(Draft& draft, double share, const Changes& so_far) {
    const std::vector<Findings> findings = search_blocks(draft, share);
    const auto add = [&](const std::vector<Code>& versions, uint64_t alignment) {
      Changes changes = so_far.is_rotated ? so_far : draft.changes_in(versions);
      changes.alignment = alignment;
      std::string text = draft.text_with(versions, alignment);
      const bool is_changed = changes.blocks != 0 || changes.is_rotated || alignment != 0;
      if (is_changed && std::ranges::count(tuning_.finalists, text, &Finalist::text) == 0)
        tuning_.finalists.push_back({std::move(text), changes});
    };

    std::vector<Code> best;
    for (size_t i = 0; i < findings.size(); ++i) {
      const Candidate& first = findings[i].best.front();
      best.push_back(first.cost < 1 - kLeastGain ? first.code : draft.blocks()[i]->as_written());
    }
    add(best, 0);
    if (job_.budget.is_interrupted()) return best;

    // The runners-up are for the model's doubts, and the hardware, to choose from.
    for (size_t rank = 0; rank < (so_far.is_rotated ? 2 : kMostFinalists); ++rank) {
      std::vector<Code> versions;
      versions.reserve(findings.size());
      for (const Findings& each : findings)
        versions.push_back(each.best[std::min(rank, each.best.size() - 1)].code);
      add(versions, 0);
    }
    for (const uint64_t alignment : {16, 32, 64}) {
      if (draft.has_loop()) add(best, alignment);
    }
    return best;
  }

  void time_finalists() {
    std::vector<Finalist>& finalists = tuning_.finalists;
    std::vector<std::string> failures(finalists.size());
    FilesRead* const callers_files = FilesRead::innermost();
    parallel_for(finalists.size(), [&](size_t i) {
      const FilesRead files(callers_files);
      try {
        finalists[i].kernel = load_version(*editable_, finalists[i].text, job_);
        for (const model::Model* model : job_.models)
          finalists[i].cycles.push_back(
              analysis::predict(finalists[i].kernel->plan_for(*model), *model).cycles_per_unit);
      } catch (const InputError& error) {
        failures[i] = error.what();
      } catch (const CheckFailure& error) {
        failures[i] = error.what();
      }
    });
    for (const std::string& failure : failures) {
      if (!failure.empty() && tuning_.diagnostics.empty())
        tuning_.diagnostics.push_back(
            {"version-rejected", "", "a version was dropped, since it does not run: " + failure});
    }
    std::erase_if(finalists, [&](const Finalist& each) { return each.cycles.size() != job_.models.size(); });
  }

  const Job& job_;
  std::optional<program::Editable> editable_;
  Tuning tuning_;
  double spent_ = 0;
};

}  // namespace

std::unique_ptr<Draft> open_draft(const program::Editable& editable, const std::string& text,
                                  const Job& job) {
  const program::Listing listing(assembly_of(editable, text, job), editable.options());
  std::shared_ptr<analysis::Planner> kernel = load_version(editable, text, job);
  const BlockText places(listing, kernel->program());
  std::vector<program::Location> hot;
  for (const Address address : hot_addresses(profiles_of(*kernel, job.models))) {
    if (program::section_at(kernel->program(), address)->object == job.output)
      hot.push_back(places.location_of(address));
  }
  std::optional<program::Listing> flat = listing.with_own_lines(hot);
  if (!flat) return nullptr;
  if (flat->assembly().source.text != text)
    kernel = load_version(editable, flat->assembly().source.text, job);
  return std::make_unique<Draft>(std::move(*flat), std::move(kernel), job.models, editable.options(),
                                 job.promises);
}

Tuning find_finalists(const Job& job, analysis::Planner& original) {
  return Tuner(job).run(original);
}

}  // namespace pipescope::tune
