#include "program/edit/object_source.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "isa/target.h"
#include "program/edit/disassembler.h"
#include "support/error.h"
#include "support/wording.h"

namespace pipescope::program {
namespace {

// A function, the data that follows one, or a section of data.
struct Piece {
  Extent extent;
  bool is_code = false;
  bool is_needed = false;
};

bool is_written_out(const Section& section) {
  return section.is_loaded && section.size > 0 && !section.name.starts_with(".eh_frame") &&
         !section.name.starts_with(".note") && !section.name.starts_with(".gcc_except");
}

bool is_padding(const Extent& extent) {
  const std::vector<Scanned> code = scan_extent(extent);
  return !code.empty() && code.back().end() == extent.begin.offset + extent.size &&
         std::ranges::all_of(code, [](const Scanned& each) {
           return each.kind == Scanned::Kind::padding || each.kind == Scanned::Kind::trap;
         });
}

std::string section_directive(const Section& section) {
  if (section.is_code && section.name.starts_with(".text")) return ".text";
  // Merging would move the constants of a section apart.
  if (section.name.starts_with(".rodata")) return ".section .rodata";
  if (section.name.ends_with("_array")) return ".section " + section.name;
  return fmt::format(".section {}, \"a{}{}{}\", @{}", section.name, section.is_writable ? "w" : "",
                     section.is_code ? "x" : "", section.is_thread_local ? "T" : "",
                     section.bytes.empty() ? "nobits" : "progbits");
}

class ObjectWriter {
 public:
  explicit ObjectWriter(const Object& object)
      : object_(object),
        dialect_(object.target->rewriter().usual_dialect()),
        disassembler_(object, dialect_) {
    std::map<Location, Extent> functions;
    for (const Extent& function : functions_of(object)) functions.emplace(function.begin, function);
    for (uint32_t i = 0; i < object.sections.size(); ++i) {
      const Section& section = object.sections[i];
      if (!is_written_out(section)) continue;
      if (section.is_code) functions.emplace(Location{&object, i}, Extent{"", {&object, i}, section.size});
      if (!section.is_code) pieces_[{&object, i}] = {{"", {&object, i}, section.size}};
    }
    for (auto each = functions.begin(); each != functions.end(); ++each) {
      const auto next = std::next(each);
      const bool is_last = next == functions.end() || next->first.section != each->first.section;
      add_function(each->second, (is_last ? each->first.in().size : next->first.offset) - each->first.offset);
    }
  }

  void need_all() {
    for (auto& [begin, piece] : pieces_) piece.is_needed = true;
  }

  void need(Location root) {
    for (std::vector<Location> unvisited = {root}; !unvisited.empty();) {
      const Location location = unvisited.back();
      unvisited.pop_back();
      if (object_.linked && (!location.in().is_code || location.in().name.starts_with(".plt"))) {
        throw InputError(object_.name +
                         ": this code uses data or calls that the linker has already settled, so it "
                         "cannot be written as assembly; tune the static library or the source");
      }
      if (location.in().is_writable && !location.in().name.starts_with(".data.rel.ro")) return need_all();
      auto holder =
          pieces_.upper_bound({&object_, location.section, location.in().is_code ? location.offset : 0});
      if (holder == pieces_.begin()) continue;
      --holder;
      if (std::exchange(holder->second.is_needed, true)) continue;
      add_what_is_reached(holder->second, unvisited);
    }
  }

  Assembly write() {
    std::vector<const Piece*> needed;
    for (const auto& [begin, piece] : pieces_) {
      if (!piece.is_needed) continue;
      needed.push_back(&piece);
      piece.is_code ? disassembler_.add_code(piece.extent) : disassembler_.add_data(piece.extent);
    }
    const auto lines = disassembler_.finish("    ");

    std::string text =
        comment_line("Disassembled from " + base_name(object_.name) + ", without unwind information.",
                     dialect_) +
        (dialect_ == Dialect::gnu_intel ? "\n.intel_syntax noprefix\n" : "\n");
    for (size_t i = 0; i < needed.size(); ++i) {
      const Extent& extent = needed[i]->extent;
      text += fmt::format("\n{}\n{}{}\n", section_directive(extent.begin.in()), placement(*needed[i]),
                          fmt::join(lines[i], "\n"));
      if (extent.symbol != nullptr && extent.symbol->is_function() &&
          disassembler_.references().symbols().contains(extent.begin))
        text += fmt::format(".size {0}, . - {0}\n", disassembler_.references().label_for(extent.begin));
    }
    // A snippet has no sections.
    if (returns(object_)) text += "\n.section .note.GNU-stack, \"\", @progbits\n";
    return {{text, object_.name, "", ".s"}, dialect_};
  }

