#include "analysis/tune/ordering.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace pipescope::tune {
namespace {

// One or more instructions, as far as their order with others matters.
struct Footprint {
  RegisterSet read = 0;
  RegisterSet written = 0;
  isa::Flags flags_read = 0;
  isa::Flags flags_written = 0;
  isa::Flags flags_produced = 0;  // written, and live afterwards
  Code in_memory;

  void add(const Form& form, Live after) {
    const Effects& effects = form.effects;
    read |= effects.read;
    written |= effects.written;
    flags_read |= effects.flags_needed(after);
    flags_written |= effects.flags_written;
    flags_produced |= effects.flags_written & after.flags;
    if (effects.loads || effects.stores || (effects.written & isa::kStackPointerBit) != 0)
      in_memory.push_back(&form);
  }

  void add(const Footprint& other) {
    read |= other.read;
    written |= other.written;
    flags_read |= other.flags_read;
    flags_written |= other.flags_written;
    flags_produced |= other.flags_produced;
    in_memory.insert(in_memory.end(), other.in_memory.begin(), other.in_memory.end());
  }
};

// Two writers of flags may change places if nothing reads what either has written.
bool must_keep_order(const Footprint& first, const Footprint& second, const Block& block) {
  if ((first.written & (second.read | second.written)) != 0 || (first.read & second.written) != 0)
    return true;
  if ((first.flags_written & (second.flags_read | second.flags_produced)) != 0 ||
      (second.flags_written & (first.flags_read | first.flags_produced)) != 0)
    return true;
  return std::ranges::any_of(first.in_memory, [&](const Form* one) {
    return std::ranges::any_of(second.in_memory,
                               [&](const Form* other) { return block.meet_in_memory(*one, *other); });
  });
}

// Instructions that move together.
struct Group {
  size_t begin = 0;
  size_t end = 0;
  Footprint footprint;
};

std::vector<Group> single_instructions(const Code& code, const std::vector<Live>& after, size_t begin,
                                       size_t end) {
  std::vector<Group> groups(end - begin);
  for (size_t i = begin; i < end; ++i) {
    groups[i - begin] = {i, i + 1};
    groups[i - begin].footprint.add(*code[i], after[i]);
  }
  return groups;
}

// Each reaches from one place where no flag is live to the next, so the flags within it concern no other.
std::vector<Group> flag_groups(const Code& code, const std::vector<Live>& after, size_t begin, size_t end) {
  const auto flags_before = [&](size_t i) { return code[i]->effects.live_before(after[i]).flags; };
  while (begin > 0 && flags_before(begin) != 0) --begin;
  std::vector<Group> groups;
  for (size_t i = begin; i < end;) {
    Group& group = groups.emplace_back(Group{i});
    do {
      group.footprint.add(*code[i], after[i]);
      ++i;
    } while (after[i - 1].flags != 0 && i < code.size());
    group.end = i;
    group.footprint.flags_read = flags_before(group.begin);
    group.footprint.flags_produced = after[i - 1].flags;
  }
  return groups;
}

void write_back(Code& code, size_t begin, const std::vector<const Group*>& order) {
  Code moved;
  for (const Group* group : order)
    moved.insert(moved.end(), code.begin() + group->begin, code.begin() + group->end);
  std::ranges::copy(moved, code.begin() + begin);
}

// Takes the first group to the end, or the last to the start.
void carry_across(Code& code, const Block& block, std::vector<Group> groups, bool goes_up) {
  const size_t begin = groups.front().begin;
  if (goes_up) std::ranges::reverse(groups);
  Footprint moving;
  std::vector<const Group*> order;
  std::vector<const Group*> carried;
  for (const Group& group : groups) {
    const bool joins = carried.empty() || must_keep_order(moving, group.footprint, block);
    (joins ? carried : order).push_back(&group);
    if (joins) moving.add(group.footprint);
  }
  order.insert(order.end(), carried.begin(), carried.end());
  if (goes_up) std::ranges::reverse(order);
  write_back(code, begin, order);
}

// The cycle at which each register, and last the flags, are ready.
class ReadyTimes {
 public:
  int of(RegisterSet registers, bool flags) const {
    int latest = flags ? flags_ : 0;
    for (; registers != 0; registers &= registers - 1)
      latest = std::max(latest, registers_[isa::lowest_bit(registers)]);
    return latest;
  }
  void set(RegisterSet registers, bool flags, int cycle) {
    if (flags) flags_ = cycle;
    for (; registers != 0; registers &= registers - 1) registers_[isa::lowest_bit(registers)] = cycle;
  }
  void raise(RegisterSet registers, bool flags, int cycle) {
    if (flags) flags_ = std::max(flags_, cycle);
    for (; registers != 0; registers &= registers - 1) {
      int& time = registers_[isa::lowest_bit(registers)];
      time = std::max(time, cycle);
    }
  }

