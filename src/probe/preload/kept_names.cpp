#include "probe/preload/kept_names.hpp"

#include <atomic>
#include <cerrno>
#include "probe/journal/file_journal.hpp"
#include "probe/preload/loaded.hpp"
#include "probe/watch/name_copy.hpp"

namespace ranksight::probe {

// Ranks may run different programs. The libraries are left to the first, so that a large job does not swamp the file
// server with questions.
void keep_loaded_names() {
  constexpr std::uint64_t room = std::uint64_t{256} << 20U;  // the job waits while they are copied
  const FileJournal* const journal = FileJournal::current();
  if (!journal) return;
  const int users_errno = errno;
  NameKeeper keeper(journal->folder(), room, NameKeeper::IfTooLarge::symbols_alone);
  keeper.keep_program();
  if (journal->is_of_first_rank()) {
    for (const LoadedModule& module : LoadedModule::all()) {
      if (!module.path().empty()) keeper.keep(real_path(module.path().c_str()));
    }
  }
  errno = users_errno;
}

Journal& journal_with_names() {
  static constinit std::atomic<bool> are_kept = false;
  Journal& journal = own_journal();
  if (!are_kept.exchange(true)) keep_loaded_names();
  return journal;
}

}  // namespace ranksight::probe
