#include <fmt/core.h>

#include "cli/manual/manual.h"

namespace pipescope::cli {
namespace {

constexpr std::string_view kManualOpening = R"(.nh
.ad l
.SH NAME
pipescope \- cycle-accurate pipeline simulator for x86 and the Alpha
.SH SYNOPSIS
.B pipescope
.I COMMAND
.RI [ OPERAND ]...
.RI [ OPTION ]...
.br
.B pipescope
.RI [ COMMAND ]
.B \-\-help
.br
.B pipescope \-\-version
.SH DESCRIPTION
.B pipescope
executes x86-64 code on a cycle-by-cycle model of a CPU, and says how many cycles the code takes and why.
The code is a snippet of assembly, a function in a source, object or library file, or a built-in workload.
Results go to standard output; progress and warnings go to standard error.
.SH COMMANDS
)";

constexpr std::string_view kManualClosing = R"(.SH EXIT STATUS
0 on success, 1 when a check fails, 2 on bad usage or input.
.SH ENVIRONMENT
.TP
.B NO_COLOR
Turns colour off.
.TP
.B COLUMNS
The width of the output, if it does not go to a terminal.
.TP
.B PATH
Where llvm\-mc, the compilers and other tools are looked for.
.SH FILES
These are below the prefix of the installation, usually /usr or /usr/local.
.TP
.I share/pipescope/models
The CPU models, and the measured figures that they are held to.
.TP
.I share/pipescope/workloads
The built-in workloads.
.TP
.I share/doc/pipescope
The full manual.
.SH SEE ALSO
.BR llvm\-mc (1),
.BR llvm\-mca (1)
)";

// Text that prints as it is typed, so that examples can be pasted.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  for (const char letter : text) {
    if (letter == '\\')
      escaped += "\\e";
    else if (letter == '-')
      escaped += "\\-";
    else if (letter == '\'')
      escaped += "\\(aq";
    else
      escaped += letter;
  }
  return escaped;
}

std::string operands_synopsis(const Operands& operands) {
  const std::string name = fmt::format("\\fI{}\\fR", roff(operands.name));
  std::string text;
  for (size_t i = 0; i < operands.least; ++i) text += " " + name;
  if (operands.most > operands.least) text += " [" + name + "]";
  if (operands.most > operands.least + 1) text += "...";
  return text;
}

std::string option_entry(const Option& option) {
  const std::string names = option.short_name.empty() ? option.name : option.short_name + ", " + option.name;
  return fmt::format(".TP\n\\fB{}\\fR \\fI{}\\fR\n{}{}\n", roff(names), roff(option.value), roff(option.help),
                     option.is_repeatable ? " (repeatable)" : "");
}

std::string command_section(const Command& command) {
  std::string text = fmt::format(".SS {0}\n\\fBpipescope {0}\\fR{1} [\\fIOPTION\\fR]...\n.PP\n{2}\n",
                                 command.name, operands_synopsis(command.operands), roff(command.summary));
  if (command.operands.most != 0)
    text += fmt::format(".TP\n.I {}\n{}\n", roff(command.operands.name), roff(command.operands.help));
  for (const std::vector<Option>& group : command.option_groups) {
    for (const Option& option : group) text += option_entry(option);
  }
  text += ".PP\nExamples:\n.RS\n.EX\n";
  for (const std::string& example : command.examples) text += roff(example) + "\n";
  return text + ".EE\n.RE\n";
}

}  // namespace

std::string manual_page(const std::vector<Command>& commands, std::string_view version) {
  std::string page = fmt::format(".TH PIPESCOPE 1 \"\" \"pipescope {}\"\n{}", version, kManualOpening);
  for (const Command& command : commands)
    page += fmt::format(".TP 11\n.B {}\n{}\n", command.name, roff(command.summary));
  for (const Command& command : commands) page += command_section(command);
  return page.append(kManualClosing);
}

}  // namespace pipescope::cli
