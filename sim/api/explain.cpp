
#include <fmt/core.h>

#include "analysis/tune/hint.h"
#include "api/each_cpu.h"
#include "api/simulator.h"
#include "run/trace.h"
#include "support/parallel.h"

namespace pipescope::api {
namespace {

std::vector<LeakingLine> by_line(const std::vector<run::Leak>& leaks, const program::Image& image) {
  std::vector<LeakingLine> lines;
  std::map<std::pair<std::string, run::Leak::Kind>, size_t> known;
  std::map<std::pair<isa::Address, run::Leak::Kind>, uint64_t> executions;
  for (const run::Leak& leak : leaks) {
    const std::string place = image.place(leak.instruction);
    const auto [entry, is_new] = known.try_emplace({place, leak.kind}, lines.size());
    if (is_new) lines.push_back({place, leak.text, leak.kind});
    LeakingLine& line = lines[entry->second];
    const program::SourceLine* source = image.line_at(leak.instruction);
    if (line.text != leak.text && source != nullptr && source->macro.empty() && !source->text.empty())
      line.text = source->text;
    if (std::ranges::count(line.carriers, leak.carrier) == 0) line.carriers.push_back(leak.carrier);
    if (leak.kind == run::Leak::Kind::time) line.hazards.insert(leak.hazard);
    // An instruction with two secret operands is listed for each, but has run only once.
    uint64_t& counted = executions[{leak.instruction, leak.kind}];
    line.count += std::max(counted, leak.count) - counted;
    counted = std::max(counted, leak.count);
  }
  return lines;
}

// Follows the secrets as on `model`, or on a CPU that has every extension if that is null. Warns of whatever
// the run cannot show.
Secrets follow_secrets(const program::Program& program, const std::vector<std::string>& names,
                       const model::Model* model, Diagnostics& diagnostics) {
  const isa::Target& target = *program.image.target;
  const isa::CpuIdentity cpu = model != nullptr ? model->cpu.as_seen() : target.universal_cpu();
  const program::Plan plan = run::plan(program, cpu);
  run::SecretReport report = run::find_leaks(plan, cpu, names);
  const auto is_harmless = [&](const run::Leak& leak) { return !target.may_affect(leak.hazard, cpu); };
  if (model != nullptr &&
      std::erase_if(report.leaks, is_harmless) + std::erase_if(report.setup_leaks, is_harmless) != 0) {
    diagnostics.push_back({"harmless-on-cpu", "",
                           fmt::format("{} gives secret data to an instruction whose time is fixed on {} but "
                                       "not on every CPU; leave out --cpu to list it",
                                       program.name, model->name)});
  }
  add_new(diagnostics, plan.warnings);
  if (plan.depends_on_cpu) {
    diagnostics.push_back(
        {"depends-on-cpu", "",
         fmt::format("{} asks cpuid, and only its code for {} was followed; --cpu chooses another",
                     program.name, model != nullptr ? model->name : "a CPU with every extension")});
  }
  for (const std::string& secret : report.unread)
    diagnostics.push_back({"unread-secret", "--secret " + secret,
                           program.name + " never reads it, or anything computed from it"});
  return {names, report, by_line(report.leaks, program.image), by_line(report.setup_leaks, program.image)};
}

}  // namespace

Answer<std::vector<ExplainedKernel>> Simulator::explain(const ExplainRequest& request) {
  const Task task(&request.control);
  Answer<std::vector<ExplainedKernel>> answer;
  const auto [loaded, cpus] = kernels_and_models(request, answer.diagnostics);
  for (const Kernel& kernel : loaded) {
    ExplainedKernel& result = answer.value.emplace_back(ExplainedKernel{{kernel, cpus}});
    if (!request.secrets.empty()) {
      const model::Model* model = request.cpus.names.empty() ? nullptr : &cpus->front();
      result.secrets = follow_secrets(kernel->program(), request.secrets, model, answer.diagnostics);
    }
    if (request.wants_only_secrets) continue;
    explain_on_each(result, {.units = request.units, .checks_lifted_limits = true}, answer.diagnostics);
    result.reordered.resize(cpus->size());
    parallel_for(request.units ? 0 : cpus->size(), [&](size_t i) {
      if (result.results[i].prediction)
        result.reordered[i] =
            tune::cycles_when_reordered(kernel->plan_for((*cpus)[i]), (*cpus)[i], result.explanations[i]);
    });
  }
  return answer;
}

}  // namespace pipescope::api
