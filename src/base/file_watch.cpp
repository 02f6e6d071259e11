#include "base/file_watch.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "base/error.hpp"
#include "base/unicode.hpp"

namespace ranksight {
namespace {

constexpr std::string_view changed_in_use =
    ": it was changed while it was in use, so no answer from it can be trusted. Run the command again once the file "
    "is written.";

struct FileVersion {
  ino_t inode = 0;
  off_t size = 0;
  time_t seconds = 0;
  long nanoseconds = 0;

  bool operator==(const FileVersion&) const = default;
};

// Empty if the file is gone, or is no regular one. `path` is for a file that is not open.
std::optional<FileVersion> version_of(const File& file, const std::string& path) {
  struct stat status{};
  const int failure = file.descriptor() >= 0 ? ::fstat(file.descriptor(), &status) : ::stat(path.c_str(), &status);
  if (failure != 0 || !S_ISREG(status.st_mode)) return std::nullopt;
  return FileVersion{status.st_ino, status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

struct WatchedFile {
  File file;  // its label is fit for a terminal
  std::string path{};
  std::string_view mapping{};
  std::optional<FileVersion> first = version_of(file, path);

  bool has_changed() const { return version_of(file, path) != first; }
};

constexpr std::array fault_signals = {SIGBUS, SIGSEGV, SIGFPE, SIGILL, SIGABRT};

struct Watches {
  std::recursive_mutex mutex;  // a thread may fault while it holds it
  std::map<const FileWatch*, std::vector<WatchedFile>> files;
  std::string changed_earlier;
  std::array<struct sigaction, NSIG> earlier_actions{};

  // Empty if none has changed. `unreadable` is the address of a bus error. Allocates nothing.
  std::string_view changed_file(const void* unreadable = nullptr) const {
    for (const auto& [watch, watched] : files) {
      for (const WatchedFile& one : watched) {
        const auto offset =
            reinterpret_cast<std::uintptr_t>(unreadable) - reinterpret_cast<std::uintptr_t>(one.mapping.data());
        if (offset < one.mapping.size() || one.has_changed()) return one.file.label();
      }
    }
    return changed_earlier;
  }
};

// Never destroyed, since a fault may come while the process ends.
Watches& watches() {
  static auto* const all = new Watches();
  return *all;
}

extern "C" void explain_fault(int signal, siginfo_t* fault, void* /*context*/) {
  Watches& all = watches();
  const std::scoped_lock lock(all.mutex);
  const bool is_from_kernel = fault->si_code > 0;
  const std::string_view label = all.changed_file(signal == SIGBUS && is_from_kernel ? fault->si_addr : nullptr);
  if (label.empty()) {
    // The instruction faults again on return, and whoever had the signal before gets it.
    ::sigaction(signal, &all.earlier_actions[static_cast<std::size_t>(signal)], nullptr);
    if (!is_from_kernel) ::raise(signal);
    return;
  }
  const auto piece = [](std::string_view text) { return iovec{const_cast<char*>(text.data()), text.size()}; };
  const std::array line = {piece(program_invocation_short_name), piece(": "), piece(label), piece(changed_in_use),
                           piece("\n")};
  [[maybe_unused]] const ssize_t written = ::writev(STDERR_FILENO, line.data(), line.size());
  std::quick_exit(1);
}

void start_watching(const FileWatch* watch, std::vector<WatchedFile> files) {
  Watches& all = watches();
  static std::once_flag handling;
  std::call_once(handling, [&all] {
    struct sigaction action{};
    action.sa_sigaction = explain_fault;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (const int signal : fault_signals)
      ::sigaction(signal, &action, &all.earlier_actions.at(static_cast<std::size_t>(signal)));
  });
  const std::scoped_lock lock(all.mutex);
  all.files.emplace(watch, std::move(files));
}

// Empty if no file has changed.
std::string change_message() {
  const std::scoped_lock lock(watches().mutex);
  const std::string_view label = watches().changed_file();
  return label.empty() ? std::string() : std::string(label).append(changed_in_use);
}

}  // namespace

FileWatch::FileWatch(const File& file, std::string_view mapping) {
  File own(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), printable(file.label()));
  if (own.descriptor() < 0) throw Error(file.label() + ": cannot be read: " + last_system_error() + ".");
  std::vector<WatchedFile> files;
  files.push_back({.file = std::move(own), .mapping = mapping});
  // It may have changed since it was mapped.
  if (std::optional<FileVersion>& first = files.front().first) first->size = static_cast<off_t>(mapping.size());
  start_watching(this, std::move(files));
}

FileWatch::FileWatch(std::span<const std::string> paths) {
  std::vector<WatchedFile> files;
  for (const std::string& path : paths) {
    if (path != "-") files.push_back({.file = File(-1, printable(path)), .path = path});
  }
  start_watching(this, std::move(files));
}

FileWatch::~FileWatch() {
  Watches& all = watches();
  const std::scoped_lock lock(all.mutex);
  const auto own = all.files.extract(this);
  for (const WatchedFile& one : own.mapped()) {
    if (all.changed_earlier.empty() && one.has_changed()) all.changed_earlier = one.file.label();
  }
}

std::vector<std::string> paths_of(std::span<const Input> inputs) {
  std::vector<std::string> paths;
  for (const Input& input : inputs) paths.push_back(input.path());
  return paths;
}

void refuse_changed_files() {
  if (const std::string message = change_message(); !message.empty()) throw Error(message);
}

std::string cause_of(const std::exception& failure) {
  const std::string message = change_message();
  return message.empty() ? failure.what() : message;
}

}  // namespace ranksight
