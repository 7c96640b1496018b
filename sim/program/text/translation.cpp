#include "program/text/translation.h"

#include <fmt/core.h>

#include "program/toolchain.h"
#include "support/words.h"

namespace pipescope::program {
namespace {

Object object_of_code(const Translation& translation) {
  Object object{.name = translation.name,
                .target = translation.target,
                .file = std::make_shared<std::string>(translation.code)};
  object.sections = {{},
                     {.name = ".text",
                      .bytes = *object.file,
                      .size = object.file->size(),
                      .is_loaded = true,
                      .is_code = true}};
  object.line_table.lines = translation.lines;
  for (uint32_t line = 0; line < translation.lines.size(); ++line) {
    if (translation.line_offsets[line] < translation.code.size())
      object.line_table.marks.push_back({1, translation.line_offsets[line], line});
  }
  return object;
}

}  // namespace

std::string region_label(size_t index, bool is_end) {
  return fmt::format("pipescope.{}.{}", is_end ? "end" : "begin", index);
}

Object object_of(const Translation& translation) {
  if (translation.elf.empty()) return object_of_code(translation);
  Object object = read_object(translation.elf, translation.name);
  object.source = translation.source;
  object.line_table.lines = translation.lines;
  for (uint32_t i = 0; i < object.sections.size(); ++i) {
    Section& section = object.sections[i];
    std::erase_if(section.relocations, [&](const Relocation& relocation) {
      if (relocation.type != 0) return false;
      const std::string& name = object.symbols[relocation.symbol].name;
      const auto line = static_cast<uint32_t>(name.starts_with(kLineMarkPrefix)
                                                  ? std::stoul(name.substr(kLineMarkPrefix.size()))
                                                  : relocation.addend);
      if (section.is_code && line < translation.lines.size() && relocation.offset < section.size) {
        object.line_table.marks.push_back({i, relocation.offset, line});
      }
      return true;
    });
  }
  for (ObjectSymbol& symbol : object.symbols) {
    symbol.name = object.target->toolchain().readable_name(symbol.name);
    if (!symbol.name.starts_with(kKeptLabelPrefix)) continue;
    symbol.name.erase(0, kKeptLabelPrefix.size());
    if (!symbol.name.empty() && is_digit(symbol.name[0]))
      symbol.name = symbol.name.substr(0, symbol.name.find('.'));
  }
  return object;
}

}  // namespace pipescope::program
