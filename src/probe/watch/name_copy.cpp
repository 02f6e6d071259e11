#include "probe/watch/name_copy.hpp"

#include <link.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <climits>
#include <cstring>
#include <vector>

#include "probe/journal/modules.hpp"
#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

using Section = ElfW(Shdr);

// Not in the place of a standard stream that the program has closed.
class OwnFile {
 public:
  OwnFile(const std::string& path, int flags, mode_t mode = 0) {
    const long opened = ::syscall(SYS_openat, AT_FDCWD, path.c_str(), flags | O_CLOEXEC, mode);
    number_ = static_cast<int>(opened);
    if (opened < 0 || opened > STDERR_FILENO) return;
    number_ = static_cast<int>(::syscall(SYS_fcntl, opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
    system::close(static_cast<int>(opened));
  }
  OwnFile(const OwnFile&) = delete;
  OwnFile& operator=(const OwnFile&) = delete;
  ~OwnFile() {
    if (is_open()) system::close(number_);
  }

  bool is_open() const { return number_ >= 0; }
  int number() const { return number_; }

  // Empty unless the file has them all.
  template <class Item>
  std::vector<Item> read(std::uint64_t offset, std::size_t count) const {
    constexpr std::size_t most_bytes = std::size_t{4} << 20U;
    std::vector<Item> items(count <= most_bytes / sizeof(Item) ? count : 0);
    const std::span room(reinterpret_cast<char*>(items.data()), items.size() * sizeof(Item));
    if (system::read_at(number_, offset, room).size() < room.size()) items.clear();
    return items;
  }

  template <class Item>
  bool write(std::uint64_t offset, const std::vector<Item>& items) const {
    return system::write_at(number_, offset, items.data(), items.size() * sizeof(Item));
  }

 private:
  int number_;
};

bool exists(const std::string& path) { return ::syscall(SYS_faccessat, AT_FDCWD, path.c_str(), F_OK) == 0; }

bool is_part_of_mpi(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  const auto starts = [&](auto... stems) { return (name.starts_with(stems) || ...); };
  const std::string_view folder = path.substr(0, path.size() - name.size());
  return starts("libmpi.", "libmpich.", "libmpicxx.", "libmpifort.", "libmpi_cxx.", "libmpi_mpifh.", "libmpi_usempi",
                "libopen-pal.", "libopen-rte.", "libpmix.", "libmca_common_") ||
         (starts("mca_") && (folder.ends_with("/openmpi/") || folder.ends_with("/pmix/")));
}

// Such files are many and large, and nobody rebuilds them between a run and its report.
bool is_installed(const std::string& path) {
  const auto has = [&](const char* part) { return path.find(part) != std::string::npos; };
  for (const char* folder : {"/usr/bin/", "/usr/lib/", "/usr/lib64/", "/lib/", "/lib64/"}) {
    if (path.starts_with(folder)) return true;
  }
  if (has("-packages/") || has("/lib/ranksight/") || has("/libranksight")) return true;
  for (const char* part : {"/lib/", "/lib64/", "/bin/"}) {
    if (!has(part)) continue;
    const std::string prefix = path.substr(0, path.rfind(part));
    for (const char* mark : {"/conda-meta", "/.spack/spec.json", "/.spack/spec.yaml", "/easybuild/reprod"}) {
      if (exists(prefix + mark)) return true;
    }
  }
  return is_part_of_mpi(path);
}

// Of a copy.
struct Layout {
  std::vector<Section> sections;
  std::uint64_t size;
};

// The tables of an ELF file of this process's kind. It has no sections if they cannot be read.
class ElfTables {
 public:
  explicit ElfTables(const OwnFile& file) : file_(file), top_(file.read<ElfW(Ehdr)>(0, 1)) {
    if (top_.empty() || std::memcmp(&top_[0].e_ident, ELFMAG, SELFMAG) != 0) return;
    segments_ = file.read<ElfW(Phdr)>(top_[0].e_phoff, top_[0].e_phnum);
    sections_ = file.read<Section>(top_[0].e_shoff, top_[0].e_shnum);
    if (top_[0].e_shstrndx < sections_.size()) names_ = bytes_of(sections_[top_[0].e_shstrndx]);
  }

  bool has_symbols() const { return std::ranges::count(sections_, unsigned{SHT_SYMTAB}, &Section::sh_type) > 0; }

  std::string build_id() const {
    std::string id;
    for (const Section& section : sections_) {
      if (section.sh_type == SHT_NOTE && id.empty()) id = build_id_among(bytes_of(section));
    }
    return id;
  }

  // The value of a macro may be a secret, and it lies among the debug information's other texts.
  Layout laid_out(bool has_lines) const {
    const auto is_named = [&](const Section& one, const char* part) {
      return name_of(one).find(part) != std::string_view::npos;
    };
    const bool has_macros =
        std::ranges::any_of(sections_, [&](const Section& one) { return is_named(one, "debug_mac"); });
    std::vector<Section> placed = sections_;
    std::uint64_t end = sections_offset() + placed.size() * sizeof(Section);
    for (Section& section : placed) {
      const bool is_table =
          section.sh_type == SHT_SYMTAB || section.sh_type == SHT_STRTAB || section.sh_type == SHT_NOTE;
      const bool is_of_macros = has_macros && (is_named(section, "debug_mac") || is_named(section, "debug_str"));
      const bool is_debug = (section.sh_flags & unsigned{SHF_ALLOC}) == 0 && is_named(section, "debug");
      const bool is_kept = section.sh_type != SHT_NOBITS && (is_table || (has_lines && is_debug && !is_of_macros));
      if (section.sh_type == SHT_NULL) continue;
      section.sh_offset = end = (end + 7) / 8 * 8;
      if (is_kept) {
        end += section.sh_size;
      } else {
        section.sh_type = SHT_NOBITS;
      }
    }
    return {placed, end};
  }

  // The header comes last, so that a copy which a kill cuts short is no ELF file.
  bool copy_to(const OwnFile& copy, const std::vector<Section>& placed) const {
    for (std::size_t at = 0; at < placed.size(); ++at) {
      if (placed[at].sh_type != SHT_NOBITS && !copy_section(sections_[at], copy, placed[at].sh_offset)) return false;
    }
    std::vector<ElfW(Phdr)> segments = segments_;
    for (ElfW(Phdr) & segment : segments) segment.p_offset = segment.p_filesz = 0;
    std::vector<ElfW(Ehdr)> top = top_;
    top[0].e_phoff = sizeof top[0];
    top[0].e_shoff = sections_offset();
    return copy.write(top[0].e_phoff, segments) && copy.write(top[0].e_shoff, placed) && copy.write(0, top);
  }

 private:
  std::string bytes_of(const Section& section) const {
    const std::vector<char> bytes = file_.read<char>(section.sh_offset, section.sh_size);
    return {bytes.begin(), bytes.end()};
  }

  std::string_view name_of(const Section& section) const {
    return section.sh_name < names_.size() ? names_.c_str() + section.sh_name : "";
  }

  std::uint64_t sections_offset() const { return sizeof top_[0] + segments_.size() * sizeof segments_[0]; }

  bool copy_section(const Section& section, const OwnFile& copy, std::uint64_t offset) const {
    constexpr std::uint64_t at_a_time = std::uint64_t{1} << 20U;
    const std::span<char> room = system::map(at_a_time);
    std::uint64_t done = 0;
    while (done < section.sh_size && !room.empty()) {
      const std::string_view part = system::read_at(file_.number(), section.sh_offset + done,
                                                    room.first(std::min(at_a_time, section.sh_size - done)));
      if (part.empty() || !system::write_at(copy.number(), offset + done, part.data(), part.size())) break;
      done += part.size();
    }
    system::unmap(room);
    return done == section.sh_size;
  }

  const OwnFile& file_;
  std::vector<ElfW(Ehdr)> top_;  // one, if any
  std::vector<ElfW(Phdr)> segments_;
  std::vector<Section> sections_;
  std::string names_;
};

}  // namespace

NameKeeper::NameKeeper(std::string folder, std::uint64_t room, IfTooLarge if_too_large)
    : folder_(std::move(folder)), room_(room), if_too_large_(if_too_large) {
  // Writing past `ulimit -f` would raise a signal that ends the job.
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0) room_ = std::min<std::uint64_t>(room_, limit.rlim_cur);
}

