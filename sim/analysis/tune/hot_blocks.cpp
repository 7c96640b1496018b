#include "analysis/tune/hot_blocks.h"

#include <algorithm>
#include <cmath>

#include "isa/target.h"

namespace pipescope::tune {
namespace {

constexpr double kLeastShare = 0.02;  // of a stretch of code between branches
constexpr size_t kMostBlocks = 24;

using AllVisits = std::map<Address, Profile::Visits>;

AllVisits visits_of(const std::vector<Profile>& profiles) {
  AllVisits all;
  for (const Profile& profile : profiles) {
    for (const auto& [address, visits] : profile.visits())
      all.try_emplace(address, Profile::Visits{visits.instruction, 0, visits.accessed}).first->second.share +=
          visits.share / static_cast<double>(profiles.size());
  }
  return all;
}

}  // namespace

std::vector<Address> hot_addresses(const std::vector<Profile>& profiles) {
  const program::Program& program = profiles.front().plan().program;
  const auto* snippet = std::get_if<program::Snippet>(&program.kernel);
  std::map<std::string, std::pair<double, std::vector<Address>>> by_object;
  std::vector<Address> stretch;
  double share = 0;
  const AllVisits all = visits_of(profiles);
  for (const auto& [address, visits] : all) {
    const program::PlacedSection* section = program::section_at(program, address);
    if (section == nullptr || (snippet != nullptr && (address < snippet->begin || address >= snippet->end)))
      continue;
    stretch.push_back(address);
    share += visits.share;
    const Address next = address + visits.instruction->length;
    const bool goes_on = all.contains(next) && std::abs(all.at(next).share / visits.share - 1) < 0.01 &&
                         (snippet == nullptr || next != snippet->end);
    if (visits.instruction->branch == isa::Branch::none && goes_on) continue;
    if (share >= kLeastShare) {
      auto& [total, addresses] = by_object[section->object];
      total += share;
      addresses.insert(addresses.end(), stretch.begin(), stretch.end());
    }
    stretch.clear();
    share = 0;
  }
  if (by_object.empty()) return {};
  return std::ranges::max_element(by_object, {}, [](const auto& each) { return each.second.first; })
      ->second.second;
}

std::vector<std::unique_ptr<Block>> hot_blocks(
    const std::vector<Profile>& profiles, const std::vector<Address>& hot, const Liveness& liveness,
    bool has_separate_buffers, const std::function<Freedom(Address, size_t length)>& freedom_at) {
  const program::Program& program = profiles.front().plan().program;
  const AllVisits all = visits_of(profiles);
  Block::Context context{.has_wide_vectors = liveness.has_wide_vectors(),
                         .first_id = std::ranges::max_element(profiles, {}, &Profile::ids)->ids()};
  const auto* function = std::get_if<program::Function>(&program.kernel);
  const program::Symbol* entry =
      function == nullptr ? nullptr : program.image.function_at(function->call.entry);
  const bool has_private_frame = entry != nullptr && liveness.has_private_frame(entry->address);

  std::vector<std::unique_ptr<Block>> blocks;
  std::vector<Block::Member> members;
  const auto finish_block = [&] {
    if (!members.empty() && context.share >= kLeastShare / 2) {
      context.live_out = liveness.after(members.back().address);
      context.aliasing = {has_private_frame && program.image.function_at(members.back().address) == entry,
                          has_separate_buffers};
      blocks.push_back(std::make_unique<Block>(program.image, members, context));
    }
    members.clear();
    context.share = 0;
  };
  Address next = 0;
  for (const Address address : hot) {
    const Profile::Visits& visits = all.at(address);
    const Freedom freedom = freedom_at(address, visits.instruction->length);
    const bool may_move = freedom.may_move && visits.instruction->branch == isa::Branch::none &&
                          program.image.target->rewriter().is_movable(program.image.bytes_from(address));
    if (!may_move || address != next || !freedom.may_pass_previous || liveness.is_branch_target(address))
      finish_block();
    next = address + visits.instruction->length;
    if (!may_move) continue;
    members.push_back({address, visits.accessed, freedom.names_symbol});
    context.share += visits.share;
  }
  finish_block();

  std::ranges::stable_sort(blocks, std::greater(), &Block::share);
  blocks.resize(std::min(blocks.size(), kMostBlocks));
  return blocks;
}

}  // namespace pipescope::tune
