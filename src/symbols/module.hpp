// From an address in a program or library to its function and source line. Only files on disk are read: no debuginfod
// server is asked, and no FIFO or device is opened, whatever a recording or a program names.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/file_state.hpp"

namespace ranksight::symbols {

struct SourceLine {
  std::string file;  // empty if unknown
  std::uint64_t line = 0;
};

struct StackFrame {
  std::string function;  // demangled; empty if unknown
  SourceLine place;
};

struct Symbol {
  std::string name;  // demangled
  std::uint64_t address = 0;
};

// Addresses are those of the file, without the offset at which a process loaded it. For a return address, ask about
// the byte before it, which is in the call.
// Tables are built when first needed, after which a question takes logarithmic time. Use it from one thread at a time.
class Module {
 public:
  virtual ~Module() = default;

  // Innermost first: the functions inlined here, then the one that holds them. Each but the first has the line of its
  // call to the one before. Without debug information there is one frame with the symbol's name, or none.
  virtual std::vector<StackFrame> frames_at(std::uint64_t address) = 0;

  // The place of the innermost frame, at a far lower cost.
  virtual SourceLine line_at(std::uint64_t address) = 0;

  // A stripped library still names the functions that it exports.
  virtual std::optional<Symbol> symbol_at(std::uint64_t address) = 0;
};

constexpr const char* system_debug_root = "/usr/lib/debug";

// False in a build without libdw, where no module opens.
bool can_open_modules();

// Null unless the file at `path` is the build that `build_id` names, as probe::CodePlace gives it.
// Each file that is read or looked for, now or for a later question, is added to `consulted`, which has to outlive the
// module. The answers hold as long as those files stay as they are.
std::unique_ptr<Module> open_module(const std::string& path, const std::string& build_id,
                                    std::vector<FileState>& consulted,
                                    const std::string& debug_root = system_debug_root);

// Of the copy that the recorder has made, whose own name tells the build.
std::unique_ptr<Module> open_kept_names(const std::string& path, std::vector<FileState>& consulted);

}  // namespace ranksight::symbols
