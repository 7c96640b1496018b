#include "api/each_cpu.h"
#include "api/simulator.h"

namespace pipescope::api {

Answer<std::vector<KernelResult>> Simulator::run(const RunRequest& request) {
  const Task task(&request.control);
  Answer<std::vector<KernelResult>> answer;
  const auto [loaded, cpus] = kernels_and_models(request, answer.diagnostics);
  bool has_result = false;
  for (const Kernel& kernel : loaded) {
    KernelResult& result = answer.value.emplace_back(KernelResult{kernel, cpus});
    // It is an error only if no kernel runs on any CPU.
    predict_on_each(result, {.units = request.units, .checks_lifted_limits = true},
                    has_result || &kernel != &loaded.back());
    for (const CpuResult& each : result.results) has_result = has_result || each.prediction;
    add_new(answer.diagnostics, diagnostics_of(result.results));
  }
  return answer;
}

}  // namespace pipescope::api
