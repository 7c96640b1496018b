// Schedulers, ports and bypass delays.
#include <fmt/core.h>

#include <algorithm>

#include "model/read.h"
#include "support/suggest.h"

namespace pipescope::model {
namespace {

PortSet declare_ports(Model& model, const TomlTable& scheduler) {
  PortSet set = 0;
  for (const std::string& port : read_words(scheduler, "ports")) {
    if (std::ranges::find(model.ports, port) != model.ports.end()) {
      scheduler.fail("ports", fmt::format("declares '{}' again; a port belongs to one scheduler", port));
    }
    if (model.ports.size() == kMaxPorts)
      scheduler.fail("ports", fmt::format("makes more than {} ports", kMaxPorts));
    set |= PortSet{1} << model.ports.size();
    model.ports.push_back(port);
  }
  if (set == 0) scheduler.fail("ports", "must name a port");
  return set;
}

// Moves ports out of an earlier scheduler, so that a model can divide the one that it inherits.
PortSet split_ports(Model& model, const TomlTable& scheduler) {
  const std::string name = *scheduler.string("splits");
  const auto whole = std::ranges::find(model.schedulers, name, &Scheduler::name);
  if (whole == model.schedulers.end())
    scheduler.fail("splits", fmt::format("names '{}', which is no earlier scheduler", name));
  const PortSet set = read_ports(model, scheduler, "ports");
  if (set == 0 || (set & ~whole->ports) != 0 || set == whole->ports)
    scheduler.fail("ports", fmt::format("must be some, but not all, of the ports of scheduler.{}", name));
  whole->ports &= ~set;
  return set;
}

void read_dispatch_limits(Model& model, const TomlTable& sets) {
  const TomlTable widths = model.document->table("dispatch_width");
  widths.allow_only(sets.keys());
  for (const std::string& name : widths.keys()) {
    if (model.dispatch_limits.size() == kMaxDispatchLimits)
      widths.fail(name, fmt::format("makes more than {} limits", kMaxDispatchLimits));
    model.dispatch_limits.push_back(
        {name, read_ports(model, sets, name), read_number(widths, name, 1, 1, kMaxWidth)});
  }
}

}  // namespace

void read_schedulers(Model& model) {
  const TomlTable schedulers = model.document->table("scheduler");
  if (schedulers.entries().empty())
    model.document->fail("scheduler", "is missing: a core needs a [scheduler.NAME] with ports");
  for (const std::string& name : schedulers.keys()) {
    const TomlTable table = schedulers.table(name);
    table.allow_only({"size", "ports", "binding", "holds_fused", "latency", "splits"});
    for (const char* key : {"size", "ports"}) {
      if (table.has(key)) continue;
      std::vector<std::string> others = schedulers.keys();
      std::erase(others, name);
      table.fail(key, "is missing" + did_you_mean(name, others));
    }
    model.schedulers.push_back({
        .name = name,
        .size = read_number(table, "size", 0, 1, kMaxSize),
        .ports = table.has("splits") ? split_ports(model, table) : declare_ports(model, table),
        .binding =
            static_cast<Binding>(read_choice(table, "binding", {kBindingNames.begin(), kBindingNames.end()})),
        .holds_fused = table.boolean("holds_fused").value_or(false),
        .latency = read_number(table, "latency", 0, 0, kMaxLatency),
    });
    if (std::ranges::count(model.schedulers, Binding::spread, &Scheduler::binding) > kMaxSpreadSchedulers)
      table.fail("binding", fmt::format("spreads over more than {} schedulers", kMaxSpreadSchedulers));
  }

  const TomlTable widths = model.document->table("port_width");
  widths.allow_only(model.ports);
  for (const std::string& port : model.ports)
    model.port_widths.push_back(read_number(widths, port, 1, 1, kMaxWidth));

  const TomlTable sets = model.document->table("ports");
  for (const std::string& name : sets.keys()) read_ports(model, sets, name);
  read_dispatch_limits(model, sets);
}

void read_bypass(Model& model) {
  const TomlTable bypass = model.document->table("bypass");
  const std::vector<std::string> named(model.domains.begin() + 1, model.domains.end());
  bypass.allow_only(named);
  for (size_t from = 1; from < model.domains.size(); ++from) {
    const TomlTable delays = bypass.table(model.domains[from]);
    delays.allow_only(named);
    for (size_t to = 1; to < model.domains.size(); ++to) {
      model.bypass[from][to] = static_cast<uint8_t>(read_number(delays, model.domains[to], 0, 0, 100));
    }
  }
}

}  // namespace pipescope::model
