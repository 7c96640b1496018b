#include "model/load.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "model/figures.h"
#include "model/provenance.h"
#include "model/read.h"
#include "support/data_folder.h"
#include "support/error.h"
#include "support/suggest.h"
#include "support/text.h"

namespace pipescope::model {
namespace {

namespace fs = std::filesystem;
constexpr int kFormat = 1;
constexpr int kMaxExtends = 16;

fs::path builtin_folder() {
  return data_folder() / "models";
}

bool looks_like_path(const std::string& name) {
  return name.find_first_of("./") != std::string::npos;
}

// "Athlon-64" and "athlon 64" are one name.
std::string letters_and_digits(const std::string& text) {
  std::string kept = lower_case(text);
  std::erase_if(kept, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return kept;
}

// The one built-in model whose title holds the name, or else one that is spelt much like it.
std::string suggest_builtin(const std::string& name) {
  std::vector<std::string> titled = builtin_names();
  std::erase_if(titled, [&](const std::string& builtin) {
    const fs::path path = builtin_folder() / (builtin + ".toml");
    const auto title = TomlTable::parse(read_text(path), path.string()).table("cpu").string("title");
    return letters_and_digits(title.value_or("")).find(letters_and_digits(name)) == std::string::npos;
  });
  return !titled.empty() && titled.size() <= 2 ? did_you_mean(titled.back(), titled)
                                               : did_you_mean(name, builtin_names());
}

// `place` starts the message if there is no such model.
fs::path locate(const std::string& name, const fs::path& folder, const std::string& place) {
  std::error_code ignored;
  if (looks_like_path(name)) {
    if (fs::exists(folder / name, ignored)) return folder / name;
    if (!place.empty() && fs::exists(builtin_folder() / name, ignored)) return builtin_folder() / name;
    throw InputError(fmt::format("{}no model file '{}'{}", place, name, did_you_mean(name, builtin_names())));
  }
  fs::path builtin = builtin_folder() / (lower_case(name) + ".toml");
  if (fs::exists(builtin, ignored)) return builtin;
  const std::string suggestion = suggest_builtin(name);
  throw InputError(fmt::format(
      "{}unknown CPU '{}'{}", place, name,
      suggestion.empty() ? fmt::format("; the CPUs are {}", fmt::join(builtin_names(), ", ")) : suggestion));
}

// A model with only its provenance, and the document from which `build` completes it.
struct Draft : Model {
  TomlTable text;
};

Draft read_files(const std::string& text, const fs::path& path, int depth = 0) {
  TomlTable own = TomlTable::parse(text, path.string());
  own.format(kFormat);
  Draft model;
  if (const auto parent = own.string("extends")) {
    if (depth == kMaxExtends) own.fail("extends", "leads in a circle");
    const fs::path parent_path = locate(*parent, path.parent_path(), own.place("extends") + ": ");
    model = read_files(read_text(parent_path), parent_path, depth + 1);
    model.files.insert(model.files.begin(), parent_path.string());
    // What the parent was checked against says nothing of a changed model.
    if (TomlTable* cpu = model.text.find_table("cpu")) {
      cpu->erase("checked");
      cpu->erase("checked_kernels");
    }
    own.erase("extends");
  }

  const std::vector<StatusClaim> claims = take_claims(own);
  apply_claims(model.statuses, model.text, own, claims);
  if (const TomlTable cpu = own.table("cpu"); cpu.has("checked") || cpu.has("checked_kernels")) {
    const bool is_checked =
        cpu.boolean("checked_kernels").value_or(!cpu.string("checked").value_or("").empty());
    model.kernel_check = is_checked ? KernelCheck::kChecked : KernelCheck::kUnchecked;
  } else if (model.files.empty() || describes_another_cpu(model.text, own)) {
    model.kernel_check = KernelCheck::kUnchecked;
  }
  if (model.files.empty()) {
    model.text = std::move(own);
  } else {
    overlay(model.text, own);
  }
  return model;
}

// For a key without its section.
std::string suggest_figure(const std::string& key) {
  Model model;
  std::vector<std::string> all;
  std::vector<std::string> named_so;
  for (const Figure& figure : figures(model)) {
    all.push_back(figure.key());
    if (figure.name == key) named_so.push_back(figure.key());
  }
  return named_so.empty() ? did_you_mean(key, all)
                          : fmt::format("; did you mean '{}'?", fmt::join(named_so, "' or '"));
}

TomlTable parse_setting(const std::string& setting, const TomlTable& document, const std::string& option) {
  const std::string place = option + " " + setting;
  const size_t equals = setting.find('=');
  const std::string key(trim(setting.substr(0, equals)));
  const bool is_plain =
      key.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.") ==
      std::string::npos;
  const bool has_parts = key.find('.') != std::string::npos && !key.starts_with('.') && !key.ends_with('.') &&
                         key.find("..") == std::string::npos;
  if (equals == std::string::npos || !is_plain || !has_parts || setting.find('\n') != std::string::npos) {
    throw InputError(place + ": expected SECTION.KEY=VALUE, as in rename.width=4" +
                     (has_parts ? "" : suggest_figure(key)));
  }

  const std::string value(trim(setting.substr(equals + 1)));
  TomlTable table;
  try {
    table = TomlTable::parse(key + " = " + value, place);
  } catch (const InputError&) {
    table = TomlTable::parse(key + " = " + to_toml({value}), place);  // text needs no quotes here
  }
  table.relocate(place);

  // Any name is valid in these sections, so a misspelt one would change nothing.
  for (const char* section : {"ports", "mnemonics"}) {
    if (table.has(section)) table.table(section).allow_only(document.table(section).keys());
  }
  return table;
}

// A setting may add a scheduler, but only with its ports.
void refuse_unknown_schedulers(const TomlTable& schedulers, const std::vector<std::string>& known,
                               const std::string& cpu) {
  for (const std::string& name : schedulers.keys()) {
    if (std::ranges::count(known, name) != 0 || schedulers.table(name).has("ports")) continue;
    throw InputError(fmt::format("{}: {} has no scheduler '{}'; it has {}{}", schedulers.place(name), cpu,
                                 name, fmt::join(known, ", "), did_you_mean(name, known)));
  }
}

Model build(Draft draft, const std::vector<std::string>& settings, const std::string& option = "--set") {
  const std::vector<std::string> schedulers = draft.text.table("scheduler").keys();
  for (const std::string& setting : settings) {
    const TomlTable change = parse_setting(setting, draft.text, option);
    mark_changes(draft.statuses, draft.text, change, Status::kChosen);
    overlay(draft.text, change);
  }
  refuse_unknown_schedulers(draft.text.table("scheduler"), schedulers, draft.name);
  Model model = std::move(static_cast<Model&>(draft));
  model.document = std::make_shared<TomlTable>(std::move(draft.text));
  read(model);
  if (model.kernel_check != KernelCheck::kChecked)
    model.kernel_check = model.cpu.is_real() ? KernelCheck::kUnchecked : KernelCheck::kImaginary;
  return model;
}

}  // namespace

Model load(const std::string& name_or_path, const std::vector<std::string>& settings) {
  const fs::path path = locate(name_or_path, "", "");
  Draft model = read_files(read_text(path), path);
  model.name = path.stem().string();
  model.path = path.string();
  model.files.insert(model.files.begin(), model.path);
  return build(std::move(model), settings);
}

Model load_text(const std::string& text, const std::string& name) {
  Draft model = read_files(text, name);
  model.name = model.path = name;
  return build(std::move(model), {});
}

Model with_settings(const Model& model, const std::vector<std::string>& settings, const std::string& option) {
  if (Model changed = model;
      std::ranges::all_of(settings, [&](const std::string& setting) { return set_typed(changed, setting); }))
    return changed;
  return build({{.name = model.name,
                 .path = model.path,
                 .files = model.files,
                 .statuses = model.statuses,
                 .kernel_check = model.kernel_check},
                whole_document(model)},
               settings, option);
}

TomlTable whole_document(const Model& model) {
  TomlTable document = *model.document;
  for (const std::string& setting : model.typed_settings)
    overlay(document, parse_setting(setting, document, "--set"));
  return document;
}

std::vector<std::string> builtin_names() {
  std::vector<std::string> names;
  std::error_code ignored;
  for (const auto& file : fs::directory_iterator(builtin_folder(), ignored)) {
    if (file.path().extension() == ".toml") names.push_back(file.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

Identity builtin_identity(const std::string& name) {
  const fs::path path = locate(name, "", "");
  return read_identity(read_files(read_text(path), path).text.table("cpu"));
}

}  // namespace pipescope::model
