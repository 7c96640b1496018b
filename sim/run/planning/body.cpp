#include "run/planning/body.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <bitset>

#include "run/planning/runner.h"

namespace pipescope::run::planning {
namespace {

constexpr Address kCopies = 0x7c000000;
constexpr uint64_t kFewestInstructions = 64;
constexpr uint64_t kMostInstructions = 256;

program::Bytes code_of(const program::Image& image, const program::Snippet& snippet) {
  for (const program::Segment& segment : image.segments) {
    if (snippet.begin >= segment.address && snippet.begin < snippet.end &&
        snippet.end <= segment.address + segment.bytes.size()) {
      return {segment.bytes.begin() + (snippet.begin - segment.address),
              segment.bytes.begin() + (snippet.end - segment.address)};
    }
  }
  throw InputError(image.place(snippet.begin) + ": the snippet has no instructions");
}

// The address that a branch or a rip-relative operand names.
Address target_of(const Instruction& instruction) {
  for (const Operand& operand : instruction.operands) {
    if (operand.kind == Operand::Kind::target || operand.is_rip_relative) return operand.value;
  }
  return 0;
}

bool is_direct_jump(const Instruction& instruction) {
  return instruction.branch == Branch::conditional || instruction.branch == Branch::jump;
}

// A shift by a count in a register leaves the flags alone when that is 0.
Flags flags_always_written(const Instruction& instruction) {
  return instruction.flags_passed_on != 0 ? 0 : instruction.flags_written;
}

}  // namespace

Body::Body(const program::Image& image, const program::Snippet& snippet, const CpuIdentity& cpu)
    : begin_(snippet.begin), end_(snippet.end), bytes_(code_of(image, snippet)) {
  for (Address address = begin_; address < end_; address += lines_.back().length) {
    try {
      lines_.push_back(image.target->decode(std::span(bytes_).subspan(address - begin_), address, cpu));
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: {}", image.place(address), error.what()));
    }
    if (lines_.back().branch == Branch::ret) {
      throw InputError(image.place(address) + ": a snippet cannot return; end the region before `ret`");
    }
  }
  const Instruction& last = lines_.back();
  is_loop_ = is_direct_jump(last) && target_of(last) == begin_;
}

bool Body::has_inner_branches() const {
  return std::any_of(lines_.begin(), lines_.end() - (is_loop_ ? 1 : 0),
                     [&](const Instruction& line) { return line.branch != Branch::none && !is_exit(line); });
}

bool Body::has_floating_point_arithmetic() const {
  return std::ranges::any_of(lines_, [](const Instruction& line) { return line.reals > Reals::passes_on; });
}

// In straight code, a jump to the end is a jump to the next copy.
bool Body::is_exit(const Instruction& instruction) const {
  const Address target = target_of(instruction);
  return is_direct_jump(instruction) && (target < begin_ || target > end_ || (target == end_ && is_loop_));
}

std::vector<Address> Body::exits() const {
  std::vector<Address> addresses;
  for (const Instruction& line : lines_) {
    if (is_exit(line)) addresses.push_back(line.address);
  }
  return addresses;
}

uint64_t Body::best_copies(uint64_t limit) const {
  if (is_loop_) return 1;
  const auto alignment = [&](uint64_t copies) {
    return std::countr_zero(copies * bytes_.size() | kCacheLine);
  };
  uint64_t best = std::clamp<uint64_t>(kMostInstructions / lines_.size(), 1, limit);
  for (uint64_t copies = best; copies * lines_.size() >= kFewestInstructions; --copies) {
    if (alignment(copies) > alignment(best)) best = copies;
  }
  return best;
}

// What lies outside the body stays where it is. An exit would end the run, so it leads to the next line.
program::Bytes Body::bytes_at(Address address) const {
  program::Bytes bytes = bytes_;
  for (const Instruction& line : lines_) {
    const Address target = target_of(line);
    const bool stays_within = is_direct_jump(line) ? !is_exit(line) : target >= begin_ && target < end_;
    if (target == 0 || stays_within) continue;
    const uint64_t offset = line.address - begin_;
    line.target->aim(std::span(bytes).subspan(offset), address + offset,
                     is_exit(line) ? address + offset + line.length : target);
  }
  return bytes;
}

void Body::lay_out(uint64_t copies, program::Image& image, program::SnippetPlan& steps) const {
  std::erase_if(image.segments, [](const program::Segment& segment) { return segment.address == kCopies; });
  image.lines.erase(image.lines.lower_bound(kCopies), image.lines.end());

  steps.copies = copies;
  steps.is_loop = is_loop_;
  steps.original_begin = begin_;
  steps.begin = kCopies + begin_ % kPage;
  steps.end = steps.begin + copies * bytes_.size();
  steps.closing_branch = is_loop_ ? steps.end - lines_.back().length : 0;

  program::Segment segment{.name = "copies", .address = kCopies, .executable = true};
  segment.bytes.assign(steps.begin - kCopies, image.target->trap_byte());
  const program::SourceLine* first_line = image.line_at(begin_);
  for (Address copy = steps.begin; copy < steps.end; copy += bytes_.size()) {
    const program::Bytes bytes = bytes_at(copy);
    segment.bytes.insert(segment.bytes.end(), bytes.begin(), bytes.end());
    image.lines[copy] = first_line ? *first_line : program::SourceLine{};
    for (auto line = image.lines.upper_bound(begin_); line->first < end_; ++line) {
      image.lines.emplace_hint(image.lines.end(), copy + (line->first - begin_), line->second);
    }
  }
  segment.bytes.resize(segment.bytes.size() + program::SnippetPlan::kHarnessRoom, image.target->trap_byte());
  segment.size = (segment.bytes.size() + kPage - 1) / kPage * kPage;
  image.segments.push_back(std::move(segment));
}

void Body::describe(program::SnippetPlan& steps) const {
  std::bitset<kGeneralRegisters> used;
  Flags written = 0;
  Flags ever_written = 0;
  const bool may_skip_lines = has_inner_branches();
  for (const Instruction& instruction : lines_) {
    steps.carried_flags |= instruction.flags_read & ~written;
    if (!may_skip_lines) written |= flags_always_written(instruction);
    ever_written |= instruction.flags_written;
    if (instruction.branch == Branch::call || instruction.branch == Branch::indirect_call) used.set();
    for (const Operand& operand : instruction.operands) {
      for (const Register& reg : {operand.reg, operand.base, operand.index}) {
        if (reg.file == RegisterFile::general) used.set(reg.number);
        steps.uses_mmx |= reg.file == RegisterFile::mmx;
        steps.uses_evex |= instruction.is_evex || reg.file == RegisterFile::mask;
        steps.vector_bytes = std::max(steps.vector_bytes, reg.bytes);
      }
    }
  }
  // A flag that nothing writes stays clear. The host's countdown keeps all but parity so.
  steps.carried_flags &= ever_written | kParity;
  for (int number = 0; number < lines_.front().target->general_registers(); ++number) {
    if (!used[number]) steps.free_registers.push_back(number);
  }
}

}  // namespace pipescope::run::planning
