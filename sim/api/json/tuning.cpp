#include "api/json.h"

namespace pipescope::api {

Json json_of(const Tuned& tuned) {
  constexpr std::array kOrigins = {"assembly", "compiled", "disassembled"};
  const tune::Changes changes = tuned.changes.value_or(tune::Changes{});
  Json json = json_of(static_cast<const Diff&>(tuned));
  json["tuning"] = {{"changed", tuned.changes.has_value()},
                    {"replaces", tuned.replaces},
                    {"origin", kOrigins.at(static_cast<size_t>(tuned.origin))},
                    {"loop", text_or_null(tuned.loop)},
                    {"expanded_macros", tuned.expanded_macros},
                    {"trials", tuned.trials},
                    {"timed_versions", tuned.timed_versions},
                    {"interrupted", tuned.was_interrupted},
                    {"blocks", changes.blocks},
                    {"moved", changes.moved},
                    {"renamed", changes.renamed},
                    {"recoded", changes.recoded},
                    {"added", changes.added},
                    {"bytes_saved", changes.bytes_saved},
                    {"alignment", changes.alignment == 0 ? Json() : Json(changes.alignment)},
                    {"rotated", changes.is_rotated}};
  return json;
}

}  // namespace pipescope::api
