#include "cli/command.h"

#include <fmt/core.h>

#include <charconv>
#include <cmath>

#include "support/error.h"

namespace pipescope::cli {

std::vector<std::string> Arguments::all(const std::string& option) const {
  return has(option) ? options.at(option) : std::vector<std::string>{};
}

std::string Arguments::text(const std::string& option) const {
  return all(option).empty() ? "" : all(option).back();
}

std::optional<uint64_t> Arguments::number(const std::string& option, uint64_t least, uint64_t most) const {
  if (!has(option)) return std::nullopt;
  const std::string digits = text(option);
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || value < least || value > most) {
    throw InputError(
        fmt::format("{} {}: expected a whole number from {} to {}", option, digits, least, most));
  }
  return value;
}

std::optional<double> Arguments::real(const std::string& option, double least, double most) const {
  if (!has(option)) return std::nullopt;
  const std::string digits = text(option);
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error != std::errc() || end != digits.data() + digits.size() || std::isnan(value) || value < least ||
      value > most)
    throw InputError(fmt::format("{} {}: expected a number from {} to {}", option, digits, least, most));
  return value;
}

}  // namespace pipescope::cli
