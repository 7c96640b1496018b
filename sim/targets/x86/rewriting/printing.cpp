#include "targets/x86/rewriting/printing.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

#include "support/error.h"
#include "support/process.h"
#include "support/text.h"
#include "support/words.h"
#include "targets/x86/rewriting/encoder.h"
#include "targets/x86/text/assembler.h"

namespace pipescope::x86 {
namespace {

// Numbers that hold a symbol's place in the text, and that end each instruction: a prefix gets its own line.
constexpr uint64_t kDisplacementMark = 0x7d15f1ac;
constexpr uint64_t kImmediateMark = 0x71aaed1a;
constexpr std::string_view kSeparator = "0x68 0x0d 0x7e 0x57 0x7e";
constexpr std::string_view kSeparatorText = "0x7e577e0d";

Bytes with_marks(const SymbolicInstruction& instruction, Mode mode) {
  Bytes bytes = instruction.bytes;
  const auto raw = parse_whole(bytes, mode).raw;
  if (!instruction.displacement.empty())
    std::memcpy(&bytes[raw.disp.offset], &kDisplacementMark, raw.disp.size / 8);
  if (!instruction.immediate.empty())
    std::memcpy(&bytes[raw.imm[0].offset], &kImmediateMark, raw.imm[0].size / 8);
  return bytes;
}

std::string with_symbols(std::string text, const SymbolicInstruction& instruction, Dialect dialect,
                         Mode mode) {
  if (!instruction.displacement.empty()) {
    const std::string mark = fmt::format("{:#x}", kDisplacementMark);
    // MASM makes every symbol relative.
    if (dialect == Dialect::nasm || dialect == Dialect::masm)
      text = replace_all(text, "rip + ", dialect == Dialect::nasm ? "rel " : "");
    text = replace_all(text, mark, instruction.displacement);
  }
  if (instruction.immediate.empty()) return text;
  if (parse_whole(instruction.bytes, mode).raw.imm[0].is_relative)
    return text.substr(0, text.rfind(' ') + 1) + instruction.immediate;
  const bool needs_offset = dialect == Dialect::gnu_intel || dialect == Dialect::masm;
  return replace_all(text, fmt::format("{:#x}", kImmediateMark),
                     (needs_offset ? "offset " : "") + instruction.immediate);
}

std::string respell_word(const Word& word, Dialect dialect) {
  std::string text(word.text);
  if (text.starts_with("0x") && text.size() <= 4) return std::to_string(std::stoul(text, nullptr, 16));
  if (dialect == Dialect::gnu || dialect == Dialect::gnu_intel) return text;
  if (text == "movabs") return "mov";
  if (dialect == Dialect::masm) return text.starts_with("0x") ? "0" + text.substr(2) + "h" : text;
  if (text == "xmmword") return "oword";
  return text == "ymmword" ? "yword" : text == "zmmword" ? "zword" : text;
}

std::string respell(std::string_view text, Dialect dialect) {
  std::string respelt = replace_words(text, [&](const Word& word) { return respell_word(word, dialect); });
  if (dialect != Dialect::nasm) return respelt;
  const bool shifts_by_one =
      is_one_of(split_first_word(respelt).first, "shl shr sar rol ror rcl rcr") && !contains(respelt, ",");
  return replace_all(replace_all(respelt, " ptr ", " "), "fs:[", "[fs:") + (shifts_by_one ? ", 1" : "");
}

}  // namespace

std::vector<std::string> print_instructions(std::span<const SymbolicInstruction> instructions,
                                            Dialect dialect, Mode mode) {
  if (instructions.empty()) return {};
  std::string input;
  for (const SymbolicInstruction& instruction : instructions)
    input += fmt::format("{:#x}\n{}\n", fmt::join(with_marks(instruction, mode), " "), kSeparator);
  const ProcessResult result =
      run_tool(text::llvm_mc(),
               {text::triple_option(mode), "--disassemble", "--print-imm-hex",
                dialect == Dialect::gnu ? "--output-asm-variant=0" : "--output-asm-variant=1"},
               {.input = input});

  std::vector<std::string> lines;
  std::string pending;
  for (const std::string_view row : split(result.output, '\n')) {
    const std::string_view code = trim(row.substr(0, row.find('#')));
    if (code.ends_with(kSeparatorText) && lines.size() < instructions.size()) {
      const std::string spaced = replace_all(replace_all(trim(pending), "\t\t", " "), "\t", " ");
      lines.push_back(respell(with_symbols(spaced, instructions[lines.size()], dialect, mode), dialect));
      pending.clear();
    } else if (!code.empty() && !code.starts_with('.')) {
      pending.append(" ").append(code);
    }
  }
  if (lines.size() != instructions.size() || !result.errors.empty())
    throw InputError("llvm-mc cannot print the code: " + shorten(result.errors));
  return lines;
}

}  // namespace pipescope::x86
