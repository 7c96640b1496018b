#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace pipescope {

// Splits at spaces, and takes quotes and backslashes as a shell does. Nothing is expanded. Throws InputError,
// which starts with `place`, if a quotation mark is left open.
std::vector<std::string> shell_words(std::string_view text, const std::string& place);

// The word as a shell has to be given it.
std::string shell_quoted(const std::string& word);

// The existing files that a rule for make names, as a compiler's -MD writes it.
std::vector<std::filesystem::path> files_in_make_rule(const std::string& rule);

}  // namespace pipescope
