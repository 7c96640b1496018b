#include "program/workload/manifest.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "program/text/source_files.h"
#include "support/files_read.h"
#include "support/suggest.h"
#include "support/text.h"

namespace pipescope::program {
namespace {

namespace fs = std::filesystem;

constexpr int64_t kFormat = 1;
constexpr int64_t kMaxUnits = 1 << 16;

TomlTable read_toml(const fs::path& path) {
  note_read(path);
  return TomlTable::parse(read_text(path), display_name(path));
}

uint64_t read_count(const TomlTable& table, std::string_view key) {
  const int64_t count = table.integer(key).value_or(1);
  if (count < 1 || count > kMaxUnits) table.fail(key, fmt::format("must be from 1 to {}", kMaxUnits));
  return count;
}

fs::path existing_file(const TomlTable& table, std::string_view key, const fs::path& folder,
                       const std::string& name) {
  const fs::path path = (folder / name).lexically_normal();
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored))
    table.fail(key, fmt::format("names '{}', but there is no file {}", name, display_name(path)));
  note_read(path);
  return path;
}

std::string read_instruction_set(const TomlTable& file) {
  const std::string name = file.string("instruction_set").value_or("");
  if (isa::target_named(name) == nullptr) file.fail("instruction_set", "must be " + isa::target_names());
  return std::string(isa::target_named(name)->name());
}

CallRequest read_call(const TomlTable& table) {
  const std::string function = table.required_string("function");
  if (function.empty()) table.fail("function", "is empty");
  return {function, table.place("function"), {table.required_string("args"), table.place("args") + ": args"}};
}

std::vector<CallRequest> read_calls(const TomlTable& table, std::string_view key) {
  std::vector<CallRequest> calls;
  for (const TomlTable& call : table.tables(key)) {
    call.allow_only({"function", "args"});
    calls.push_back(read_call(call));
  }
  return calls;
}

std::vector<ManifestSource> read_sources(const TomlTable& file, const fs::path& folder) {
  std::vector<ManifestSource> sources;
  for (const std::string& name : file.strings("sources"))
    sources.push_back({existing_file(file, "sources", folder, name)});
  const std::vector<std::string> command = file.strings("generate");
  if (!command.empty()) {
    sources.push_back(
        {existing_file(file, "generate", folder, command[0]), true, {command.begin() + 1, command.end()}});
  }
  if (sources.empty()) file.fail("sources", "must name at least one file");
  return sources;
}

std::vector<TomlTable> read_vectors(const TomlTable& file, const fs::path& folder) {
  std::vector<TomlTable> vectors = file.tables("vector");
  const TomlTable check = file.table("check");
  for (const std::string& name : check.strings("vectors")) {
    const TomlTable more = read_toml(existing_file(check, "vectors", folder, name));
    more.allow_only({"format", "vector"});
    more.format(kFormat);
    if (more.tables("vector").empty()) check.fail("vectors", "names a file without any [[vector]]");
    for (TomlTable& vector : more.tables("vector")) vectors.push_back(std::move(vector));
  }
  return vectors;
}

BufferContents read_contents(const TomlTable& table, const std::vector<std::string>& buffers,
                             const std::vector<std::string>& per_unit, const uint64_t units,
                             uint64_t repeats) {
  table.allow_only(buffers);
  BufferContents contents;
  for (const TomlEntry& entry : table.entries()) {
    const auto bytes = parse_hex(table.required_string(entry.key));
    if (!bytes || bytes->empty()) table.fail(entry.key, "must be pairs of hex digits");
    const bool is_repeated = std::ranges::count(per_unit, entry.key) > 0;
    if (is_repeated && repeats > 1 && bytes->size() % units != 0) {
      table.fail(entry.key,
                 fmt::format("has {} bytes, which do not divide into {} units", bytes->size(), units));
    }
    const uint64_t copies = is_repeated ? repeats : 1;
    if (copies * bytes->size() > kBufferBytes) table.fail(entry.key, "is larger than a buffer's 1 MiB");
    Bytes& all = contents[entry.key];
    for (uint64_t i = 0; i < copies; ++i) all.insert(all.end(), bytes->begin(), bytes->end());
  }
  return contents;
}

}  // namespace

bool is_manifest(const TomlTable& file) {
  return std::ranges::any_of(
      file.entries(), [](const TomlEntry& entry) { return entry.key != "format" && entry.key != "vector"; });
}

Manifest read_manifest(const fs::path& path) {
  const TomlTable file = read_toml(path);
  file.format(kFormat);
  file.allow_only({"format", "instruction_set", "summary", "shows", "published", "sources", "generate",
                   "cflags", "windows", "constructors", "function", "args", "setup", "unit", "bytes_per_unit",
                   "batch", "check", "vector"});
  const TomlTable check = file.table("check");
  check.allow_only({"vectors", "per_unit", "before", "after"});
  const std::optional<double> bytes = file.number("bytes_per_unit");
  if (bytes && (*bytes <= 0 || !std::isfinite(*bytes))) file.fail("bytes_per_unit", "must be above 0");
  return {.name = path.stem(),
          .summary = file.string("summary").value_or(""),
          .shows = file.string("shows").value_or(""),
          .published = file.string("published").value_or(""),
          .instruction_set = read_instruction_set(file),
          .sources = read_sources(file, path.parent_path()),
          .compiler_flags = file.string("cflags").value_or(""),
          .windows_convention = file.boolean("windows").value_or(false),
          .run_constructors = file.boolean("constructors").value_or(false),
          .call = read_call(file),
          .setup = read_calls(file, "setup"),
          .before_check = read_calls(check, "before"),
          .after_check = read_calls(check, "after"),
          .unit = file.string("unit").value_or("block"),
          .bytes_per_unit = bytes,
          .batch = read_count(file, "batch"),
          .check = check,
          .vectors = read_vectors(file, path.parent_path())};
}

LoadOptions with_manifest(LoadOptions options, const Manifest& manifest) {
  options.args = manifest.call.arguments.text;
  options.instruction_set = manifest.instruction_set;
  if (!manifest.compiler_flags.empty())
    options.compiler_flags = manifest.compiler_flags + " " + options.compiler_flags;
  options.windows_convention |= manifest.windows_convention;
  options.run_constructors |= manifest.run_constructors;
  return options;
}

std::vector<KnownAnswer> known_answers(const Manifest& manifest, const std::vector<Buffer>& buffers) {
  std::vector<std::string> names;
  names.reserve(buffers.size());
  for (const Buffer& buffer : buffers) names.push_back(buffer.name);
  const std::vector<std::string> per_unit = manifest.check.strings("per_unit");
  for (const std::string& name : per_unit) {
    if (std::ranges::count(names, name) > 0) continue;
    manifest.check.fail("per_unit",
                        fmt::format("names '{}', which is no buffer{}", name, did_you_mean(name, names)));
  }

  std::vector<KnownAnswer> answers;
  for (const TomlTable& vector : manifest.vectors) {
    vector.allow_only({"source", "units", "given", "expect"});
    const uint64_t units = read_count(vector, "units");
    const uint64_t repeats = std::lcm(units, manifest.batch) / units;
    answers.push_back({vector.string("source").value_or(vector.place()), units * repeats,
                       read_contents(vector.table("given"), names, per_unit, units, repeats),
                       read_contents(vector.table("expect"), names, per_unit, units, repeats)});
    if (answers.back().expected.empty())
      vector.fail("expect", "must give the contents of at least one buffer");
  }
  return answers;
}

}  // namespace pipescope::program
