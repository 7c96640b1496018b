#include "analysis/tune/liveness.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "isa/target.h"
#include "program/toolchain.h"
#include "support/error.h"

namespace pipescope::tune {
namespace {

using isa::Branch;

RegisterSet bits_of(const std::vector<uint8_t>& numbers, isa::RegisterFile file) {
  RegisterSet set = 0;
  for (const uint8_t number : numbers) set |= isa::bit_of({file, number});
  return set;
}

std::optional<Address> target_of(const isa::Instruction& instruction) {
  const auto target =
      std::ranges::find(instruction.operands, isa::Operand::Kind::target, &isa::Operand::kind);
  return target == instruction.operands.end() ? std::nullopt : std::optional<Address>(target->value);
}

}  // namespace

Liveness::Liveness(const program::Program& program, const std::vector<Address>& roots,
                   Surroundings surroundings)
    : program_(program),
      object_(program::section_at(program, roots.front())->object),
      surroundings_(std::move(surroundings)) {
  using enum isa::RegisterFile;
  for (const isa::Convention which : surroundings_.conventions) {
    const isa::CallingConvention& convention = program.image.target->convention(which);
    const RegisterSet preserved = bits_of(convention.preserved, general) |
                                  bits_of(convention.preserved_vectors, vector) | isa::kStackPointerBit;
    at_returns_.registers |=
        preserved | bits_of({isa::kResult, isa::kSecondResult}, general) | bits_of({0, 1}, vector);
    at_calls_.registers |= preserved | bits_of(convention.argument_registers, general) |
                           bits_of(convention.hidden_arguments, general) |
                           bits_of({0, 1, 2, 3, 4, 5, 6, 7}, vector);
  }

  explore(roots);
  for (auto& [address, node] : nodes_) {
    if (node.instruction) node.effects = effects_of(*node.instruction, has_wide_vectors_);
  }
  link_returns(roots);
  if (const auto* snippet = std::get_if<program::Snippet>(&program.kernel)) close_snippet(*snippet);

  for (bool has_changed = true; std::exchange(has_changed, false);) {
    for (auto& [address, node] : std::views::reverse(nodes_)) {
      const Live before = node.effects.live_before(after(node));
      has_changed |= std::exchange(node.before, before) != before;
    }
  }
}

bool Liveness::is_own(Address address) const {
  const program::PlacedSection* section = program::section_at(program_, address);
  return section != nullptr && section->object == object_;
}

void Liveness::explore(std::vector<Address> unvisited) {
  while (!unvisited.empty()) {
    const Address address = unvisited.back();
    unvisited.pop_back();
    if (nodes_.contains(address)) continue;
    const Node& node = nodes_[address] = node_at(address);
    for (const auto* more : {&node.successors, &node.elsewhere})
      unvisited.insert(unvisited.end(), more->begin(), more->end());
    if (!node.instruction) continue;
    has_wide_vectors_ |= node.instruction->is_vex;
    if (const auto target = target_of(*node.instruction)) branch_targets_.insert(*target);
  }
}

Liveness::Node Liveness::node_at(Address address) const {
  const isa::Target& target = *program_.image.target;
  // What cannot be decoded may read anything.
  Node node{.effects = {.read = kAllLive.registers, .flags_read = kAllLive.flags}};
  if (!is_own(address)) return node;
  const std::span code = program_.image.bytes_from(address);
  const auto scanned =
      target.toolchain().scan({reinterpret_cast<const char*>(code.data()), code.size()}, address);
  if (!scanned) return node;
  if (scanned->kind == program::Scanned::Kind::trap) return {};
  try {
    node.instruction = target.decode(code, address, target.universal_cpu());
    add_branch(node);
  } catch (const InputError&) {
    node.successors = {scanned->end()};
  }
  return node;
}

void Liveness::add_branch(Node& node) const {
  const isa::Instruction& instruction = *node.instruction;
  const Branch branch = instruction.branch;
  const bool is_call = branch == Branch::call || branch == Branch::indirect_call;
  const Address next = instruction.address + instruction.length;
  // A call at the very end is to a function that never returns.
  if (branch == Branch::none || branch == Branch::conditional || (is_call && is_own(next)))
    node.successors = {next};

  const auto target = target_of(instruction);
  if (target && is_own(*target)) {
    (is_call ? node.elsewhere : node.successors).push_back(*target);
  } else if (branch == Branch::ret) {
    node.leaving = at_returns_;
  } else if (branch != Branch::none) {
    node.leaving = is_call ? at_calls_ : kAllLive;
  }
}

std::vector<Address> Liveness::body_of(Address function) const {
  std::vector<Address> body = {function};
  std::set<Address> seen = {function};
  for (size_t i = 0; i < body.size(); ++i) {
    for (const Address next : nodes_.at(body[i]).successors) {
      if (seen.insert(next).second) body.push_back(next);
    }
  }
  return body;
}

// Functions of one object may have conventions of their own, so a return leads back to each call.
void Liveness::link_returns(const std::vector<Address>& roots) {
  std::map<Address, std::vector<Address>> return_sites;  // by function
  for (const auto& [address, node] : nodes_) {
    if (!node.elsewhere.empty() && !node.successors.empty())
      return_sites[node.elsewhere[0]].push_back(node.successors[0]);
  }
  for (const Address root : surroundings_.has_hidden_callers ? roots : std::vector<Address>()) {
    const program::Symbol* function = program_.image.function_at(root);
    if (function != nullptr && function->address == root) return_sites.try_emplace(root);
  }
  for (const auto& [function, sites] : return_sites) {
    const std::vector<Address> body = body_of(function);
    RegisterSet written = 0;
    for (const Address address : body) written |= nodes_[address].effects.written;
    for (const Address address : body) {
      Node& node = nodes_[address];
      if (!node.instruction || node.instruction->branch != Branch::ret) continue;
      node.elsewhere.insert(node.elsewhere.end(), sites.begin(), sites.end());
      if (surroundings_.has_hidden_callers) node.leaving.registers |= ~written;
    }
  }
}

// A snippet is repeated, so what it reads is needed at its end.
void Liveness::close_snippet(const program::Snippet& snippet) {
  const auto first = nodes_.lower_bound(snippet.begin);
  const auto last = nodes_.lower_bound(snippet.end);
  RegisterSet written = 0;
  for (auto each = first; each != last; ++each) written |= each->second.effects.written;
  for (auto each = first; each != last; ++each) {
    Node& node = each->second;
    if (std::ranges::count(node.successors, snippet.end) == 0) continue;
    if (surroundings_.results) std::erase(node.successors, snippet.end);
    node.elsewhere.push_back(snippet.begin);
    node.leaving.registers |= surroundings_.results.value_or(written) | isa::kStackPointerBit;
  }
}

Live Liveness::after(const Node& node) const {
  Live live = node.leaving;
  for (const auto* next : {&node.successors, &node.elsewhere}) {
    for (const Address address : *next) live = live | nodes_.at(address).before;
  }
  return live;
}

Live Liveness::after(Address instruction) const {
  const auto node = nodes_.find(instruction);
  return node == nodes_.end() ? kAllLive : after(node->second);
}

bool Liveness::is_branch_target(Address address) const {
  return branch_targets_.contains(address);
}

bool Liveness::has_private_frame(Address function) const {
  return nodes_.contains(function) && std::ranges::all_of(body_of(function), [&](Address address) {
           const Node& node = nodes_.at(address);
           if (!node.instruction) return node.effects.read == 0;
           const isa::Instruction& instruction = *node.instruction;
           const bool copies = std::ranges::any_of(instruction.operands, [](const isa::Operand& operand) {
             const isa::Register value =
                 operand.kind == isa::Operand::Kind::address ? operand.base : operand.reg;
             return isa::bit_of(value) == isa::kStackPointerBit && !operand.is_written;
           });
           return !copies && instruction.branch != Branch::indirect_jump &&
                  instruction.action != isa::Action::enter_frame;
         });
}

}  // namespace pipescope::tune
