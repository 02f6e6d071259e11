#include "symbols/shared_dwarf.hpp"

#include <array>
#include <bit>
#include <cstddef>
#include <cstring>

namespace ranksight::symbols {
namespace {

// The least that libdw accepts: a file with one section of DWARF, which has no entries and no strings to refer to.
std::string blank_debug_file() {
  struct Image {
    Elf64_Ehdr header;
    std::array<Elf64_Shdr, 3> sections;
    std::array<char, 16> names;
  } image{};
  std::memcpy(image.header.e_ident, ELFMAG, SELFMAG);
  image.header.e_ident[EI_CLASS] = ELFCLASS64;
  image.header.e_ident[EI_DATA] = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
  image.header.e_ident[EI_VERSION] = EV_CURRENT;
  image.header.e_shoff = offsetof(Image, sections);
  image.header.e_shentsize = sizeof(Elf64_Shdr);
  image.header.e_shnum = 3;
  image.header.e_shstrndx = 1;
  image.names = {"\0.debug_line"};
  auto& [unused, names, lines] = image.sections;
  names.sh_type = SHT_STRTAB;
  lines.sh_type = SHT_PROGBITS;
  lines.sh_name = 1;
  names.sh_offset = lines.sh_offset = offsetof(Image, names);
  names.sh_size = lines.sh_size = image.names.size();
  return {reinterpret_cast<const char*>(&image), sizeof image};
}

}  // namespace

SharedDwarf::SharedDwarf(std::optional<ElfFile> file) : file_(std::move(file)) {
  if (file_) dwarf_.reset(::dwarf_begin_elf(file_->elf(), DWARF_C_READ, nullptr));
  if (dwarf_) return;
  blank_bytes_ = blank_debug_file();
  blank_.reset(::elf_memory(blank_bytes_.data(), blank_bytes_.size()));
  dwarf_.reset(::dwarf_begin_elf(blank_.get(), DWARF_C_READ, nullptr));
}

}  // namespace ranksight::symbols
