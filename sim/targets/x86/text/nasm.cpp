#include "targets/x86/text/nasm.h"

#include <fmt/core.h>

#include <set>

#include "program/size_limits.h"
#include "support/error.h"
#include "support/files_read.h"
#include "support/output_file.h"
#include "support/process.h"
#include "support/shell_words.h"
#include "support/text.h"
#include "targets/x86/text/vocabulary.h"

namespace pipescope::x86::text {
namespace {

namespace fs = std::filesystem;

// Comments after # and // are dropped, though NASM has other uses for those within quotes and in `x // 4`.
std::string_view code_of(const Line& line) {
  const std::string_view text = line.source.text;
  const std::string_view code = std::string_view(line.code).substr(0, line.code.find(';'));
  const std::string_view dropped = text.starts_with(line.code) ? trim(text.substr(line.code.size())) : "";
  const bool divides =
      !code.empty() && dropped.starts_with("//") && trim(dropped.substr(2)).find_first_of("0123456789(") == 0;
  return divides || code.find_first_of("'`") != kNotFound ? text : trim(code);
}

void check_width(const Line& line, const Translation& translation) {
  const std::string code = lower_case(code_of(line));
  const std::vector<Word> words = words_of(code);
  if (words.size() == 2 && words[0].text == "bits")
    refuse_other_width(words[1].text, line.source, translation);
  if (is_one_of(code, "use16 use32 use64")) refuse_other_width(code.substr(3), line.source, translation);
}

// Each line keeps its number, and debug information calls the file by the user's name for it.
std::string input_for(const std::string& name, const std::vector<Line>& lines) {
  const std::string quoted = "`" + replace_all(replace_all(name, "\\", "\\\\"), "`", "\\`") + "`";
  std::string text;
  int next_number = -1;
  for (const Line& line : lines) {
    refuse_oversized_times(code_of(line), line.source.place());
    if (line.source.number != next_number)
      text += fmt::format("%line {}+1 {}\n", line.source.number - 1, quoted);
    text.append(code_of(line)).push_back('\n');
    next_number = line.region_label.empty() ? line.source.number + 1 : -1;
    // A label that starts with ..@ does not end the scope of local labels.
    if (!line.region_label.empty()) text += "..@" + line.region_label + ":\n";
  }
  return text;
}

// From "round.asm:3: error: symbol `table' not defined".
std::set<std::string> undefined_symbols(std::string_view errors) {
  constexpr std::string_view kStart = "error: symbol `";
  std::set<std::string> symbols;
  for (const std::string_view row : split(errors, '\n')) {
    const size_t start = row.find(kStart);
    const size_t end = row.rfind("' not defined");
    if (start != kNotFound && end != kNotFound && end > start)
      symbols.emplace(row.substr(start + kStart.size(), end - start - kStart.size()));
  }
  return symbols;
}

std::optional<Diagnostic> first_message(std::string_view errors,
                                        std::initializer_list<std::string_view> kinds) {
  for (const std::string_view row : split(errors, '\n')) {
    for (const std::string_view kind : kinds) {
      const std::string message(row.substr(0, row.rfind(" [-w")));
      if (const size_t at = message.find(kind); at != kNotFound)
        return Diagnostic{"assembler", message.substr(0, at), message.substr(at + kind.size())};
    }
  }
  return std::nullopt;
}

}  // namespace

void assemble_with_nasm(const SourceText& source, const std::vector<Line>& lines, Translation& translation) {
  const TemporaryFolder scratch;
  const fs::path input = scratch.path() / "kernel.asm";
  const fs::path output = scratch.path() / "kernel.o";
  const fs::path rule = scratch.path() / "rule";
  const ProcessOptions limits = {.memory_limit = uint64_t{1} << 30};
  const auto run = [&](const std::string& text, const char* rule_option = "-MD") {
    write_file_atomically(input, text);
    ProcessResult result = run_tool({{"nasm"}, "nasm"},
                                    {"-f", is_32_bit(translation) ? "elf32" : "elf64", "-g", "-F", "dwarf",
                                     "--limit-lines", std::to_string(4 * kMaxStatements), "-I",
                                     (source.folder / "").string() + (source.folder.empty() ? "./" : ""),
                                     "-o", output, input, rule_option, "-MF", rule},
                                    limits);
    for (fs::path& file : files_in_make_rule(fs::exists(rule) ? read_file(rule) : "")) {
      if (file != input) translation.inputs.push_back(std::move(file));
    }
    note_all_read(translation.inputs);
    return result;
  };
  for (const Line& line : lines) check_width(line, translation);
  const std::string text = input_for(source.name, lines);
  // With -MD, NASM 2.16 lists what `incbin` reads but not what `%include` does.
  if (contains(lower_case(text), "include")) run(text, "-M");
  ProcessResult result = run(text);
  // NASM wants each outside symbol declared; a snippet need not.
  std::string declarations;
  for (const std::string& symbol : undefined_symbols(result.errors))
    declarations += "extern " + symbol + "\n";
  if (!declarations.empty()) result = run(declarations + text);

  if (!result.succeeded()) {
    const auto error = first_message(result.errors, {": error: ", ": fatal: "});
    throw InputError(error ? error->message() + " (read as NASM)"
                           : describe_exhausted_assembler(source.name, limits, result.timed_out));
  }
  if (const auto warning = first_message(result.errors, {": warning: "}))
    translation.warnings.push_back(*warning);
  translation.elf = read_file(output);
  translation.source = source.text;
}

}  // namespace pipescope::x86::text
