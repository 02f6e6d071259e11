// The ways in which a program ends without running its exit handlers, as shells do.
#include "probe/preload/last_words.hpp"
#include "probe/watch/real.hpp"
#include "probe/watch/watch.hpp"

namespace ranksight::probe {
namespace {

// For a rank, such an end is part of what went wrong.
void close_plain_journal() {
  FileJournal* const journal = FileJournal::current();
  if (journal && journal->is_plain() && Watch::of_process().is_of_this_process()) journal->close();
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, readability-identifier-naming): lists of parameters, and the library's names
#define EXIT_WRAPPER(name)                      \
  RANKSIGHT_WRAPPER(void, name, (int status)) { \
    close_plain_journal();                      \
    say_last_words();                           \
    (*real_##name)(status);                     \
  }

EXIT_WRAPPER(_exit)
EXIT_WRAPPER(_Exit)

#define EXEC_WRAPPER(name, parameters, arguments) \
  RANKSIGHT_WRAPPER(int, name, parameters) {      \
    close_plain_journal();                        \
    return (*real_##name)arguments;               \
  }

EXEC_WRAPPER(execv, (const char* path, char* const* words), (path, words))
EXEC_WRAPPER(execvp, (const char* path, char* const* words), (path, words))
EXEC_WRAPPER(execve, (const char* path, char* const* words, char* const* settings), (path, words, settings))
// NOLINTEND(bugprone-macro-parentheses, readability-identifier-naming)

}  // namespace ranksight::probe
