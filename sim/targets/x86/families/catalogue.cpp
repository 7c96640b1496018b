#include "targets/x86/families/catalogue.h"

namespace pipescope::x86 {
namespace {

Catalogue make_catalogue() {
  Catalogue catalogue;
  for (const auto add_family : {add_arithmetic,
                                add_bits,
                                add_control,
                                add_conversions,
                                add_cryptography,
                                add_floating_point,
                                add_masked_moves,
                                add_masks,
                                add_permutes,
                                add_real_parts,
                                add_vector_bits,
                                add_moves,
                                add_sha,
                                add_shifts,
                                add_shuffles,
                                add_strings,
                                add_system,
                                add_text_comparison,
                                add_vector_integers,
                                add_vector_moves}) {
    add_family(catalogue);
  }
  return catalogue;
}

}  // namespace

Meaning& Catalogue::add(std::string_view names, const Meaning& meaning) {
  const size_t space = names.find(' ');
  if (space != std::string_view::npos) add(names.substr(space + 1), meaning);
  return meanings_[std::string(names.substr(0, space))] = meaning;
}

Meaning& Catalogue::add(std::string_view names, Handler handler) {
  return add(names, {.handlers = {handler, handler, handler, handler}});
}

Meaning& Catalogue::add_vector(std::string_view names, Handler handler) {
  return add(names, {.handlers = {handler, handler, handler, handler}, .is_vector = true});
}

const Meaning* Catalogue::find(const std::string& name) const {
  const auto found = meanings_.find(name);
  return found == meanings_.end() ? nullptr : &found->second;
}

const Catalogue& catalogue() {
  static const Catalogue instance = make_catalogue();
  return instance;
}

}  // namespace pipescope::x86
