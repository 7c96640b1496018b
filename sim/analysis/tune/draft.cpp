#include "analysis/tune/draft.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/tune/ordering.h"
#include "support/words.h"

namespace pipescope::tune {
namespace {

using program::TextLine;

constexpr size_t kFewestRotated = 4;  // instructions
constexpr size_t kMostRotated = 128;

Surroundings surroundings_of(const program::Listing& listing, const program::Program& program,
                             const program::LoadOptions& options, const Promises& promises) {
  Surroundings surroundings{.conventions = {isa::Convention::system_v}, .results = promises.results};
  const auto* function = std::get_if<program::Function>(&program.kernel);
  const bool is_for_windows = options.windows_convention ||
                              listing.assembly().dialect == isa::Dialect::masm ||
                              contains(listing.assembly().source.text, ".seh_") ||
                              (function != nullptr && function->call.convention == isa::Convention::windows);
  if (is_for_windows) surroundings.conventions.push_back(isa::Convention::windows);

  const program::Object& object = listing.object();
  const auto has_code = [](const program::Section& section) { return section.is_code && section.size > 0; };
  surroundings.has_hidden_callers =
      std::ranges::count_if(object.sections, has_code) >
      std::ranges::count(program.sections, object.name, &program::PlacedSection::object);
  return surroundings;
}

// A jump table may lead to any label.
std::vector<Address> entries_of(const program::Listing& listing, const program::Program& program,
                                std::vector<Address> entries) {
  for (const program::PlacedSection& section : program.sections) {
    if (section.object != listing.object().name) continue;
    for (const program::ObjectSymbol& symbol : listing.object().symbols) {
      if (symbol.section == section.index && symbol.offset < section.size &&
          symbol.kind != program::ObjectSymbol::Kind::data)
        entries.push_back(section.address + symbol.offset);
    }
  }
  if (const auto* snippet = std::get_if<program::Snippet>(&program.kernel)) entries.push_back(snippet->begin);
  return entries;
}

std::optional<Address> loop_target(const isa::Instruction& branch) {
  if (branch.branch != isa::Branch::conditional && branch.branch != isa::Branch::jump) return std::nullopt;
  const auto target = std::ranges::find(branch.operands, isa::Operand::Kind::target, &isa::Operand::kind);
  return target->value <= static_cast<int64_t>(branch.address) ? std::optional<Address>(target->value)
                                                               : std::nullopt;
}

}  // namespace

std::vector<Profile> profiles_of(analysis::Planner& kernel, const std::vector<const model::Model*>& models) {
  std::vector<Profile> profiles;
  profiles.reserve(models.size());
  for (const model::Model* model : models) profiles.emplace_back(kernel.plan_for(*model), *model);
  return profiles;
}

Draft::Draft(program::Listing listing, std::shared_ptr<analysis::Planner> kernel,
             const std::vector<const model::Model*>& models, const program::LoadOptions& options,
             const Promises& promises)
    : listing_(std::move(listing)),
      kernel_(std::move(kernel)),
      text_(listing_, kernel_->program()),
      profiles_(profiles_of(*kernel_, models)) {
  const program::Program& program = kernel_->program();
  const std::vector<Address> hot = hot_addresses(profiles_);
  if (hot.empty() || program::section_at(program, hot.front())->object != listing_.object().name) return;
  liveness_.emplace(program, entries_of(listing_, program, hot),
                    surroundings_of(listing_, program, options, promises));

  blocks_ = hot_blocks(
      profiles_, hot, *liveness_, promises.has_separate_buffers, [&](Address address, size_t length) {
        const auto line = text_.line_of(address, length);
        if (!line) return Freedom{.may_move = false};
        size_t above = *line;
        while (above > 0 && listing_.lines()[above - 1].kind == TextLine::Kind::remark) --above;
        const auto previous = listing_.statements().find(text_.location_of(address));
        const bool follows_directly =
            previous != listing_.statements().begin() && std::prev(previous)->second.line + 1 == above;
        return Freedom{true, follows_directly, text_.names_symbol(address)};
      });
}

size_t Draft::first_line(const Block& block) const {
  return *text_.line_of(block.begin(), block.as_written().front()->bytes.size());
}

size_t Draft::last_line(const Block& block) const {
  const Form& last = *block.as_written().back();
  return *text_.line_of(block.address_of(last), last.bytes.size());
}

Draft::Edits Draft::edits_for(const std::vector<Code>& versions) {
  Edits edits;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    const Block& block = *blocks_[i];
    if (versions[i] == block.as_written()) continue;
    edits[first_line(block)] = {last_line(block) + 1 - first_line(block),
                                fmt::format("{}", fmt::join(text_.write(block, versions[i]), ""))};
  }
  return edits;
}

std::string Draft::edited(const Edits& edits) const {
  std::string text;
  for (size_t line = 0; line < listing_.lines().size();) {
    const auto edit = edits.find(line);
    text += edit == edits.end() ? listing_.lines()[line].text + "\n" : edit->second.second;
    line += edit == edits.end() ? 1 : edit->second.first;
  }
  return text;
}

