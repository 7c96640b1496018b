// Instruction groups. What their operand names mean is lowering's business.
#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "model/forms.h"
#include "model/read.h"
#include "support/suggest.h"

namespace pipescope::model {
namespace {

const std::vector<std::string> kUopKeys = {"ports",  "latency", "busy",  "unit",       "reads",
                                           "writes", "count",   "fused", "result_port"};

int index_of(std::vector<std::string>& names, const std::string& name) {
  if (std::ranges::find(names, name) == names.end()) names.push_back(name);
  return static_cast<int>(std::ranges::find(names, name) - names.begin());
}

std::vector<std::string> read_values(const TomlTable& table, std::string_view key) {
  static const std::vector<std::string> kValues = {"op1", "op2", "op3",  "op4",   "rax", "rcx",
                                                   "rdx", "in",  "out",  "flags", "t0",  "t1",
                                                   "t2",  "t3",  "base", "index"};
  std::vector<std::string> values = read_words(table, key);
  for (const std::string& value : values) {
    if (std::ranges::find(kValues, value) != kValues.end()) continue;
    table.fail(key, fmt::format("has the unknown '{}'{}", value, did_you_mean(value, kValues)));
  }
  return values;
}

void add_uops(Model& model, const TomlTable& table, InstructionGroup& group) {
  if (!table.has("ports")) table.fail("ports", "is missing; \"none\" needs no execution unit");
  UopTiming uop;
  uop.ports = read_ports(model, table, "ports");
  uop.latency = read_number(table, "latency", 1, uop.ports == 0 ? 0 : 1, kMaxLatency);
  uop.busy = read_number(table, "busy", 1, 1, kMaxLatency);
  if (const auto unit = table.string("unit")) uop.unit = index_of(model.units, *unit);
  if (model.units.size() > kMaxPorts) table.fail("unit", fmt::format("makes more than {} units", kMaxPorts));
  if (table.has("result_port")) uop.result_ports = read_ports(model, table, "result_port");
  if (uop.result_ports != 0 && (uop.ports != 0 || uop.latency == 0 || !std::has_single_bit(uop.result_ports)))
    table.fail("result_port", "must be one port, for a µop with a latency and with ports = \"none\"");
  uop.fused = table.boolean("fused").value_or(false);
  uop.has_reads = table.has("reads");
  uop.has_writes = table.has("writes");
  uop.reads = read_values(table, "reads");
  uop.writes = read_values(table, "writes");
  group.uops.insert(group.uops.end(), read_number(table, "count", 1, 1, kMaxLatency), uop);
}

// `uop.2.latency = 3` changes the list's second entry, which is how --set reaches it.
void add_listed_uops(Model& model, const TomlTable& table, InstructionGroup& group) {
  for (const std::string& key : kUopKeys) {
    if (table.has(key))
      table.fail(
          key, fmt::format("is ambiguous, as the group has a list of µops; say which, as in uop.1.{}", key));
  }
  std::vector<TomlTable> listed = table.tables("uops");
  const TomlTable changes = table.table("uop");
  std::vector<std::string> numbers;
  for (TomlTable& uop : listed) {
    numbers.push_back(std::to_string(numbers.size() + 1));
    uop.merge(changes.table(numbers.back()));
    uop.allow_only(kUopKeys);
    add_uops(model, uop, group);
  }
  changes.allow_only(numbers);
  if (group.uops.size() > kMaxSize) table.fail("uops", fmt::format("makes more than {} µops", kMaxSize));
  if (listed.empty()) table.fail("uops", "is empty; a µop with ports = \"none\" needs no execution unit");
}

InstructionGroup read_group(Model& model, const std::string& name, const TomlTable& table) {
  static const std::vector<std::string> kKeys = [] {
    std::vector<std::string> keys = {"match",         "uops",         "uop",
                                     "domain",        "same_sources", "halves",
                                     "copies",        "eliminated",   "reads_destination",
                                     "microcoded",    "complex",      "serializing",
                                     "partial_flags", "estimate",     "fuses_with",
                                     "quotient_bits", "double_speed"};
    keys.insert(keys.end(), kUopKeys.begin(), kUopKeys.end());
    return keys;
  }();
  table.allow_only(kKeys);
  const auto flag = [&](const char* key) { return table.boolean(key).value_or(false); };
  InstructionGroup group{
      .name = name,
      .place = table.place("match"),
      .match = table.strings("match"),
      .domain = index_of(model.domains, table.string("domain").value_or("")),
      .same_sources = static_cast<SameSources>(
          read_choice(table, "same_sources", {"dependent", "independent", "eliminated"})),
      .halves = static_cast<Halves>(read_choice(table, "halves", {"apart", "crossed", "whole"})),
      .copies = flag("copies"),
      .eliminated = flag("eliminated"),
      .reads_destination = flag("reads_destination"),
      .microcoded = flag("microcoded"),
      .complex = flag("complex"),
      .serializing = flag("serializing"),
      .partial_flags = flag("partial_flags"),
      .estimate = flag("estimate"),
      .double_speed = flag("double_speed"),
      .quotient_bits = read_number(table, "quotient_bits", 0, 0, 64),
      .fuses_with = table.string("fuses_with").value_or(""),
  };
  if (group.match.empty()) table.fail("match", "is empty, so the group would time nothing");
  if (group.domain >= kMaxDomains)
    table.fail("domain", fmt::format("makes more than {} domains", kMaxDomains - 1));
  check_flag_letters(table, "fuses_with", group.fuses_with);
  if (table.has("uops")) {
    add_listed_uops(model, table, group);
  } else {
    if (table.has("uop")) table.fail("uop", "needs a list of µops; this group has one, so leave out 'uop.N'");
    add_uops(model, table, group);
  }
  return group;
}

}  // namespace

void read_groups(Model& model) {
  const TomlTable sets = model.document->table("mnemonics");
  for (const std::string& name : sets.keys()) read_words(sets, name);  // checks those that are unused too
  model.domains = {""};
  const TomlTable groups = model.document->table("instruction");
  for (const std::string& name : groups.keys()) {
    const TomlTable* table = groups.find_table(name);
    if (table == nullptr) groups.fail(name, "must be a table with `match` and timings");
    if (!table->has("match")) {
      std::vector<std::string> others = groups.keys();
      std::erase(others, name);
      groups.fail(name, fmt::format("is no group of {}, and has no `match` to make it one{}", model.name,
                                    did_you_mean(name, others)));
    }
    model.groups.push_back(read_group(model, name, *table));
  }
  model.forms = std::make_shared<Forms>(model);
}

void overlay(TomlTable& document, const TomlTable& changes) {
  // A group is one µop or a list of them. A change that gives the other kind replaces the old timing.
  TomlTable* old_groups = document.find_table("instruction");
  const TomlTable* new_groups = changes.find_table("instruction");
  if (old_groups != nullptr && new_groups != nullptr) {
    for (const std::string& name : new_groups->keys()) {
      TomlTable* old_group = old_groups->find_table(name);
      const TomlTable* new_group = new_groups->find_table(name);
      if (old_group == nullptr || new_group == nullptr ||
          !(new_group->has("uops") || new_group->has("ports")))
        continue;
      old_group->erase("uops");
      old_group->erase("uop");
      if (!new_group->has("uops")) continue;
      for (const std::string& key : kUopKeys) old_group->erase(key);
    }
  }
  document.merge(changes);
}

}  // namespace pipescope::model
