#include "analysis/tune/block_text.h"

#include <algorithm>

#include "isa/target.h"
#include "program/toolchain.h"
#include "support/text.h"
#include "support/words.h"

namespace pipescope::tune {
namespace {

using program::TextLine;

std::vector<std::string> register_names(std::string_view text, const isa::Target& target) {
  std::vector<std::string> names;
  for (const Word& word : words_of(text)) {
    if (target.register_named(word.text)) names.push_back(lower_case(word.text));
  }
  return names;
}

std::string without_registers(std::string_view text, const isa::Target& target) {
  return replace_words(
      text, [&](const Word& word) { return std::string(target.register_named(word.text) ? "" : word.text); });
}

// The user's own words, such as named constants, survive if only the registers or only the mnemonic differ
// between the old and the new instruction as we print them.
std::string reword(std::string_view written, const std::string& old_text, const std::string& new_text,
                   const isa::Target& target) {
  const auto [new_mnemonic, new_operands] = split_first_word(new_text);
  const auto [old_mnemonic, old_operands] = split_first_word(old_text);
  const std::string_view mnemonic = split_first_word(written).first;
  const bool has_same_mnemonic = old_mnemonic == new_mnemonic;
  if (register_names(written, target) != register_names(old_text, target) ||
      without_registers(old_operands, target) != without_registers(new_operands, target) ||
      (!has_same_mnemonic && lower_case(mnemonic) != old_mnemonic))
    return new_text;

  const std::vector<std::string> names = register_names(new_text, target);
  auto name = names.begin();
  return std::string(has_same_mnemonic ? mnemonic : new_mnemonic) +
         replace_words(written.substr(mnemonic.size()), [&](const Word& word) {
           return target.register_named(word.text) ? *name++ : std::string(word.text);
         });
}

// A comment stays in its column, where there is room.
std::string with_code(const TextLine& line, const std::string& code) {
  std::string rest = line.text.substr(line.code_end);
  const size_t spaces = std::min(rest.find_first_not_of(' '), rest.size());
  const size_t room = line.code().size() + spaces;
  if (spaces > 1) rest.replace(0, spaces, room > code.size() ? room - code.size() : 1, ' ');
  return line.text.substr(0, line.code_begin) + code + rest;
}

}  // namespace

BlockText::BlockText(const program::Listing& listing, const program::Program& program)
    : listing_(listing), program_(program), references_(listing.object(), listing.assembly().dialect) {}

program::Location BlockText::location_of(Address address) const {
  const program::PlacedSection& section = *program::section_at(program_, address);
  return {&listing_.object(), section.index, address - section.address};
}

std::optional<size_t> BlockText::line_of(Address address, size_t length) const {
  const program::Location location = location_of(address);
  const auto found = listing_.statements().find(location);
  if (found == listing_.statements().end() || found->second.size != length) return std::nullopt;
  const TextLine& line = listing_.lines()[found->second.line];
  if (!line.labels.empty() || line.further_lines != 0) return std::nullopt;

  // The linker rewrites the sequences that reach thread-local data, and expects them as they were.
  using Value = program::RelocationRule::Value;
  for (program::Location byte = location; byte.offset < location.offset + length; ++byte.offset) {
    const program::Relocation* relocation = references_.relocation_at(byte);
    if (relocation != nullptr && relocation->rule.value != Value::symbol &&
        relocation->rule.value != Value::pointer)
      return std::nullopt;
  }
  return found->second.line;
}

bool BlockText::names_symbol(Address address) const {
  const program::Location location = location_of(address);
  const auto scanned =
      program_.image.target->toolchain().scan(location.in().bytes.substr(location.offset), location.offset);
  return !references_.of(location.section, *scanned).empty();
}

std::vector<std::string> BlockText::write(const Block& block, const Code& code) {
  const auto line_number = [&](uint32_t origin) {
    const Form& form = *block.as_written()[origin];
    return *line_of(block.address_of(form), form.bytes.size());
  };
  const std::vector<TextLine>& lines = listing_.lines();
  const TextLine& first = lines[line_number(0)];

  // Each changed instruction is printed twice: as it was, and as it is.
  std::vector<isa::SymbolicInstruction> changed;
  for (const Form* form : code) {
    if (form->origin == Form::kAdded) {
      changed.push_back({form->bytes});
    } else if (block.is_changed(*form)) {
      changed.push_back(references_.symbolic(location_of(block.address_of(*form))));
      changed.push_back({form->bytes, changed.back().displacement, changed.back().immediate});
    }
  }
  const std::vector<std::string> printed = block.rewriter().print(changed, first.dialect);

  auto next = printed.begin();
  std::vector<std::string> texts;
  for (const Form* form : code) {
    std::string& text = texts.emplace_back();
    if (form->origin == Form::kAdded) {
      text = first.indentation() + *next++ + "\n";
      continue;
    }
    const size_t number = line_number(form->origin);
    for (size_t above = form->origin == 0 ? number : line_number(form->origin - 1) + 1; above < number;
         ++above)
      text += lines[above].text + "\n";
    if (!block.is_changed(*form)) {
      text += lines[number].text + "\n";
      continue;
    }
    text += with_code(lines[number], reword(lines[number].code(), next[0], next[1], *program_.image.target)) +
            "\n";
    next += 2;
  }
  return texts;
}

std::string BlockText::branch_to(const std::string& label, const isa::Bytes& bytes, size_t line) const {
  const TextLine& old = listing_.lines()[line];
  const std::array branch = {isa::SymbolicInstruction{.bytes = bytes, .immediate = label}};
  return with_code(old, program_.image.target->rewriter().print(branch, old.dialect)[0]) + "\n";
}

}  // namespace pipescope::tune
