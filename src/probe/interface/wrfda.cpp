// What fortran/da_tracing.f90 is written over. As in WRFDA, one thread does the tracing.
#include <ranksight/ranksight.h>

#include <filesystem>

#include "probe/interface/call_log.hpp"
#include "probe/interface/fortran_text.hpp"
#include "probe/journal/launch.hpp"
#include "probe/tables/team.hpp"
#include "probe/tables/timers_page.hpp"

namespace ranksight::probe {
namespace {

// In the order of the array that da_trace_init passes.
struct WrfdaOptions {
  int rank;
  int trace_pe;
  int trace_all_pes;
  int trace_memory;
  int trace_csv;
  int use_html;
  int trace_max_depth;
  int trace_repeat_head;
  int trace_repeat_body;
};

// An array of strings of one length.
struct FortranTexts {
  const char* characters;
  std::size_t length;
  std::size_t count;

  std::string_view operator[](std::size_t at) const { return fortran_text(characters + at * length, length); }
};

class WrfdaTracing {
 public:
  WrfdaTracing(const WrfdaOptions& options, std::string_view documentation_url)
      : options_(options), style_{std::string(documentation_url), options.trace_memory != 0} {
    std::error_code ignored;
    std::filesystem::create_directory("trace", ignored);
    ProcessTimers& process = ProcessTimers::get();
    process.count_all_threads();
    if (!style_.has_memory) process.heap().switch_off();
    timers().start_thread();
    if (options.trace_all_pes == 0 && options.rank != options.trace_pe) return;
    log_.emplace(page_of(options.rank), CallLogOptions{style_, options.use_html != 0, options.trace_max_depth,
                                                       options.trace_repeat_head, options.trace_repeat_body});
  }

  // After the timers have taken the step, before which they were at `before`.
  void log(CallLog::Step step, const Path& before, std::string_view name, const FortranTexts& messages, int limit) {
    ThreadTimers& own = timers();
    if (!log_ || (step == CallLog::Step::exit && &own.current() == &before)) return;
    if (step == CallLog::Step::exit) log_->unwind_to(own.current());
    if (log_->counts(step, own.current(), limit)) {
      own.off_the_clock([&] {
        log_->add_line(step, name);
        for (std::size_t at = 0; at < messages.count; ++at) log_->add_message(step, messages[at]);
      });
    }
    log_->end_step(step);
  }

  // Rank 0's page has the tables, and the tree of `trace_pe` unless every rank has its own.
  void report(int communicator) {
    const std::unique_ptr<Team> team = Team::of(communicator);
    const Summary summary = team->merged_summary();
    std::string tree = log_ ? log_->text() : "";
    if (log_) log_->close();
    log_.reset();
    if (options_.trace_all_pes == 0 && options_.trace_pe > 0 && options_.trace_pe < team->size()) {
      if (team->rank() == options_.trace_pe) team->send(0, tree);
      if (team->rank() == 0) tree = team->receive(options_.trace_pe);
    }
    if (team->rank() != 0) return;
    save_file(page_of(0), options_.use_html != 0 ? timers_page(summary, style_, tree)
                                                 : "Trace Output\n\n" + tree + text_tables(summary, style_));
    if (options_.trace_csv != 0) save_file("trace/0.csv", wrfda_csv_tables(summary, style_));
  }

 private:
  std::string page_of(int rank) const {
    return "trace/" + std::to_string(rank) + (options_.use_html != 0 ? ".html" : ".txt");
  }

  WrfdaOptions options_;
  TableStyle style_;
  std::optional<CallLog> log_;
};

constinit WrfdaTracing* wrfda_tracing = nullptr;

}  // namespace

extern "C" {

RANKSIGHT_API void ranksight_wrfda_start(const void* options, const char* url, std::size_t url_size) {
  if (!wrfda_tracing)
    wrfda_tracing = new WrfdaTracing(*static_cast<const WrfdaOptions*>(options), fortran_text(url, url_size));
}

RANKSIGHT_API void ranksight_wrfda_step(int kind, const char* name, std::size_t name_size, const char* messages,
                                        std::size_t message_size, std::size_t message_count, int limit) {
  const auto step = static_cast<CallLog::Step>(kind);
  const std::string_view routine = fortran_text(name, name_size);
  const FortranTexts texts{messages, message_size, message_count};
  ThreadTimers& own = timers();
  const Path& before = own.current();
  if (step == CallLog::Step::entry) own.enter(routine);
  if (step == CallLog::Step::point) own.note(message_count > 0 ? texts[0] : routine);
  if (step == CallLog::Step::exit) own.exit(routine);
  if (wrfda_tracing) wrfda_tracing->log(step, before, routine, texts, limit);
}

RANKSIGHT_API void ranksight_wrfda_report(int communicator) {
  if (wrfda_tracing) {
    timers().off_the_clock([&] { wrfda_tracing->report(communicator); });
  } else {
    tell_user("da_trace_report does nothing without da_trace_init.");
  }
}
}

}  // namespace ranksight::probe