 private:
  // Its code ends where its size says, or where data starts. `room` reaches to the next function.
  void add_function(Extent function, uint64_t room) {
    function.size = std::min(function.size, room);
    const auto& symbols = disassembler_.references().symbols();
    Location end{&object_, function.begin.section, function.begin.offset + function.size};
    for (auto each = symbols.lower_bound(function.begin); each != symbols.end() && each->first < end;
         ++each) {
      if (each->second->kind == ObjectSymbol::Kind::data) end = each->first;
    }
    function.size = end.offset - function.begin.offset;
    const std::vector<Scanned> code = scan_extent(function);
    end.offset = code.empty() ? function.begin.offset : code.back().end();
    function.size = end.offset - function.begin.offset;

    if (function.size > 0) pieces_[function.begin] = {function, true};
    const Extent rest{"", end, room - function.size};
    if (rest.size > 0 && !is_padding(rest)) pieces_[end] = {rest};
  }

  void add_what_is_reached(const Piece& piece, std::vector<Location>& reached) {
    const Extent& extent = piece.extent;
    const auto add = [&](const Reference& reference) {
      // A global variable stays where it is, so that both versions of the code share it.
      const bool is_shared = reference.symbol != nullptr && reference.symbol->is_global && reference.place &&
                             reference.place->in().is_writable;
      if (reference.place && !is_shared) reached.push_back(*reference.place);
    };
    if (!piece.is_code) {
      for (const Relocation& relocation : extent.begin.in().relocations) {
        if (relocation.offset - extent.begin.offset >= extent.size) continue;
        // Which function a jump table's entry leads to shows only once the table is known.
        const Reference reference = disassembler_.references().of(relocation, 0);
        if (relocation.rule.origin == RelocationRule::Origin::place && reference.place &&
            reference.place->in().is_code)
          return need_all();
        add(reference);
      }
      return;
    }
    const std::vector<Scanned> code = scan_extent(extent);
    for (const Scanned& instruction : code)
      std::ranges::for_each(disassembler_.references().of(extent.begin.section, instruction), add);
    const bool falls_through =
        code.back().kind == Scanned::Kind::plain || code.back().kind == Scanned::Kind::conditional;
    if (const auto next = pieces_.upper_bound(extent.begin);
        falls_through && next != pieces_.end() && next->first.section == extent.begin.section)
      reached.push_back(next->first);
  }

  // Code that follows other code keeps the boundary that it starts on. All else keeps its distance from one,
  // so that leaving out its neighbours changes no timing.
  std::string placement(const Piece& piece) const {
    constexpr uint64_t kLine = 64;
    const Location begin = piece.extent.begin;
    const auto own = pieces_.find(begin);
    const bool follows_code =
        begin.offset == 0 || (own != pieces_.begin() && std::prev(own)->second.is_needed);
    uint64_t boundary = begin.in().alignment;
    if (piece.is_code)
      boundary = follows_code ? uint64_t{1} << std::countr_zero(begin.offset | boundary) : kLine;
    const uint64_t distance = (begin.in().address + begin.offset) % boundary;
    return (boundary > 1 ? align_directive(boundary, dialect_) + "\n" : "") +
           (distance != 0 ? fmt::format(".skip {}\n", distance) : "");
  }

  const Object& object_;
  Dialect dialect_;
  Disassembler disassembler_;
  std::map<Location, Piece> pieces_;
};

}  // namespace

Assembly disassemble(const Object& object, const std::vector<Location>& roots) {
  ObjectWriter writer(object);
  if (roots.empty()) writer.need_all();
  for (const Location& root : roots) writer.need(root);
  return writer.write();
}

}  // namespace pipescope::program
