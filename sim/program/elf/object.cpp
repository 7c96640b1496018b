#include "program/elf/object.h"

#include <fmt/core.h>

#include <bit>
#include <cstring>

#include "program/elf/handle.h"
#include "program/toolchain.h"
#include "support/error.h"

namespace pipescope::program {
namespace {

using namespace std::string_view_literals;

constexpr uint32_t kRelativeRelocations = 19;  // SHT_RELR, which older <elf.h> lacks
constexpr uint64_t kMaxExtent = uint64_t{1} << 40;

ObjectSymbol::Kind kind_of(const Elf64_Sym& symbol) {
  switch (ELF64_ST_TYPE(symbol.st_info)) {
    case STT_NOTYPE:
      return ObjectSymbol::Kind::label;
    case STT_FUNC:
      return ObjectSymbol::Kind::function;
    case STT_GNU_IFUNC:
      return ObjectSymbol::Kind::indirect_function;
    default:
      return ObjectSymbol::Kind::data;
  }
}

class ObjectReader {
 public:
  explicit ObjectReader(Object& object) : object_(object), elf_(open_elf(*object.file)) {}

  void read() {
    read_header();
    read_sections();
    if (object_.linked) read_mappings();
    // Dynamic symbols come first, so that dynamic relocations find them under their own numbers.
    for (const uint32_t type : {SHT_DYNSYM, SHT_SYMTAB}) {
      for (const Elf64_Shdr& header : headers_) {
        if (header.sh_type == type) read_symbols(header);
      }
    }
    for (const Elf64_Shdr& header : headers_) {
      if (header.sh_type == (is_32_bit_ ? SHT_REL : SHT_RELA)) read_relocations(header);
      if (header.sh_type == kRelativeRelocations && object_.linked) read_packed_relocations(header);
      if (header.sh_type == SHT_DYNAMIC && object_.linked) read_dynamic(header);
      if (header.sh_type == SHT_GNU_versym) hide_old_versions(header);
    }
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const {
    throw InputError(fmt::format("{}: {}", object_.name, cause));
  }

  void require(bool is_sound, std::string_view part) const {
    if (!is_sound) fail(fmt::format("the ELF file is truncated or damaged (in its {})", part));
  }

  std::string_view slice(uint64_t offset, uint64_t size) const {
    const std::string_view file = *object_.file;
    require(offset <= file.size() && size <= file.size() - offset, "contents");
    return file.substr(offset, size);
  }

  template <typename Entry>
  std::vector<Entry> entries(const Elf64_Shdr& header) const {
    const std::string_view bytes = slice(header.sh_offset, header.sh_size);
    std::vector<Entry> table(bytes.size() / sizeof(Entry));
    if (!table.empty()) bytes.copy(reinterpret_cast<char*>(table.data()), table.size() * sizeof(Entry));
    return table;
  }

  std::string string_at(size_t table, size_t offset) const {
    const char* text = elf_strptr(elf_.get(), table, offset);
    require(text != nullptr, "names");
    return text;
  }

  void read_header() {
    GElf_Ehdr header;
    require(elf_ && gelf_getehdr(elf_.get(), &header) != nullptr, "header");
    is_32_bit_ = header.e_ident[EI_CLASS] != ELFCLASS64;
    for (const isa::Target* target : isa::targets()) {
      if (target->toolchain().elf_machine() == header.e_machine) object_.target = target;
    }
    if (object_.target == nullptr || header.e_ident[EI_DATA] != ELFDATA2LSB ||
        is_32_bit_ != (object_.target->address_bytes() == 4)) {
      const char* cpu = header.e_machine == EM_AARCH64 ? "AArch64"
                        : header.e_machine == EM_ARM   ? "ARM"
                        : header.e_machine == EM_RISCV ? "RISC-V"
                                                       : "another architecture";
      fail(fmt::format("this is code for {}, and not for {}", cpu, isa::target_names()));
    }
    if (header.e_type == ET_EXEC || header.e_type == ET_DYN) {
      if (!object_.target->toolchain().links_system_libraries())
        fail(fmt::format("linked {} code cannot be loaded; name its object file or static library",
                         object_.target->name()));
      object_.linked = LinkedParts{.is_movable = header.e_type == ET_DYN};
    } else if (header.e_type != ET_REL) {
      fail("this ELF file is no object, library or executable");
    }
    if (header.e_shoff == 0) fail("its section headers were stripped, so it has no symbols");
  }

  void read_sections() {
    size_t count = 0;
    size_t names = 0;
    require(
        elf_getshdrnum(elf_.get(), &count) == 0 && elf_getshdrstrndx(elf_.get(), &names) == 0 && count > 0,
        "section headers");
    headers_.resize(count);
    object_.sections.resize(count);
    for (size_t i = 1; i < count; ++i) {
      require(gelf_getshdr(elf_getscn(elf_.get(), i), &headers_[i]) != nullptr, "section headers");
      const Elf64_Shdr& header = headers_[i];
      const uint64_t alignment = std::max<uint64_t>(header.sh_addralign, 1);
      require(std::has_single_bit(alignment) && alignment < kMaxExtent && header.sh_size < kMaxExtent,
              "section headers");
      object_.sections[i] = {
          .name = string_at(names, header.sh_name),
          .bytes = header.sh_type == SHT_NOBITS ? "" : slice(header.sh_offset, header.sh_size),
          .size = header.sh_size,
          .alignment = alignment,
          .address = object_.linked ? header.sh_addr : 0,
          .is_loaded = (header.sh_flags & SHF_ALLOC) != 0,
          .is_writable = (header.sh_flags & SHF_WRITE) != 0,
          .is_code = (header.sh_flags & SHF_EXECINSTR) != 0 && (header.sh_flags & SHF_ALLOC) != 0,
          .is_thread_local = (header.sh_flags & SHF_TLS) != 0};
    }
  }

  void read_mappings() {
    size_t count = 0;
    require(elf_getphdrnum(elf_.get(), &count) == 0, "program headers");
    for (size_t i = 0; i < count; ++i) {
      GElf_Phdr header;
      require(gelf_getphdr(elf_.get(), static_cast<int>(i), &header) != nullptr, "program headers");
      if ((header.p_type != PT_LOAD && header.p_type != PT_TLS) || header.p_memsz == 0) continue;
      require(header.p_filesz <= header.p_memsz && header.p_memsz < kMaxExtent && header.p_align < kMaxExtent,
              "program headers");
      if (header.p_vaddr >= kMaxExtent) fail("it is linked for addresses above 2 GiB; build it with -pie");
      const LinkedParts::Mapping mapping = {header.p_vaddr, header.p_memsz,
                                            slice(header.p_offset, header.p_filesz),
                                            (header.p_flags & PF_W) != 0, (header.p_flags & PF_X) != 0};
      if (header.p_type == PT_LOAD) {
        object_.linked->mappings.push_back(mapping);
      } else {
        object_.linked->thread_data = mapping;
        object_.linked->thread_alignment = std::max<uint64_t>(header.p_align, 1);
      }
    }
    require(!object_.linked->mappings.empty(), "program headers");
  }

  std::vector<Elf64_Sym> symbol_entries(const Elf64_Shdr& table) const {
    if (!is_32_bit_) return entries<Elf64_Sym>(table);
    std::vector<Elf64_Sym> wide;
    for (const Elf32_Sym& each : entries<Elf32_Sym>(table))
      wide.push_back({each.st_name, each.st_info, each.st_other, each.st_shndx, each.st_value, each.st_size});
    return wide;
  }

  // In 32 bits, the field itself holds the addend.
  std::vector<Elf64_Rela> relocation_entries(const Elf64_Shdr& table) const {
    if (!is_32_bit_) return entries<Elf64_Rela>(table);
    const std::string_view bytes = object_.sections[table.sh_info].bytes;
    std::vector<Elf64_Rela> wide;
    for (const Elf32_Rel& each : entries<Elf32_Rel>(table)) {
      int32_t addend = 0;
      if (ELF32_R_TYPE(each.r_info) != 0 && each.r_offset < bytes.size())
        bytes.copy(reinterpret_cast<char*>(&addend), sizeof addend, each.r_offset);
      wide.push_back(
          {each.r_offset, ELF64_R_INFO(ELF32_R_SYM(each.r_info), ELF32_R_TYPE(each.r_info)), addend});
    }
    return wide;
  }

  void read_symbols(const Elf64_Shdr& table) {
    for (const Elf64_Sym& entry : symbol_entries(table)) {
      ObjectSymbol symbol = {.name = string_at(table.sh_link, entry.st_name),
                             .kind = kind_of(entry),
                             .offset = entry.st_value,
                             .size = entry.st_size,
                             .is_absolute = entry.st_shndx == SHN_ABS,
                             .is_global = ELF64_ST_BIND(entry.st_info) != STB_LOCAL,
                             .is_weak = ELF64_ST_BIND(entry.st_info) > STB_GLOBAL};
      if (symbol.name == "__gnu_lto_slim") fail("it holds no machine code; build it without -flto");
      if (entry.st_shndx == SHN_COMMON) {
        give_own_section(symbol);
      } else if (entry.st_shndx != SHN_UNDEF && !symbol.is_absolute) {
        if (entry.st_shndx == SHN_XINDEX) fail("it has more than the limit of 65,279 sections");
        require(entry.st_shndx < headers_.size(), "symbols");
        symbol.section = entry.st_shndx;
        // Each object may have its own copy of a section in a group.
        symbol.is_weak |= symbol.is_global && (headers_[symbol.section].sh_flags & SHF_GROUP) != 0;
        if ((entry.st_other & STO_ALPHA_STD_GPLOAD) == STO_ALPHA_STD_GPLOAD) symbol.entry_offset = 8;
        const Section& section = object_.sections[symbol.section];
        if (object_.linked && section.is_thread_local) symbol.offset += object_.linked->thread_data.address;
        symbol.offset -= section.address;
      }
      object_.symbols.push_back(std::move(symbol));
    }
  }

  void give_own_section(ObjectSymbol& common) {
    const uint64_t alignment = std::max<uint64_t>(common.offset, 1);
    require(common.size < kMaxExtent && alignment < kMaxExtent, "symbols");
    common.section = object_.sections.size();
    common.offset = 0;
    common.is_weak = true;
    object_.sections.push_back({.name = ".bss",
                                .size = common.size,
                                .alignment = alignment,
                                .is_loaded = true,
                                .is_writable = true});
  }

  void read_relocations(const Elf64_Shdr& table) {
    if (object_.linked && (table.sh_flags & SHF_ALLOC) == 0) return;
    require(table.sh_info < headers_.size(), "relocations");
    auto& list = object_.linked ? object_.linked->relocations : object_.sections[table.sh_info].relocations;
    if (object_.symbols.empty()) object_.symbols.emplace_back();
    for (const Elf64_Rela& entry : relocation_entries(table)) {
      require(ELF64_R_SYM(entry.r_info) < object_.symbols.size(), "relocations");
      list.push_back({entry.r_offset, static_cast<uint32_t>(ELF64_R_TYPE(entry.r_info)),
                      static_cast<uint32_t>(ELF64_R_SYM(entry.r_info)), entry.r_addend});
      list.back().rule = object_.target->toolchain().relocation_rule(list.back().type);
    }
  }

  // An even word is an address to relocate; an odd one is a bitmap of the 63 words that follow.
  void read_packed_relocations(const Elf64_Shdr& table) {
    if (object_.symbols.empty()) object_.symbols.emplace_back();
    Address next = 0;
    for (const uint64_t word : entries<uint64_t>(table)) {
      if (word % 2 == 0) {
        add_relative_relocation(word);
        next = word + 8;
        continue;
      }
      for (int bit = 1; bit < 64; ++bit, next += 8) {
        if ((word >> bit & 1) != 0) add_relative_relocation(next);
      }
    }
  }

  void add_relative_relocation(Address address) {
    for (const LinkedParts::Mapping& mapping : object_.linked->mappings) {
      const uint64_t offset = address - mapping.address;
      if (offset >= mapping.bytes.size() || mapping.bytes.size() - offset < 8) continue;
      int64_t addend = 0;
      std::memcpy(&addend, mapping.bytes.data() + offset, sizeof addend);
      object_.linked->relocations.push_back(
          {.offset = address, .addend = addend, .rule = {RelocationRule::Value::load_base}});
    }
  }

  void read_dynamic(const Elf64_Shdr& table) {
    LinkedParts& linked = *object_.linked;
    for (const Elf64_Dyn& entry : entries<Elf64_Dyn>(table)) {
      if (entry.d_tag == DT_NEEDED) linked.needed.push_back(string_at(table.sh_link, entry.d_un.d_val));
      if (entry.d_tag == DT_INIT) linked.initializer = entry.d_un.d_ptr;
      if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH) {
        linked.search_path = string_at(table.sh_link, entry.d_un.d_val);
      }
    }
  }

