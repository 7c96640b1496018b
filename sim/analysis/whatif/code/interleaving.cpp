// Stream k runs copy k + 1 of a block's instructions. Copy 0 does the blocks that are left over.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "analysis/whatif/code/arrangement.h"
#include "analysis/whatif/code/private_data.h"
#include "support/wording.h"

namespace pipescope::analysis {
namespace {

class Interleaver {
 public:
  Interleaver(const CodeProfile& profile, const program::Plan& plan, int streams, int turn)
      : profile_(profile), plan_(plan), streams_(streams), roles_(profile.sites.size()), data_(streams) {
    if (profile.takes_units) {
      loop_ = profile.outermost_loop();
      if (!loop_) throw InputError(plan.program.name + " has no loop whose trips could be interleaved");
    }
    take_sample();
    find_shared();
    divide_into_turns(turn);
  }

  Arrangement arrangement() const {
    Arrangement result{.layout = layout(), .rearrange = *this, .own_registers = ~shared_};
    result.loop_head = block_.front();
    result.anchor = turns_of(block_).front();
    result.units_at_once = loop_ ? 1 : streams_;
    result.unit_step = loop_ ? units_of(*loop_, streams_) : 1;
    if (const std::vector<std::string> carriers = find_carriers(); !carriers.empty()) {
      result.notes.push_back(fmt::format(
          "needs independent inputs: as written, each block feeds the next through {}", listed(carriers, 4)));
    }
    count_registers(result);
    return result;
  }

  void operator()(std::vector<Visit>& visits) {
    std::vector<Visit> result;
    result.reserve(visits.size());
    size_t done = 0;
    for (const std::vector<Trip>& blocks : find_trips(visits, loop_)) {
      const std::span whole = std::span(blocks).subspan(blocks.size() % streams_);
      if (whole.empty()) continue;
      result.insert(result.end(), visits.begin() + done, visits.begin() + whole.front().begin);
      if (whole.size() != blocks.size()) result.back().executed.taken = false;
      interleave(visits, whole, result);
      done = whole.back().end;
    }
    result.insert(result.end(), visits.begin() + done, visits.end());
    visits = std::move(result);
  }

 private:
  struct Role {
    bool is_in_block = false;
    bool is_shared = false;  // done once for all streams, in the last one's turn
    bool starts_turn = false;
  };

  const isa::Instruction& instruction(SiteNumber site) const { return profile_.sites[site].instruction; }
  [[noreturn]] void refuse(program::Address address, std::string_view reason) const {
    throw InputError(
        fmt::format("{}: the blocks cannot be interleaved, as {}", plan_.place(address), reason));
  }

  void take_sample() {
    std::vector<Visit> visits;
    visits.reserve(profile_.sample.size());
    for (const SiteNumber site : profile_.sample)
      visits.push_back({{.ends_unit = profile_.sites[site].ends_unit}, site});
    const std::vector<std::vector<Trip>> runs = find_trips(visits, loop_);
    if (runs.empty()) refuse(instruction(loop_->head).address, "no trip runs through the whole loop");
    for (const Trip& block : runs.back()) {
      for (size_t at = block.begin; at < block.end; ++at) roles_[visits[at].site].is_in_block = true;
    }
    block_.assign(profile_.sample.begin() + runs.back().back().begin,
                  profile_.sample.begin() + runs.back().back().end);
  }

  void find_shared() {
    std::vector<const Site*> body;
    for (SiteNumber site = 0; site < roles_.size(); ++site) {
      if (roles_[site].is_in_block) body.push_back(&profile_.sites[site]);
    }
    shared_ = shared_registers(body);
    for (SiteNumber site = 0; site < roles_.size(); ++site) {
      const RegisterUse use = use_of(instruction(site));
      const bool counts = use.written != 0 && (use.written & ~shared_) == 0 && !use.touches_memory;
      const bool steers =
          is_branch_test(profile_.sites[site]) && ((use.read & ~shared_) == 0 || site + 1 == block_.back());
      roles_[site].is_shared = counts || steers || instruction(site).branch != isa::Branch::none;
    }
  }

  // There is one set of flags, so a turn cannot end between an instruction that sets one and its reader.
  void divide_into_turns(int turn) {
    int length = 0;
    for (SiteNumber number = 0; number < roles_.size(); ++number) {
      if (!roles_[number].is_in_block) continue;
      const Site& site = profile_.sites[number];
      const bool must_start = site.is_target || number == block_.front() || !follows_straight_on(number);
      if (must_start && site.needs_flags && site.instruction.branch != isa::Branch::conditional)
        refuse(site.instruction.address,
               "a flag is carried to this line, and the streams have only one between them");
      roles_[number].starts_turn = must_start || (length >= turn && !site.needs_flags);
      length = roles_[number].starts_turn ? 1 : length + 1;
    }
  }

  bool follows_straight_on(SiteNumber site) const {
    if (site == 0 || !roles_[site - 1].is_in_block) return false;
    const isa::Instruction& before = instruction(site - 1);
    return before.branch == isa::Branch::none && before.address + before.length == instruction(site).address;
  }

  // Calls `take(stream, place)` in the order in which the streams go through these sites.
  template <typename Take>
  void take_turns(std::span<const SiteNumber> sites, Take take) const {
    for (size_t begin = 0, end = 1; begin < sites.size(); begin = end++) {
      while (end < sites.size() && (!roles_[sites[end]].starts_turn || sites[end] == sites[end - 1])) ++end;
      for (int stream = 0; stream < streams_; ++stream) {
        for (size_t place = begin; place < end; ++place) {
          if (!roles_[sites[place]].is_shared || stream == streams_ - 1) take(stream, place);
        }
      }
    }
  }

