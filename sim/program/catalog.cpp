#include "program/catalog.h"

#include <map>

#include "program/text/source_files.h"
#include "program/workload/manifest.h"
#include "support/data_folder.h"
#include "support/files_read.h"
#include "support/text.h"

namespace pipescope::program {
namespace {

namespace fs = std::filesystem;

// By name. With `only`, the other files are not opened.
std::map<std::string, fs::path> built_in_manifests(const std::optional<std::string>& only = std::nullopt) {
  std::map<std::string, fs::path> manifests;
  std::error_code ignored;
  for (const fs::directory_entry& folder : fs::directory_iterator(data_folder() / "workloads", ignored)) {
    for (const fs::directory_entry& file : fs::directory_iterator(folder, ignored)) {
      const fs::path& path = file.path();
      if (path.extension() != ".toml" || (only && path.stem() != *only)) continue;
      note_read(path);
      if (is_manifest(TomlTable::parse(read_text(path), display_name(path))))
        manifests.emplace(path.stem(), path);
    }
  }
  return manifests;
}

Workload describe(const fs::path& path) {
  const Manifest manifest = read_manifest(path);
  Workload workload = {.name = manifest.name,
                       .path = path,
                       .summary = manifest.summary,
                       .shows = manifest.shows,
                       .published = manifest.published,
                       .instruction_set = manifest.instruction_set,
                       .function = manifest.call.function,
                       .args = manifest.call.arguments.text,
                       .unit = manifest.unit,
                       .bytes_per_unit = manifest.bytes_per_unit,
                       .batch = manifest.batch};
  for (const ManifestSource& source : manifest.sources) workload.sources.push_back(source.path);
  for (const TomlTable& vector : manifest.vectors) {
    workload.vector_sources.push_back(vector.string("source").value_or(vector.place()));
  }
  return workload;
}

}  // namespace

std::vector<Workload> built_in_workloads() {
  std::vector<Workload> workloads;
  for (const auto& [name, path] : built_in_manifests()) workloads.push_back(describe(path));
  return workloads;
}

std::vector<std::string> built_in_workload_names() {
  std::vector<std::string> names;
  for (const auto& [name, path] : built_in_manifests()) names.push_back(name);
  return names;
}

std::optional<fs::path> find_manifest(const std::string& kernel) {
  if (lower_case(kernel).ends_with(".toml")) return kernel;
  const auto manifests = built_in_manifests(lower_case(kernel));
  return manifests.empty() ? std::nullopt : std::optional(manifests.begin()->second);
}

std::optional<Workload> find_workload(const std::string& kernel) {
  const auto path = find_manifest(kernel);
  return path ? std::optional(describe(*path)) : std::nullopt;
}

}  // namespace pipescope::program
