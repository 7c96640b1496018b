#pragma once

#include "analysis/tune/draft.h"
#include "analysis/tune/search.h"
#include "program/edit/editable.h"

namespace pipescope::tune {

struct Job {
  std::string kernel;  // as the user named it
  program::LoadOptions options;
  size_t region = 0;
  std::string output;  // what to call the new source
  std::vector<const model::Model*> models;
  Promises promises;
  Budget budget;
};

// A complete text of the kernel, loaded as the user would load it.
struct Finalist {
  std::string text;
  Changes changes;
  std::shared_ptr<analysis::Planner> kernel;
  std::vector<double> cycles;  // on each model
};

struct Tuning {
  std::string unchanged;  // the original, as assembly
  std::string object;     // what the text takes the place of
  program::Editable::Origin origin = program::Editable::Origin::assembly;
  std::string loop;  // what --loop is called in it
  int expanded_macros = 0;
  uint64_t trials = 0;
  std::vector<Finalist> finalists;  // faster or not
  Diagnostics diagnostics;
};

// Loads the text in the place of the editable object. Null if its hot instructions cannot get lines of their
// own.
std::unique_ptr<Draft> open_draft(const program::Editable& editable, const std::string& text, const Job& job);

// Reports its progress. Throws InputError if the hot code cannot be written as assembly.
Tuning find_finalists(const Job& job, analysis::Planner& original);

}  // namespace pipescope::tune
