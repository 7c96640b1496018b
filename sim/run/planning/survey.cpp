#include "run/planning/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "program/elf/names.h"
#include "run/planning/call_runner.h"
#include "run/planning/float_inputs.h"
#include "run/planning/snippet_runner.h"
#include "support/wording.h"

namespace pipescope::run::planning {
namespace {

class CalledImports {
 public:
  explicit CalledImports(const program::Program& program) {
    for (const program::Import& each : program.imports) imports_.emplace(each.entry, &each);
  }

  void see(const Executed& executed) {
    const auto found = executed.taken ? imports_.find(executed.next_address) : imports_.end();
    if (found != imports_.end()) names_[found->second->owner].insert(found->second->name);
  }

  Diagnostics warnings() const {
    Diagnostics warnings;
    warnings.reserve(names_.size());
    for (const auto& [owner, names] : names_) {
      warnings.push_back({"library-call", "",
                          fmt::format("any call to {} runs {}",
                                      program::list_names({names.begin(), names.end()}, 8), owner)});
    }
    return warnings;
  }

 private:
  std::unordered_map<Address, const program::Import*> imports_;
  std::map<std::string, std::set<std::string>> names_;  // by owner
};

// Which of a library's versions of a function does the work.
class BusiestFunction {
 public:
  explicit BusiestFunction(const program::Program& program) : program_(program) {}

  void see(const Executed& executed) {
    ++length_;
    if (executed.taken) lengths_[executed.instruction->address] += std::exchange(length_, 0);
  }

  std::optional<Diagnostic> note(Address entry) const {
    std::map<std::string, uint64_t> by_name;
    for (const auto& [address, length] : lengths_) {
      const program::Symbol* function = program_.image.function_at(address);
      const program::PlacedSection* section = program::section_at(program_, address);
      if (function == nullptr || section == nullptr) continue;
      by_name[function->address == entry
                  ? ""
                  : program::demangle(function->name) + " in " + base_name(section->object)] += length;
    }
    const auto busiest = std::ranges::max_element(by_name, {}, [](const auto& each) { return each.second; });
    if (busiest == by_name.end() || busiest->first.empty()) return std::nullopt;
    return Diagnostic{"dispatched", program_.name,
                      "it asks cpuid, and does most of its work in " + busiest->first,
                      Diagnostic::Severity::note};
  }

 private:
  const program::Program& program_;
  std::map<Address, uint64_t> lengths_;  // of the instructions that led up to each taken branch
  uint64_t length_ = 0;
};

Survey survey_snippet(const program::Plan& plan, const program::SnippetPlan& steps, const CpuIdentity& cpu) {
  if (plan.program.imports.empty()) return {};
  CalledImports imports(plan.program);
  SnippetRunner(plan, cpu).run(steps.pass_iterations,
                               [&](const Executed& executed) { imports.see(executed); });
  return {imports.warnings()};
}

Survey survey_function(const program::Plan& plan, const program::CallPlan& steps, const CpuIdentity& cpu) {
  const program::Program& program = plan.program;
  const auto& function = std::get<program::Function>(program.kernel);
  // Known answers vouch for a workload's data.
  const bool may_misread =
      function.known_answers.empty() &&
      std::ranges::count(function.buffers, program::Filling::bytes, &program::Buffer::filling) > 0;
  if (program.imports.empty() && !may_misread && !plan.depends_on_cpu) return {};

  CallRunner runner(program, steps, cpu);
  runner.start(0);  // the set-up alone
  CalledImports imports(program);
  FloatInputs floats(program, runner.machine());
  BusiestFunction busiest(program);
  runner.run(steps.many_units, [&](const Executed& executed) {
    imports.see(executed);
    if (may_misread) floats.see(executed);
    if (plan.depends_on_cpu) busiest.see(executed);
  });

  Survey result{imports.warnings()};
  if (const auto warning = floats.warning()) result.warnings.push_back(*warning);
  if (const auto note = busiest.note(function.call.entry)) result.warnings.push_back(*note);
  result.calls_shared_library = std::ranges::any_of(program.imports, [&](const program::Import& each) {
    return each.is_in_shared_library && runner.machine().has_reached(each.entry);
  });
  return result;
}

}  // namespace

Survey survey(const program::Plan& plan, const CpuIdentity& cpu) {
  if (const auto* calls = std::get_if<program::CallPlan>(&plan.steps))
    return survey_function(plan, *calls, cpu);
  return survey_snippet(plan, std::get<program::SnippetPlan>(plan.steps), cpu);
}

}  // namespace pipescope::run::planning
