#include "symbols/debug_files.hpp"

#include <dwarf.h>
#include <elfutils/libdwelf.h>
#include <fmt/format.h>

namespace ranksight::symbols {
namespace {

// Names in a file are relative to where it really is, and not to a link to it.
std::filesystem::path real_path_of(const ElfFile& file) {
  std::error_code ignored;
  return std::filesystem::canonical(file.path(), ignored);
}

std::string text_attribute(Dwarf_Die& entry, unsigned name) {
  Dwarf_Attribute attribute{};
  const char* const text = ::dwarf_formstring(::dwarf_attr(&entry, name, &attribute));
  return text ? text : "";
}

}  // namespace

DebugFiles::Paths DebugFiles::by_build_id(std::string_view id) const {
  if (id.size() < 2) return {};
  std::string digits;
  for (const char byte : id) digits += fmt::format("{:02x}", static_cast<unsigned char>(byte));
  return {root_ / ".build-id" / digits.substr(0, 2) / (digits.substr(2) + ".debug")};
}

std::optional<ElfFile> DebugFiles::first_of(const Paths& paths, const std::function<bool(const ElfFile&)>& fits) {
  for (const std::filesystem::path& path : paths) {
    consulted_.push_back(FileState::of(path));
    if (std::optional<ElfFile> file = ElfFile::open(path); file && fits(*file)) return file;
  }
  return std::nullopt;
}

std::optional<ElfFile> DebugFiles::stripped_from(const ElfFile& program) {
  const std::string id = program.build_id();
  Paths paths = by_build_id(id);
  GElf_Word checksum = 0;
  if (const char* const link = ::dwelf_elf_gnu_debuglink(program.elf(), &checksum)) {
    const std::filesystem::path folder = real_path_of(program).parent_path();
    paths.insert(paths.end(), {folder / link, folder / ".debug" / link, root_ / folder.relative_path() / link});
  }
  return first_of(paths, [&](const ElfFile& file) {
    const bool tells_more = file.has_dwarf() || (file.has_all_symbols() && !program.has_all_symbols());
    return tells_more && (id.empty() ? file.checksum() == checksum : file.build_id() == id);
  });
}

std::optional<ElfFile> DebugFiles::shared_by(Dwarf* dwarf, const ElfFile& holder) {
  const char* link = nullptr;
  const void* id_bytes = nullptr;
  const ssize_t id_size = ::dwelf_dwarf_gnu_debugaltlink(dwarf, &link, &id_bytes);
  if (id_size <= 0) return std::nullopt;
  const std::string_view id(static_cast<const char*>(id_bytes), static_cast<std::size_t>(id_size));
  Paths paths = by_build_id(id);
  paths.push_back(real_path_of(holder).parent_path() / link);
  return first_of(paths, [&](const ElfFile& file) { return file.build_id() == id; });
}

// libdw cannot be handed this file, so it may look only if every path that it will try is safe to open.
std::optional<Dwarf_Die> DebugFiles::split_from(Dwarf_Die skeleton, const ElfFile& holder) {
  std::string name = text_attribute(skeleton, DW_AT_dwo_name);
  if (name.empty()) name = text_attribute(skeleton, DW_AT_GNU_dwo_name);
  const std::filesystem::path path = real_path_of(holder);
  for (const std::filesystem::path& tried :
       Paths{path.string() + ".dwp", path.parent_path() / name,
             path.parent_path() / text_attribute(skeleton, DW_AT_comp_dir) / name}) {
    consulted_.push_back(FileState::of(tried));
    if (std::error_code ignored; std::filesystem::exists(tried, ignored) && !is_ordinary_file(tried))
      return std::nullopt;
  }
  Dwarf_Die unit{};
  ::dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, &unit, nullptr, nullptr, nullptr);
  return unit.cu ? std::optional(unit) : std::nullopt;
}

}  // namespace ranksight::symbols
