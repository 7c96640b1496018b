#include "analysis/tune/moves.h"

#include <algorithm>

#include "analysis/tune/encodings.h"
#include "analysis/tune/renaming.h"

namespace pipescope::tune {
namespace {

constexpr size_t kWidestSchedule = 192;  // instructions; scheduling takes the square of this

}  // namespace

Priorities Moves::some_priorities() {
  const auto one_of = [&](std::initializer_list<double> values) {
    return values.begin()[random_.below(values.size())];
  };
  return {.height = one_of({0, 0.3, 1, 1, 1}),
          .readiness = one_of({0, 0.3, 1, 3}),
          .position = one_of({0, 0, 0.3, 1}),
          .noise = one_of({0.1, 0.1, 1, 4})};
}

Code Moves::fresh_start(Code code) {
  if (random_.below(3) == 0) shorten_all(code, block_);
  const bool spreads = random_.below(2) == 0;
  if (spreads) spread_registers(code, block_);
  const Priorities priorities = some_priorities();
  // The windows overlap, so that an instruction can travel further than one.
  for (size_t begin = 0, end = 0; end < code.size(); begin += kWidestSchedule / 2) {
    end = std::min(begin + kWidestSchedule, code.size());
    schedule(code, block_, begin, end, timing_, priorities, random_);
  }
  if (spreads) restore_registers(code, block_);
  if (random_.below(4) == 0) pack_registers(code, block_);
  return code;
}

// The one with the least slack among a few.
size_t Moves::critical_place(const Code& code) {
  const std::vector<int> slack = slack_of(code, timing_);
  const std::array places = {random_.below(code.size()), random_.below(code.size()),
                             random_.below(code.size())};
  return std::ranges::min(places, {}, [&](size_t place) { return slack[place]; });
}

// What is on the critical path goes earlier; any other instruction goes either way.
void Moves::shift_one(Code& code) {
  const bool hoists_critical = random_.below(3) == 0;
  const size_t from = hoists_critical ? critical_place(code) : random_.below(code.size());
  const size_t distance = 1 + random_.below(size_t{2} << random_.below(5));
  const size_t to = hoists_critical || random_.below(2) == 0 ? from - std::min(from, distance)
                                                             : std::min(from + distance, code.size() - 1);
  if (random_.below(3) == 0) {
    shift_with_flags(code, block_, block_.live_out(), from, to);
  } else {
    shift(code, block_, from, to);
  }
}

void Moves::schedule_part(Code& code) {
  const size_t length = std::min(code.size(), size_t{6} << random_.below(5));
  const size_t begin = random_.below(code.size() - length + 1);
  schedule(code, block_, begin, begin + length, timing_, some_priorities(), random_);
}

// A new register seldom pays by itself, so the instruction also tries the freedom that it gains.
void Moves::rename_one(Code& code) {
  const std::vector<Live> after = live_after_each(code, block_.live_out());
  const auto range = range_from(code, after, random_.below(code.size()));
  if (!range || range->free == 0) return;
  const std::vector<isa::Register> choices = isa::registers_in(range->free);
  if (rename(code, block_, *range, choices[random_.below(choices.size())].number) && random_.below(2) == 0)
    shift(code, block_, range->first, range->first - std::min<size_t>(range->first, 1 + random_.below(12)));
}

void Moves::recode_one(Code& code) {
  const size_t place = random_.below(code.size());
  const Code others = alternatives_at(code, block_, live_after_each(code, block_.live_out()), place);
  if (!others.empty()) code[place] = others[random_.below(others.size())];
}

Code Moves::neighbour(Code code) {
  const uint64_t choice = random_.below(100);
  if (choice < 58) {
    shift_one(code);
  } else if (choice < 72) {
    schedule_part(code);
  } else if (choice < 92) {
    rename_one(code);
  } else {
    recode_one(code);
  }
  return code;
}

}  // namespace pipescope::tune