  // A library keeps old versions of a symbol for old programs; the plain name means the newest.
  void hide_old_versions(const Elf64_Shdr& table) {
    constexpr uint16_t kHidden = 0x8000;
    const auto versions = entries<uint16_t>(table);
    for (size_t i = 0; i < std::min(versions.size(), object_.symbols.size()); ++i) {
      ObjectSymbol& symbol = object_.symbols[i];
      if ((versions[i] & kHidden) == 0 || !symbol.is_defined()) continue;
      symbol.name += "@old";
      symbol.is_global = false;
    }
  }

  Object& object_;
  ElfHandle elf_;
  std::vector<Elf64_Shdr> headers_;
  bool is_32_bit_ = false;
};

}  // namespace

bool is_elf(std::string_view file) {
  return file.starts_with(ELFMAG);
}

Object read_object(std::string file, const std::string& name) {
  refuse_foreign_binary(file, name);
  if (!is_elf(file)) throw InputError(name + ": not an ELF file");
  Object object = {.name = name, .file = std::make_shared<std::string>(std::move(file))};
  ObjectReader(object).read();
  return object;
}

void refuse_foreign_binary(std::string_view file, const std::string& name) {
  static constexpr std::pair<std::string_view, std::string_view> kKinds[] = {
      {"MZ\x90"sv, "a Windows executable"},
      {"MZx\0"sv, "a Windows executable"},
      {"\x64\x86"sv, "a Windows (COFF) object"},
      {"\x4c\x01"sv, "a 32-bit Windows (COFF) object"},
      {"\xcf\xfa\xed\xfe"sv, "a Mach-O file"},
      {"\xca\xfe\xba\xbe"sv, "a Mach-O file"},
      {"BC\xc0\xde"sv, "LLVM bitcode, as -flto writes it"},
      {"\0asm"sv, "WebAssembly"},
      {"\x1f\x8b"sv, "a compressed file"},
      {"PK\3\4"sv, "a compressed file"},
      {"!<thin>\n"sv, "a thin archive, which only names its members"}};
  for (const auto& [magic, kind] : kKinds) {
    if (!file.starts_with(magic)) continue;
    throw InputError(fmt::format("{}: this is {}; pipescope reads source text and ELF files", name, kind));
  }
}

}  // namespace pipescope::program