// The line of the label to which the first backward branch after the hottest block leads.
std::optional<size_t> Draft::loop_head() const {
  if (blocks_.empty() || !std::holds_alternative<program::Function>(kernel_->program().kernel))
    return std::nullopt;
  const auto& visits = profiles_.front().visits();
  for (auto each = visits.lower_bound(blocks_.front()->end()); each != visits.end(); ++each) {
    if (each->second.instruction->branch == isa::Branch::ret) break;
    const auto head = loop_target(*each->second.instruction);
    if (!head || *head > blocks_.front()->begin() || !visits.contains(*head)) continue;
    auto line = text_.line_of(*head, visits.at(*head).instruction->length);
    while (line && *line > 0 && listing_.lines()[*line - 1].code().empty()) {
      --*line;
      if (!listing_.lines()[*line].labels.empty()) return line;
    }
    break;
  }
  return std::nullopt;
}

std::string Draft::text_with(const std::vector<Code>& versions, uint64_t alignment) {
  Edits edits = edits_for(versions);
  if (alignment != 0) {
    const TextLine& label = listing_.lines()[*loop_head()];
    edits[*loop_head()] = {1, listing_.lines()[first_line(*blocks_.front())].indentation() +
                                  program::align_directive(alignment, label.dialect) + "\n" + label.text +
                                  "\n"};
  }
  return edited(edits);
}

Changes Draft::changes_in(const std::vector<Code>& versions) const {
  Changes changes;
  for (size_t i = 0; i < blocks_.size(); ++i) {
    const Block& block = *blocks_[i];
    if (versions[i] == block.as_written()) continue;
    ++changes.blocks;
    changes.instructions += block.as_written().size();
    changes.moved += moved_instructions(versions[i]);
    changes.bytes_saved += static_cast<int64_t>(block.end() - block.begin());
    for (const Form* form : versions[i]) {
      changes.bytes_saved -= std::ssize(form->bytes);
      changes.added += form->origin == Form::kAdded;
      if (form->origin == Form::kAdded || !block.is_changed(*form)) continue;
      const isa::Instruction& old = block.as_written()[form->origin]->instruction;
      const auto numbers = [](const isa::Operand& each) {
        return std::tuple(each.reg.number, each.base.number, each.index.number);
      };
      const bool is_renamed =
          old.mnemonic == form->instruction.mnemonic &&
          !std::ranges::equal(old.operands, form->instruction.operands, {}, numbers, numbers);
      ++(is_renamed ? changes.renamed : changes.recoded);
    }
  }
  return changes;
}

std::optional<std::string> Draft::text_with_rotated_loop(const std::vector<Code>& versions) {
  if (!has_loop()) return std::nullopt;
  const Block& block = *blocks_.front();
  const auto& visits = profiles_.front().visits();
  if (!visits.contains(block.end()) || versions[0].size() < kFewestRotated ||
      versions[0].size() > kMostRotated)
    return std::nullopt;
  const isa::Instruction& closing = *visits.at(block.end()).instruction;
  const auto line = text_.line_of(block.end(), closing.length);
  const bool follows_block = line && *line == last_line(block) + 1;
  if (!follows_block || loop_target(closing) != block.begin() || liveness_->is_branch_target(block.end()))
    return std::nullopt;
  const std::span bytes = kernel_->program().image.bytes_from(block.end()).first(closing.length);
  const auto opposite = block.rewriter().opposite_branch(bytes);
  if (!opposite) return std::nullopt;

  // What the branch can pass on its way to the middle runs after it, whichever way it goes.
  Code code = versions[0];
  const Form* branch = code.emplace_back(block.form(Form::kAdded, {bytes.begin(), bytes.end()}));
  shift_with_flags(code, block, liveness_->after(block.end()), code.size() - 1, code.size() / 2);
  const auto split = std::ranges::find(code, branch) - code.begin();
  std::erase(code, branch);
  if (split == std::ssize(code)) return std::nullopt;

  const std::vector<std::string> texts = text_.write(block, code);
  const isa::Dialect dialect = listing_.lines()[*line].dialect;
  const std::string again = program::local_label(fmt::format("rotated_{}", *line + 1), dialect);
  const std::string last = program::local_label(fmt::format("last_half_{}", *line + 1), dialect);
  Edits edits = edits_for(versions);
  edits[first_line(block)] = {
      *line + 1 - first_line(block),
      fmt::format("{0}{2}{3}:\n{1}{0}{4}{5}:\n{1}",
                  fmt::format("{}", fmt::join(texts.begin(), texts.begin() + split, "")),
                  fmt::format("{}", fmt::join(texts.begin() + split, texts.end(), "")),
                  text_.branch_to(last, *opposite, *line), again,
                  text_.branch_to(again, branch->bytes, *line), last)};
  return edited(edits);
}

}  // namespace pipescope::tune
