#include "targets/alpha/assembler.h"

#include <fmt/format.h>

#include "program/text/compiler.h"
#include "support/error.h"
#include "support/files_read.h"
#include "support/shell_words.h"
#include "support/text.h"
#include "support/words.h"
#include "targets/alpha/target.h"

namespace pipescope::alpha {
namespace {

using program::SourceText;
using program::Translation;

// A comment that begins or ends a region becomes a label on the same line.
std::string with_region_labels(const SourceText& source, Translation& translation) {
  std::string text;
  int number = 0;
  for (const std::string_view line : split(source.text, '\n')) {
    const auto [marker, name] = split_first_word(trim(line).starts_with('#') ? trim(line).substr(1) : "");
    const std::string place = fmt::format("{}:{}", source.name, ++number);
    if (marker == "LLVM-MCA-BEGIN") translation.regions.push_back({std::string(name), place});
    if (marker == "LLVM-MCA-END" && translation.regions.empty())
      throw InputError(place + ": this end marker closes no region");
    const bool is_marker = is_one_of(marker, "LLVM-MCA-BEGIN LLVM-MCA-END");
    text += (is_marker ? program::region_label(translation.regions.size() - 1, marker == "LLVM-MCA-END") + ":"
                       : std::string(line)) +
            "\n";
  }
  return text;
}

// From "round.s:3: Error: unknown opcode `x'".
InputError first_error(const ProcessResult& result, const std::string& name) {
  constexpr std::string_view kKind = ": Error: ";
  for (const std::string_view row : split(result.errors, '\n')) {
    if (const size_t at = row.find(kKind); at != kNotFound)
      return InputError(
          fmt::format("{}: {} (read as Alpha assembly)", row.substr(0, at), row.substr(at + kKind.size())));
  }
  return InputError(fmt::format("{}: the assembler failed: {}", name, shorten(result.errors)));
}

void assemble(const SourceText& source, Translation& translation) {
  const TemporaryFolder scratch;
  const std::filesystem::path output = scratch.path() / "kernel.o";
  const std::filesystem::path rule = scratch.path() / "rule";
  const std::string name = replace_all(replace_all(source.name, "\\", "\\\\"), "\"", "\\\"");
  const ProcessResult result = run_tool(
      cross_tool("as"),
      {"-mev67", "--gdwarf-4", "--keep-locals", "-I", source.folder / ".", "--MD", rule, "-o", output},
      {.input = fmt::format("# 1 \"{}\"\n{}", name, with_region_labels(source, translation)),
       .memory_limit = uint64_t{1} << 30});
  if (!result.succeeded()) throw first_error(result, source.name);
  for (auto& input : files_in_make_rule(read_file(rule)))
    note_read(translation.inputs.emplace_back(std::move(input)));
  translation.elf = read_file(output);
}

}  // namespace

Tool cross_tool(const std::string& name) {
  return {{"alpha-linux-gnu-" + name},
          name == "as" ? "binutils-alpha-linux-gnu" : "gcc-alpha-linux-gnu libc6.1-dev-alpha-cross"};
}

Translation translate(const SourceText& source, const program::LoadOptions& options) {
  if (trim(source.text).empty())
    throw InputError(source.name + ": it is empty, so there are no instructions to run");
  if (!options.syntax.empty() && options.syntax != "c")
    throw InputError(fmt::format("--syntax {}: Alpha code is read as GNU assembly or as C", options.syntax));
  Translation translation{.name = source.name, .target = &target(), .source = source.text};
  const bool is_c = options.syntax == "c" || is_one_of(source.extension, ".c .h") ||
                    (source.extension.empty() && contains(source.text, "{"));
  if (is_c && !options.keeps_assembly) {
    translation.elf = compile_to_object(source, false, options, translation);
    return translation;
  }

  SourceText assembly = source;
  if (is_c)
    assembly = {compile_to_assembly(source, false, options, translation), source.name, source.folder, ".s"};
  if (options.keeps_assembly) translation.assembly = {assembly, isa::Dialect::gnu, is_c};
  if (assembly.extension == ".S") assembly.text = preprocess_assembly(source, options, translation);
  assemble(assembly, translation);
  return translation;
}

}  // namespace pipescope::alpha