void NameKeeper::keep(const std::string& module) {
  struct stat status{};
  if (is_installed(module) || ::syscall(SYS_newfstatat, AT_FDCWD, module.c_str(), &status, 0) != 0 ||
      status.st_uid != ::geteuid() || !S_ISREG(status.st_mode))
    return;
  const OwnFile file(module, O_RDONLY);
  const ElfTables tables(file);
  if (!tables.has_symbols()) return;
  Layout layout = tables.laid_out(true);
  if (layout.size > room_ && if_too_large_ == IfTooLarge::symbols_alone) layout = tables.laid_out(false);
  if (layout.size > room_) return;
  const std::string id = tables.build_id();
  const std::string path = kept_names_path(folder_, id.empty() ? stamp_of(module) : id);
  room_ -= layout.size;
  const OwnFile copy(path, O_WRONLY | O_CREAT | O_EXCL, status.st_mode & 0644U);
  if (!copy.is_open()) return;
  if (!tables.copy_to(copy, layout.sections)) ::syscall(SYS_unlinkat, AT_FDCWD, path.c_str(), 0);
  // The date tells which source files have changed since the build.
  const std::array times = {status.st_atim, status.st_mtim};
  ::syscall(SYS_utimensat, copy.number(), nullptr, times.data(), 0);
}

void NameKeeper::keep_program() {
  std::vector<char> path(PATH_MAX);
  const long size = ::syscall(SYS_readlinkat, AT_FDCWD, "/proc/self/exe", path.data(), path.size());
  if (size > 0) keep({path.data(), static_cast<std::size_t>(size)});
}

}  // namespace ranksight::probe
