#pragma once

#include <libelf.h>

#include <memory>
#include <optional>
#include <string>

#include "base/file.hpp"

namespace ranksight::symbols {

using OwnedElf = std::unique_ptr<Elf, int (*)(Elf*)>;

// False for a FIFO, a device, and the files of /proc, which claim to be empty: opening or reading them can block.
bool is_ordinary_file(const std::string& path);

// A program, a library or a debug file.
class ElfFile {
 public:
  // Nothing unless `path` is an ordinary file in ELF.
  static std::optional<ElfFile> open(const std::string& path);

  const std::string& path() const { return file_.label(); }
  Elf* elf() const { return elf_.get(); }

  // The caller closes it.
  int new_descriptor() const;

  // Empty if it was linked without one.
  std::string build_id() const;

  // Of the whole file, as .gnu_debuglink has it.
  std::uint32_t checksum() const;

  bool has_dwarf() const { return has_section(".debug_info") || has_section(".zdebug_info"); }
  bool has_all_symbols() const { return has_section(".symtab"); }

 private:
  explicit ElfFile(File file);

  bool has_section(std::string_view name) const;

  File file_;
  OwnedElf elf_;
};

}  // namespace ranksight::symbols
