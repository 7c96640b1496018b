// workload/ reads manifests, and keeps what the built-in ones compile to.
#pragma once

#include <filesystem>

#include "program/arguments.h"
#include "program/load.h"
#include "support/toml_table.h"

namespace pipescope::program {

// A call as a manifest or the command line asks for it.
struct CallRequest {
  std::string function;
  std::string place;  // how a message about the function starts
  Spec arguments;
};

// A source file, or a Python script that prints assembly.
struct ManifestSource {
  std::filesystem::path path;
  bool is_generator = false;
  std::vector<std::string> arguments;
};

struct Manifest {
  std::string name;
  std::string summary;
  std::string shows;
  std::string published;
  std::string instruction_set;
  std::vector<ManifestSource> sources;
  std::string compiler_flags;
  bool windows_convention = false;
  bool run_constructors = false;
  CallRequest call;
  std::vector<CallRequest> setup;
  std::vector<CallRequest> before_check;
  std::vector<CallRequest> after_check;
  std::string unit;
  std::optional<double> bytes_per_unit;
  uint64_t batch = 1;
  TomlTable check;
  std::vector<TomlTable> vectors;
};

// A file of vectors is TOML too, but no manifest.
bool is_manifest(const TomlTable& file);

// Throws InputError, which names the key.
Manifest read_manifest(const std::filesystem::path& path);

// What the manifest asks for, and then the command line.
LoadOptions with_manifest(LoadOptions options, const Manifest& manifest);

// The manifest's vectors, checked against its buffers and repeated to fill whole batches.
std::vector<KnownAnswer> known_answers(const Manifest& manifest, const std::vector<Buffer>& buffers);

}  // namespace pipescope::program