  std::vector<SiteCopy> turns_of(std::span<const SiteNumber> sites) const {
    std::vector<SiteCopy> copies;
    take_turns(sites, [&](int stream, size_t place) {
      copies.push_back({sites[place], static_cast<uint8_t>(stream + 1)});
    });
    return copies;
  }

  // The new loop follows the old one. What it calls goes last.
  std::vector<SiteCopy> layout() const {
    std::vector<SiteNumber> in_loop;
    std::vector<SiteNumber> elsewhere;
    for (SiteNumber site = 0; site < roles_.size(); ++site) {
      const bool is_in_loop = loop_ && site >= loop_->head && site <= loop_->closing;
      if (roles_[site].is_in_block) (is_in_loop ? in_loop : elsewhere).push_back(site);
    }
    std::vector<SiteCopy> copies;
    if (loop_) {
      copies = as_written(profile_).layout;
      std::ranges::copy(turns_of(in_loop), std::inserter(copies, copies.begin() + loop_->closing + 1));
    }
    std::ranges::copy(turns_of(elsewhere), std::back_inserter(copies));
    return copies;
  }

  // Each stream gets a run of neighbouring blocks, so that what one block leaves in memory for the next stays
  // within its stream.
  void interleave(std::span<const Visit> visits, std::span<const Trip> blocks, std::vector<Visit>& result) {
    const size_t each = blocks.size() / streams_;
    data_.start_run();
    for (size_t block = 0; block < blocks.size(); ++block) {
      for (const Visit& visit : visits.subspan(blocks[block].begin, blocks[block].size()))
        data_.note(visit.executed, static_cast<int>(block / each));
    }
    for (size_t group = 0; group < each; ++group) {
      for (int stream = 0; stream < streams_; ++stream) check_path(visits, blocks[stream * each + group]);
      take_turns(block_, [&](int stream, size_t place) {
        Visit visit = visits[blocks[stream * each + group].begin + place];
        visit.copy = stream + 1;
        visit.executed.ends_unit &= stream == streams_ - 1;
        data_.move(visit.executed, stream);
        result.push_back(visit);
      });
    }
  }

  void check_path(std::span<const Visit> visits, Trip block) const {
    const auto own = visits.subspan(block.begin, block.size());
    const auto [differs, expected] = std::ranges::mismatch(own, block_, {}, &Visit::site);
    if (differs == own.end() && expected == block_.end()) return;
    const Visit& last_alike = differs == own.begin() ? *differs : *(differs - 1);
    refuse(last_alike.executed.instruction->address, "they take different paths from here");
  }

  // The registers, other than pointers and counters, that a block hands to the next; and memory.
  std::vector<std::string> find_carriers() const {
    std::vector<std::string> names =
        names_of(profile_.carried_registers & ~shared_, *plan_.program.image.target);
    if (profile_.carries_data_in_memory) names.emplace_back("memory");
    return names;
  }

  // For each site, the registers that it only saves for a caller. That is done once, not for each stream.
  std::vector<RegisterSet> find_saves() const {
    std::vector<RegisterSet> saves(roles_.size(), ~RegisterSet{0});
    RegisterSet unwritten = profile_.unused_registers;
    for (const SiteNumber site : block_) {
      saves[site] &= unwritten;
      unwritten &= ~use_of(instruction(site)).written;
    }
    return saves;
  }

  // The most values that are alive at once, in each register file.
  void count_registers(Arrangement& result) const {
    struct File {
      std::string_view name;
      RegisterSet registers;
      int needed = 0;
    };
    const isa::Target& target = *instruction(turns_of(block_).front().site).target;
    const bool is_extended = std::ranges::any_of(
        turns_of(block_), [&](const SiteCopy& turn) { return instruction(turn.site).is_evex; });
    const RegisterSet all = is_extended ? target.extended_registers() : target.registers();
    std::array files{File{"general", all & isa::kAllGeneral}, File{"vector", all & isa::kAllVector},
                     File{"MMX", all & isa::kAllMmx},
                     File{"mask", target.extended_registers() & isa::kAllMasks}};
    std::vector<RegisterSet> live(streams_ + 1);  // the shared ones, then each stream's
    const std::vector<SiteCopy> order = turns_of(block_);
    const std::vector<RegisterSet> saves = find_saves();
    // The first round finds what is alive when the block ends.
    for (int round = 0; round < 2; ++round) {
      for (const auto& [site, copy] : std::views::reverse(order)) {
        const RegisterUse use = use_of(instruction(site));
        const RegisterSet read = (use.read & ~saves[site]) | use.in_addresses | kStackPointerBit;
        live[0] = (live[0] & ~use.written) | (read & shared_);
        live[copy] = (live[copy] & ~use.written) | (read & ~shared_);
        for (File& file : files) {
          int count = 0;
          for (const RegisterSet set : live) count += isa::count_of(set & file.registers);
          file.needed = std::max(file.needed, count);
        }
      }
    }
    for (const File& file : files) {
      if (file.needed <= isa::count_of(file.registers)) continue;
      result.fits_registers = false;
      result.notes.push_back(fmt::format("needs {} {} registers, of {}; spills are not counted", file.needed,
                                         file.name, isa::count_of(file.registers)));
    }
  }

  const CodeProfile& profile_;
  const program::Plan& plan_;
  int streams_;
  std::optional<Loop> loop_;
  std::vector<SiteNumber> block_;  // the path that every block takes
  std::vector<Role> roles_;        // by site
  RegisterSet shared_ = 0;
  PrivateData data_;
};

}  // namespace

Arrangement interleaved(const CodeProfile& profile, const program::Plan& plan, int streams, int turn) {
  return Interleaver(profile, plan, streams, turn).arrangement();
}

}  // namespace pipescope::analysis
