// Whether a difference between two predictions is greater than what the model leaves open.
#pragma once

#include <functional>

#include "analysis/explain/explanation.h"

namespace pipescope::analysis {

// Two versions, A and B, on one CPU. Changes are B's cycles against A's, in percent.
struct Closeness {
  enum class Faster : uint8_t { too_close, first, second };

  std::string cpu;
  double change = 0;
  double low = 0;  // the least and the greatest change that is plausible
  double high = 0;
  Faster faster = Faster::too_close;
};

// What it takes to call a version faster, in percent.
struct Margin {
  double change = 0;      // of the best figure
  double throughout = 0;  // of the whole range
};

Closeness call_between(std::string cpu, double change, double low, double high, Margin margin);

// One version's cycles on a model, with the code from this source.
using VersionTimer = std::function<double(const model::Model&, const SourceMaker&)>;

// Times both again under each of a few seeded sets of assumptions: other alignments, other tie-breaks between
// ports, and other values for the sizes and latencies that are fitted or unchecked. `change` is that on the
// model as it is.
Closeness weigh_change(const model::Model& model, double change, Margin margin, const VersionTimer& first,
                       const VersionTimer& second);

// The least change that this model can be trusted to show.
Margin margin_of(const model::Model& model);
// Where both do the same µops and no bound separates them, only the schedule does. That is what a model of a
// real CPU knows least, so it takes a greater change.
Margin margin_of(const model::Model& model, const Explanation& first, const Explanation& second);

// The plan must outlive it.
VersionTimer timer_of(const program::Plan& plan);

}  // namespace pipescope::analysis
