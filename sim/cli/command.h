// cli/ holds one file for each command, and what they share: options, text and JSON output.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace pipescope::cli {

inline constexpr int kSuccess = 0;
inline constexpr int kCheckFailed = 1;
inline constexpr int kBadInput = 2;

struct Option {
  std::string name;   // "--cpu"
  std::string value;  // "CPU"; empty for a flag
  std::string help;
  bool is_repeatable = false;
  std::string short_name;  // "-o"
};

struct Reply;

// What the user gave, by the options' names.
class Arguments {
 public:
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> options;

  std::optional<std::string> input;  // in a batch, it stands in for standard input
  Reply* reply = nullptr;            // and this for standard output and standard error

  bool has(const std::string& option) const { return options.contains(option); }
  std::vector<std::string> all(const std::string& option) const;
  std::string text(const std::string& option) const;  // empty if left out
  // Throws InputError unless it is a whole number in the range.
  std::optional<uint64_t> number(const std::string& option, uint64_t least = 1,
                                 uint64_t most = uint64_t{1} << 40) const;
  // The same for a number that may have a fraction.
  std::optional<double> real(const std::string& option, double least, double most) const;
};

struct Operands {
  static constexpr size_t kAny = 1 << 20;

  std::string name;
  std::string help;
  size_t least = 0;
  size_t most = 0;
};

// Help, the manual page and shell completion are all made from these.
struct Command {
  std::string name;
  std::string summary;
  Operands operands;
  std::vector<std::vector<Option>> option_groups;
  std::vector<std::string> examples;
  int (*run)(const Arguments&) = nullptr;  // returns the exit code; throws InputError or CheckFailure
};

const std::vector<Command>& commands();

}  // namespace pipescope::cli
