#include "probe/preload/last_words.hpp"

#include <dirent.h>

#include <csignal>

#include "probe/journal/file_journal.hpp"
#include "probe/journal/system.hpp"

namespace ranksight::probe {
namespace {

struct Root {
  pid_t process;
  std::pair<dev_t, ino_t> errors;  // the program may close its standard error, and open a file in its place
  Nanoseconds start;
  Home home;
};

constinit const Root* root = nullptr;

std::string for_shell(const std::string& word) {
  constexpr std::string_view plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,/:@";
  if (word.find_first_not_of(plain) == std::string::npos) return word.starts_with('-') ? "./" + word : word;
  std::string quoted = word.starts_with('-') ? "'./" : "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

// Without malloc, since a signal handler may call `_exit`. A file server's clock may be somewhat off.
bool has_new_recording(const std::string& path) {
  constexpr Nanoseconds second = 1'000'000'000;
  const int folder = system::open(path.c_str(), O_RDONLY | O_DIRECTORY);
  bool is_found = false;
  std::vector<char> entries(4096);
  for (long size = 0; !is_found && (size = ::syscall(SYS_getdents64, folder, entries.data(), entries.size())) > 0;) {
    for (long at = 0; at < size && !is_found;) {
      const auto& entry = *reinterpret_cast<const dirent64*>(entries.data() + at);
      at += entry.d_reclen;
      struct stat status{};
      is_found = std::string_view(&entry.d_name[0]).ends_with(".rsrec") &&
                 ::fstatat(folder, &entry.d_name[0], &status, 0) == 0 &&
                 status.st_mtim.tv_sec >= root->start / second - 2;
    }
  }
  system::close(folder);
  return is_found;
}

}  // namespace

// The variable has the process's id, and when `record` began.
void prepare_last_words() {
  const std::string told = setting(root_variable);
  char* rest = nullptr;
  if (std::strtol(told.c_str(), &rest, 10) != ::getpid()) return;
  root = new Root{::getpid(), system::identity_of(STDERR_FILENO), std::strtoll(rest, nullptr, 10), Home::of({})};
}

void say_last_words() {
  if (root == nullptr || root->process != ::getpid() || root->errors != system::identity_of(STDERR_FILENO)) return;
  // Nobody may be reading any more, and that is not to change the exit status.
  const std::uint64_t broken_pipe = std::uint64_t{1} << unsigned{SIGPIPE - 1};
  ::syscall(SYS_rt_sigprocmask, SIG_BLOCK, &broken_pipe, nullptr, sizeof broken_pipe);
  const std::string folder =
      root->home.folder.empty() && FileJournal::current() ? FileJournal::current()->folder() : root->home.folder;
  const std::string here = root->home.working_folder + "/";
  const std::string shown = for_shell(folder.starts_with(here) && folder != here ? folder.substr(here.size()) : folder);
  tell_user(has_new_recording(folder)
                ? "recorded. To see where the time went, run: ranksight report " + shown
                : "nothing was recorded. Either no process called MPI or worked for 50 ms, or the program is linked "
                  "statically, runs without LD_PRELOAD (as in a container), or cannot write to the folder.");
  root = nullptr;
}

}  // namespace ranksight::probe
