#include "symbols/elf_file.hpp"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#include <sys/stat.h>
#include <zlib.h>

namespace ranksight::symbols {

bool is_ordinary_file(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0;
}

ElfFile::ElfFile(File file)
    : file_(std::move(file)), elf_(::elf_begin(file_.descriptor(), ELF_C_READ_MMAP, nullptr), ::elf_end) {}

std::optional<ElfFile> ElfFile::open(const std::string& path) {
  if (!is_ordinary_file(path)) return std::nullopt;
  ::elf_version(EV_CURRENT);
  // Without blocking, in case the file was replaced just now.
  ElfFile opened(File(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY), path));
  if (::elf_kind(opened.elf()) != ELF_K_ELF) return std::nullopt;
  return opened;
}

int ElfFile::new_descriptor() const { return ::fcntl(file_.descriptor(), F_DUPFD_CLOEXEC, 0); }

std::string ElfFile::build_id() const {
  const void* id = nullptr;
  const ssize_t size = ::dwelf_elf_gnu_build_id(elf(), &id);
  return size > 0 ? std::string(static_cast<const char*>(id), static_cast<std::size_t>(size)) : "";
}

std::uint32_t ElfFile::checksum() const {
  std::size_t size = 0;
  const char* const bytes = ::elf_rawfile(elf(), &size);
  return static_cast<std::uint32_t>(::crc32_z(0, reinterpret_cast<const Bytef*>(bytes), size));
}

bool ElfFile::has_section(std::string_view name) const {
  std::size_t names = 0;
  if (::elf_getshdrstrndx(elf(), &names) != 0) return false;
  for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(elf(), section)) != nullptr;) {
    GElf_Shdr header{};
    if (!::gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) continue;
    if (const char* const found = ::elf_strptr(elf(), names, header.sh_name); found && found == name) return true;
  }
  return false;
}

}  // namespace ranksight::symbols
