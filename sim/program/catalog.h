#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace pipescope::program {

// What a manifest says of its workload.
struct Workload {
  std::string name;
  std::filesystem::path path;  // of the manifest
  std::string summary;
  std::string shows;
  std::string published;
  std::string instruction_set;
  std::vector<std::filesystem::path> sources;  // its generator too
  std::string function;
  std::string args;
  std::string unit;
  std::optional<double> bytes_per_unit;
  uint64_t batch = 1;
  std::vector<std::string> vector_sources;
};

// The manifests workloads/*/NAME.toml, in the order of their names. Throws InputError for a wrong one.
std::vector<Workload> built_in_workloads();
std::vector<std::string> built_in_workload_names();

// The manifest that `kernel` means, as a built-in workload's name or as a path; nothing for other kernels.
std::optional<std::filesystem::path> find_manifest(const std::string& kernel);
std::optional<Workload> find_workload(const std::string& kernel);

}  // namespace pipescope::program
