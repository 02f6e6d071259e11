// What the preloaded library does in every process, at its start and its end.
#include <cxxabi.h>
#include <dlfcn.h>

#include <cerrno>

#include "probe/journal/journal.hpp"
#include "probe/preload/imports.hpp"
#include "probe/preload/kept_names.hpp"
#include "probe/preload/last_words.hpp"
#include "probe/preload/launchers.hpp"
#include "probe/preload/loaded.hpp"
#include "probe/preload/node_preloads.hpp"
#include "probe/watch/threads.hpp"
#include "probe/watch/watch.hpp"

namespace ranksight::probe {
namespace {

void end_process(void* /*nothing*/) {
  Watch::of_process().stop();
  close_own_journal();
  keep_loaded_names();
  say_last_words();
}

// glibc gives a library's constructor the arguments that `main` is yet to get.
[[gnu::constructor]] void start_process(int count, char** arguments) {
  const int users_errno = errno;
  join_node_preloads({arguments, static_cast<std::size_t>(count)});
  amend_launcher({arguments, static_cast<std::size_t>(count)});
  modules_at_start();
  follow_linked_tools();
  withdraw_empty_wrappers();
  // As no library's own, it runs after all their destructors, of which some call MPI_Finalize.
  abi::__cxa_atexit(end_process, nullptr, nullptr);
  prepare_last_words();
  if (!is_launcher()) start_watching();
  ::dlerror();
  errno = users_errno;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] Journal* ranksight_journal_1() { return &journal_with_names(); }

// AddressSanitizer would end a program in which it is not the first library.
// NOLINTNEXTLINE(readability-identifier-naming): its name
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() { return "verify_asan_link_order=0"; }

}  // namespace ranksight::probe
