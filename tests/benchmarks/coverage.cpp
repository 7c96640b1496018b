// How many of the instructions in static libraries the executor runs.
//
//   coverage /usr/lib/x86_64-linux-gnu/lib{gmp,crypto,nettle,gcrypt}.a
//
// Each function is read from its first byte to its last. Bytes that are no instruction count as a miss each.
#include <fcntl.h>
#include <fmt/core.h>
#include <gelf.h>
#include <unistd.h>

#include <map>
#include <set>

#include "support/words.h"
#include "targets/x86/decoding/decoder.h"
#include "targets/x86/decoding/refusal.h"
#include "targets/x86/target.h"

namespace {

using namespace pipescope::x86;

constexpr double kTarget = 99.9;  // percent

struct Tally {
  uint64_t covered = 0;
  uint64_t missed = 0;
  uint64_t set_aside = 0;
  std::map<std::string, uint64_t> misses;  // by mnemonic

  double percent() const { return 100.0 * covered / (covered + missed); }
};

void count_function(std::span<const uint8_t> code, Tally& tally) {
  static const Decoder decoder(target().universal_cpu());
  while (!code.empty()) {
    ZydisInstruction parsed;
    const bool is_instruction = decoder.parse(code, parsed);
    if (is_instruction && meaning_of(parsed)) {
      ++tally.covered;
    } else if (is_instruction && pipescope::is_one_of(excluded_set(parsed), "x87 XOP")) {
      ++tally.set_aside;
    } else {
      ++tally.missed;
      ++tally.misses[is_instruction ? ZydisMnemonicGetString(parsed.mnemonic) : "(no instruction)"];
    }
    code = code.subspan(is_instruction ? parsed.length : 1);
  }
}

void count_symbols(Elf* object, Elf_Data* table, Tally& tally) {
  std::set<std::pair<size_t, uint64_t>> seen;  // a function may have several names
  GElf_Sym symbol;
  for (int i = 0; gelf_getsym(table, i, &symbol); ++i) {
    if (GELF_ST_TYPE(symbol.st_info) != STT_FUNC || symbol.st_size == 0) continue;
    const Elf_Data* section = elf_getdata(elf_getscn(object, symbol.st_shndx), nullptr);
    if (!section || !section->d_buf || symbol.st_value + symbol.st_size > section->d_size) continue;
    if (!seen.emplace(symbol.st_shndx, symbol.st_value).second) continue;
    count_function({static_cast<const uint8_t*>(section->d_buf) + symbol.st_value, symbol.st_size}, tally);
  }
}

void count_object(Elf* object, Tally& tally) {
  for (Elf_Scn* section = elf_nextscn(object, nullptr); section; section = elf_nextscn(object, section)) {
    GElf_Shdr header;
    if (gelf_getshdr(section, &header) && header.sh_type == SHT_SYMTAB) {
      count_symbols(object, elf_getdata(section, nullptr), tally);
    }
  }
}

Tally count_archive(const char* path) {
  Tally tally;
  const int file = open(path, O_RDONLY);
  if (file < 0) return tally;
  Elf* archive = elf_begin(file, ELF_C_READ, nullptr);
  Elf_Cmd command = elf_kind(archive) == ELF_K_AR ? ELF_C_READ : ELF_C_NULL;
  while (Elf* member = elf_begin(file, command, archive)) {
    count_object(member, tally);
    command = elf_next(member);
    elf_end(member);
  }
  elf_end(archive);
  close(file);
  return tally;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) {
    fmt::print(stderr, "usage: coverage LIBRARY.a...\n");
    return 2;
  }
  elf_version(EV_CURRENT);
  bool meets_target = true;
  for (const char* path : std::span(argv + 1, argc - 1)) {
    const Tally tally = count_archive(path);
    if (tally.covered + tally.missed == 0) {
      fmt::print(stderr, "{}: not a static library with functions\n", path);
      return 2;
    }
    fmt::print("{}: {:.3f}% ({} run, {} missed; {} x87 and XOP set aside)\n", path, tally.percent(),
               tally.covered, tally.missed, tally.set_aside);
    for (const auto& [mnemonic, count] : tally.misses) fmt::print("  {:6} {}\n", count, mnemonic);
    meets_target &= tally.percent() >= kTarget;
  }
  return meets_target ? 0 : 1;
}
