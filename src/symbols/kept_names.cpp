#include "symbols/kept_names.hpp"

#include <gelf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <vector>

#include "base/pending_file.hpp"
#include "probe/journal/modules.hpp"
#include "symbols/elf_file.hpp"

namespace ranksight::symbols {
namespace {

// The job starts only when the copy is made, and an archive of it takes the whole size.
constexpr off_t largest_program = off_t{256} << 20U;

struct FilePart {
  std::uint64_t offset;
  std::uint64_t size;
};

// All but what is loaded as code and data.
std::vector<FilePart> describing_parts(Elf* elf) {
  GElf_Ehdr top{};
  if (!::gelf_getehdr(elf, &top) || (top.e_type != ET_EXEC && top.e_type != ET_DYN)) return {};
  std::vector<FilePart> parts = {{0, top.e_ehsize},
                                 {top.e_phoff, std::uint64_t{top.e_phnum} * top.e_phentsize},
                                 {top.e_shoff, std::uint64_t{top.e_shnum} * top.e_shentsize}};
  for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    if (!::gelf_getshdr(section, &header) || header.sh_type == SHT_NOBITS) continue;
    if (header.sh_type != SHT_PROGBITS || (header.sh_flags & unsigned{SHF_ALLOC}) == 0)
      parts.push_back({header.sh_offset, header.sh_size});
  }
  return parts;
}

// Any other program may end before it is recorded, and must then leave no folder behind.
bool is_linked_to_mpi(Elf* elf) {
  for (Elf_Scn* section = nullptr; (section = ::elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    if (!::gelf_getshdr(section, &header) || header.sh_type != SHT_DYNAMIC) continue;
    GElf_Dyn entry{};
    for (int at = 0; ::gelf_getdyn(::elf_getdata(section, nullptr), at, &entry) != nullptr; ++at) {
      const char* const name = entry.d_tag == DT_NEEDED ? ::elf_strptr(elf, header.sh_link, entry.d_un.d_val) : nullptr;
      if (name != nullptr && std::string_view(name).starts_with("libmpi")) return true;
    }
  }
  return false;
}

}  // namespace

// The copy has holes for the rest, and the program's size and date, which tell the build where there is no id.
void keep_names(const std::string& program, const std::string& folder) {
  const std::optional<ElfFile> file = ElfFile::open(program);
  struct stat status{};
  if (!file || !file->has_all_symbols() || ::stat(program.c_str(), &status) != 0) return;
  if (!is_linked_to_mpi(file->elf())) return;
  if (file->has_macros()) return;  // their values may be secrets
  const std::vector<FilePart> parts = describing_parts(file->elf());
  const std::string id = file->build_id();
  const std::string path = kept_names_path(folder, id.empty() ? probe::stamp_of(program) : id);
  if (parts.empty() || status.st_size > largest_program || is_ordinary_file(path)) return;

  std::filesystem::create_directories(folder);
  PendingFile copy(path, path);
  std::size_t size = 0;
  const char* const first = ::elf_rawfile(file->elf(), &size);
  const std::string_view bytes(first, size);
  for (const FilePart& part : parts) copy.file().write_at(part.offset, bytes.substr(part.offset, part.size));
  const std::array times = {status.st_atim, status.st_mtim};
  const int descriptor = copy.file().descriptor();
  struct stat usual{};
  if (::fstat(descriptor, &usual) == 0 && ::fchmod(descriptor, usual.st_mode & status.st_mode) == 0 &&
      ::ftruncate(descriptor, status.st_size) == 0 && ::futimens(descriptor, times.data()) == 0)
    copy.commit();
}

}  // namespace ranksight::symbols
