#include "probe/watch/watch.hpp"

#include <link.h>

#include "probe/journal/exclusion.hpp"
#include "probe/watch/name_copy.hpp"
#include "probe/watch/real.hpp"

namespace ranksight::probe {
namespace {

[[gnu::tls_model("initial-exec")]] constinit thread_local ThreadWatch thread_watch;
constinit ThreadTools* spare_tools = nullptr;  // of threads that have ended

// Never destroyed, since other threads go on while the process exits.
union Lasting {
  constexpr Lasting() : watch() {}
  ~Lasting() {}  // NOLINT(modernize-use-equals-default): that would be deleted

  Watch watch;
};
constinit Lasting lasting;

[[gnu::always_inline]] inline Registers own_registers() {
  Registers registers{};
#ifdef __x86_64__
  asm volatile(
      "leaq 0(%%rip), %%rax; movq %%rax, 128(%0); movq %%rbx, 24(%0); movq %%rbp, 48(%0); movq %%rsp, 56(%0);"
      "movq %%r12, 96(%0); movq %%r13, 104(%0); movq %%r14, 112(%0); movq %%r15, 120(%0)"
      :
      : "D"(registers.data())
      : "rax", "memory");
#endif
  return registers;
}

// In case the process is killed. It is in the midst of its work, so large tables wait for its end. A folder that it has
// named by itself may yet be given up for that of an MPI job.
void keep_names_early() {
  constexpr std::uint64_t room = std::uint64_t{16} << 20U;
  const std::string& folder = FileJournal::prepare().folder;
  if (!folder.empty()) NameKeeper(folder, room, NameKeeper::IfTooLarge::nothing).keep_program();
}

}  // namespace

bool Allowance::has_some(Nanoseconds now) {
  left_ = std::min(most, left_ + (now - counted_) / 100);
  counted_ = now - (now - counted_) % 100;
  return left_ > 0;
}

ThreadWatch& ThreadWatch::own() { return thread_watch; }

bool ThreadWatch::is_in_mpi() const {
  const Stream* const stream = FileJournal::stream_of_this_thread();
  return is_mpis_own || (stream != nullptr && stream->recorder != nullptr &&
                         static_cast<const CallDepth*>(stream->recorder)->depth > 0);
}

ThreadTools& ThreadWatch::tools(StackTable& table) {
  if (made_tools) return *made_tools;
  const JournalLock lock;
  made_tools = spare_tools ? std::exchange(spare_tools, spare_tools->next_spare) : new ThreadTools(table);
  return *made_tools;
}

void ThreadWatch::drop_tools() {
  if (!made_tools) return;
  const JournalLock lock;
  made_tools->next_spare = std::exchange(spare_tools, made_tools);
  made_tools = nullptr;
}

Watch& Watch::of_process() { return lasting.watch; }

void Watch::start() {
  process_ = ::getpid();
  table_ = nullptr;
  seen_at_work_ = 0;
  thread_watch.made_tools = spare_tools = nullptr;
  thread_watch.is_main = true;
  is_on_ = true;
}

bool Watch::is_of_this_process() const { return ::getpid() == process_; }

StackTable* Watch::table(Nanoseconds seen_at_work) {
  if (StackTable* const made = table_) return made;
  if (seen_at_work == 0 && !FileJournal::current()) return nullptr;
  const JournalLock lock;
  FileJournal* const journal = table_ ? nullptr : FileJournal::current_or_plain(seen_at_work_ += seen_at_work);
  if (!journal) return table_;
  table_ = new StackTable(*journal);
  if (journal->is_plain()) keep_names_early();
  for (const std::string& text : remarks_) journal->define(layout::Definition::remark, Payload(text));
  return table_;
}

void Watch::remark(const std::string& text) {
  if (std::ranges::count(remarks_, text) > 0) return;
  remarks_.push_back(text);
  if (table_) table_.load()->journal().define(layout::Definition::remark, Payload(text));
}

void Watch::look_for_python() {
  if (has_scripts) return;
  std::string unknown_version;
  python_ = Python::find(unknown_version);
  ::dlerror();
  has_scripts = python_.has_value();
  const JournalLock lock;
  if (!unknown_version.empty()) {
    remark("the stacks of " + unknown_version +
           " have native frames only; those of Python are read for CPython 3.9 to 3.13");
  }
}

// The child of a rank has a journal that drops all.
StackTable& Watch::table_of_rank() {
  if (!table()) table_ = new StackTable(static_cast<FileJournal&>(own_journal()));
  return *table_;
}

DescribedCall Watch::describe(const CallOrigin& origin, bool must) {
  const Busy busy;
  StackTable& stacks = table_of_rank();
  ThreadTools& tools = thread_watch.tools(stacks);
  const auto return_address = reinterpret_cast<Address>(origin.return_address);
  const Nanoseconds begin = gauges.monotonic();
  const bool is_mpi = std::string_view(origin.name).starts_with("MPI_");
  Allowance& allowance = is_mpi ? tools.for_mpi : tools.for_files;
  const bool walks = allowance.has_some(begin) || must;
  const StackWalker::Walk walk =
      walks ? tools.walker.walk(own_registers(), python(), return_address) : StackWalker::Walk{};
  if (!walks) tools.walker.memory.forget();
  const std::uint32_t number =
      stacks.call_of(origin.name, return_address, walk.frame, origin.file, tools.walker.memory);
  if (walks) allowance.spend(gauges.monotonic() - begin);
  return {number, walk.is_in_handler && !is_mpi, walks, walk.slots};
}

// An interpreter that shuts down frees the frames of other threads under them.
std::uint64_t Watch::script_fingerprint() const {
  if (thread_watch.is_main) return python_->fingerprint();
  return thread_watch.made_tools ? python_->fingerprint(thread_watch.made_tools->walker.memory) : 0;
}

std::uint32_t Watch::number_of_file(std::string_view path) { return table_of_rank().file_of(path); }

RANKSIGHT_WRAPPER(int, dlclose, (void* library)) {
  const auto unloadings = [] {
    unsigned long long count = 0;
    ::dl_iterate_phdr(
        [](dl_phdr_info* info, std::size_t /*size*/, void* found) {
          *static_cast<unsigned long long*>(found) = info->dlpi_subs;
          return 1;
        },
        &count);
    return count;
  };
  const unsigned long long before = unloadings();
  const int result = (*real_dlclose)(library);
  Watch& watch = Watch::of_process();
  if (StackTable* const table = watch.is_on() && unloadings() != before ? watch.table() : nullptr)
    table->note_unloading();
  return result;
}

}  // namespace ranksight::probe
