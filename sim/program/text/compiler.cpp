#include "program/text/compiler.h"

#include <fmt/core.h>

#include <algorithm>

#include "program/toolchain.h"
#include "support/error.h"
#include "support/files_read.h"
#include "support/process.h"
#include "support/shell_words.h"
#include "support/text.h"
#include "support/words.h"

namespace pipescope::program {
namespace {

using Words = std::vector<std::string>;

// "round.c:12:5: error: cause" becomes "round.c:12: cause".
std::string first_error(const ProcessResult& result, const std::string& name) {
  if (result.timed_out) return name + ": the compiler did not finish within a minute";
  for (const std::string_view row : split(result.errors, '\n')) {
    for (const std::string_view kind : {": fatal error: ", ": error: ", ": Error: "}) {
      const size_t at = row.find(kind);
      if (at == std::string_view::npos) continue;
      std::string_view place = row.substr(0, at);
      const std::vector<std::string_view> parts = split(place, ':');
      if (parts.size() >= 3) place.remove_suffix(parts.back().size() + 1);
      return fmt::format("{}: {}", parts.size() == 1 ? name + ": " + std::string(place) : std::string(place),
                         row.substr(at + kind.size()));
    }
  }
  return fmt::format("{}: the compiler failed: {}", name, shorten(result.errors));
}

// The text goes through standard input, since it has been normalized or has no file.
std::string run_compiler(const SourceText& source, const std::string& language, Words arguments,
                         const LoadOptions& options, Translation& translation) {
  auto [compiler, flags] = options.target().toolchain().compiler(language == "c++");
  arguments.insert(arguments.end(), flags.begin(), flags.end());
  if (!options.compiler.empty()) compiler = {{options.compiler}, ""};
  const TemporaryFolder scratch;
  const std::string output = scratch.path() / "output";
  const std::string rule = scratch.path() / "rule";
  for (std::string& flag : shell_words(options.compiler_flags, "--cflags"))
    arguments.push_back(std::move(flag));
  arguments.insert(arguments.end(), {"-fno-lto", "-fdiagnostics-color=never", "-iquote",
                                     std::filesystem::absolute(source.folder / "."), "-MD", "-MT", "x", "-MF",
                                     rule, "-o", output, "-x", language, "-"});
  const std::string name = replace_all(replace_all(source.name, "\\", "\\\\"), "\"", "\\\"");
  const ProcessResult result = run_tool(compiler, arguments,
                                        {.input = fmt::format("#line 1 \"{}\"\n{}\n", name, source.text),
                                         .time_limit = std::chrono::minutes(1)});
  if (!result.succeeded()) throw InputError(first_error(result, source.name));

  std::error_code ignored;
  if (!std::filesystem::exists(output, ignored))
    throw InputError(source.name + ": the compiler wrote no output");
  for (auto& input : files_in_make_rule(std::filesystem::exists(rule, ignored) ? read_file(rule) : ""))
    note_read(translation.inputs.emplace_back(std::move(input)));
  return read_file(output);
}

}  // namespace

std::string preprocess_assembly(const SourceText& source, const LoadOptions& options,
                                Translation& translation) {
  return normalize_text(run_compiler(source, "assembler-with-cpp", {"-E"}, options, translation));
}

std::string compile_to_object(const SourceText& source, bool is_cpp, const LoadOptions& options,
                              Translation& translation) {
  // Types take longer. Without arguments, those of the parameters serve to suggest some.
  const char* debugging = options.reads_types || options.args.empty() ? "-g" : "-g1";
  return run_compiler(source, is_cpp ? "c++" : "c", {"-c", "-O2", debugging}, options, translation);
}

std::string compile_to_assembly(const SourceText& source, bool is_cpp, const LoadOptions& options,
                                Translation& translation) {
  return normalize_text(run_compiler(source, is_cpp ? "c++" : "c", {"-S", "-O2"}, options, translation));
}

}  // namespace pipescope::program