 private:
  std::array<int, isa::kRegisterBits> registers_{};
  int flags_ = 0;
};

// The longest path from the start of each instruction to the end of the block.
std::vector<int> heights_of(const Code& code, const Timing& timing) {
  std::vector<int> heights(code.size());
  ReadyTimes needed;
  for (size_t i = code.size(); i-- > 0;) {
    const Effects& effects = code[i]->effects;
    heights[i] = timing.latency(*code[i]) + needed.of(effects.written, effects.flags_written != 0);
    needed.set(effects.written, effects.flags_written != 0, 0);
    needed.raise(effects.read, effects.flags_read != 0, heights[i]);
  }
  return heights;
}

// Returns the cycle in which it starts.
int issue(const Form& form, int earliest, const Timing& timing, ReadyTimes& ready) {
  const Effects& effects = form.effects;
  const int start = std::max(earliest, ready.of(effects.read, effects.flags_read != 0));
  ready.set(effects.written, effects.flags_written != 0, start + timing.latency(form));
  return start;
}

}  // namespace

void shift(Code& code, const Block& block, size_t from, size_t to) {
  const std::vector<Live> after = live_after_each(code, block.live_out());
  carry_across(code, block, single_instructions(code, after, std::min(from, to), std::max(from, to) + 1),
               to < from);
}

void shift_with_flags(Code& code, const Block& block, Live live_out, size_t from, size_t to) {
  const std::vector<Live> after = live_after_each(code, live_out);
  carry_across(code, block, flag_groups(code, after, std::min(from, to), std::max(from, to) + 1), to < from);
}

void schedule(Code& code, const Block& block, size_t begin, size_t end, const Timing& timing,
              Priorities priorities, Random& random) {
  const std::vector<Live> after = live_after_each(code, block.live_out());
  const std::vector<Group> groups = random.below(2) == 0 ? single_instructions(code, after, begin, end)
                                                         : flag_groups(code, after, begin, end);
  std::vector<std::vector<size_t>> followers(groups.size());
  std::vector<int> waits_for(groups.size());
  std::vector<size_t> available;
  for (size_t later = 0; later < groups.size(); ++later) {
    for (size_t earlier = 0; earlier < later; ++earlier) {
      if (!must_keep_order(groups[earlier].footprint, groups[later].footprint, block)) continue;
      followers[earlier].push_back(later);
      ++waits_for[later];
    }
    if (waits_for[later] == 0) available.push_back(later);
  }

  const std::vector<int> heights = heights_of(code, timing);
  std::vector<double> urgency;
  urgency.reserve(groups.size());
  for (const Group& group : groups) {
    urgency.push_back(priorities.height * heights[group.begin] + priorities.noise * random.fraction() -
                      priorities.position * static_cast<double>(group.begin) / timing.width);
  }
  ReadyTimes ready;
  int issued = 0;
  for (size_t i = 0; i < groups.front().begin; ++i) issue(*code[i], issued++ / timing.width, timing, ready);

  std::vector<const Group*> order;
  while (!available.empty()) {
    const auto next = std::ranges::max_element(available, {}, [&](size_t index) {
      const int wait = ready.of(groups[index].footprint.read, false) - issued / timing.width;
      return urgency[index] - priorities.readiness * std::max(wait, 0);
    });
    const size_t chosen = *next;
    available.erase(next);
    order.push_back(&groups[chosen]);
    for (size_t i = groups[chosen].begin; i < groups[chosen].end; ++i)
      issue(*code[i], issued++ / timing.width, timing, ready);
    for (const size_t follower : followers[chosen]) {
      if (--waits_for[follower] == 0) available.push_back(follower);
    }
  }
  write_back(code, groups.front().begin, order);
}

std::vector<int> slack_of(const Code& code, const Timing& timing) {
  std::vector<int> slack = heights_of(code, timing);
  const int longest = std::ranges::max(slack);
  ReadyTimes ready;
  for (size_t i = 0; i < code.size(); ++i) slack[i] = longest - slack[i] - issue(*code[i], 0, timing, ready);
  return slack;
}

// All but the longest increasing subsequence.
size_t moved_instructions(const Code& code) {
  std::vector<uint32_t> tails;
  size_t count = 0;
  for (const Form* form : code) {
    if (form->origin == Form::kAdded) continue;
    ++count;
    const auto place = std::ranges::lower_bound(tails, form->origin);
    (place == tails.end() ? tails.emplace_back() : *place) = form->origin;
  }
  return count - tails.size();
}

}  // namespace pipescope::tune
