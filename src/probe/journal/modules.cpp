#include "probe/journal/modules.hpp"

#include <link.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <span>

namespace ranksight::probe {
namespace {

std::string build_id_of(const dl_phdr_info& module) {
  std::string id;
  for (const ElfW(Phdr) & segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
    const auto* const bytes = reinterpret_cast<const char*>(module.dlpi_addr + segment.p_vaddr);
    if (segment.p_type == PT_NOTE && id.empty()) id = build_id_among({bytes, segment.p_memsz});
  }
  return id;
}

int look_in_module(dl_phdr_info* module, std::size_t /*size*/, void* wanted) {
  CodePlace& place = *static_cast<CodePlace*>(wanted);
  const std::uint64_t address = place.address - module->dlpi_addr;
  const auto holds_it = [&](const ElfW(Phdr) & segment) {
    return segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz;
  };
  if (std::ranges::none_of(std::span(module->dlpi_phdr, module->dlpi_phnum), holds_it)) return 0;
  place = {real_path(*module->dlpi_name == '\0' ? "/proc/self/exe" : module->dlpi_name), build_id_of(*module), address};
  if (place.build_id.empty()) place.build_id = stamp_of(place.path);
  return 1;
}

}  // namespace

std::string build_id_among(std::string_view notes) {
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  for (std::size_t at = 0; at + sizeof(ElfW(Nhdr)) <= notes.size();) {
    ElfW(Nhdr) note{};
    notes.copy(reinterpret_cast<char*>(&note), sizeof note, at);
    const std::size_t content = at + sizeof note + padded(note.n_namesz);
    at = content + padded(note.n_descsz);
    if (note.n_type == NT_GNU_BUILD_ID && at <= notes.size()) return std::string(notes.substr(content, note.n_descsz));
  }
  return {};
}

std::string real_path(const char* path) {
  std::string room(PATH_MAX, '\0');  // not of the program's malloc, which it may have left by a signal
  return ::realpath(path, room.data()) ? room.c_str() : "";
}

CodePlace CodePlace::of(const void* code) {
  CodePlace place{{}, {}, reinterpret_cast<std::uintptr_t>(code)};
  if (code) ::dl_iterate_phdr(look_in_module, &place);
  return place;
}

}  // namespace ranksight::probe
