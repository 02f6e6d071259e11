#include "probe/interface/call_log.hpp"

#include <utility>

#include "probe/tables/timers_page.hpp"

namespace ranksight::probe {
namespace {

std::string heap_change(std::int64_t change, bool in_capitals) {
  if (change == 0) return {};
  const char* const bigger = in_capitals ? " , BIGGER" : " , bigger";
  const char* const smaller = in_capitals ? ", SMALLER" : ", smaller";
  return (change > 0 ? bigger : smaller) + right_aligned(std::to_string(change), 12);
}

}  // namespace

CallLog::CallLog(const std::string& path, CallLogOptions options) : options_(std::move(options)), file_(path) {
  file_ << (options_.is_html ? tree_page_start() : "Trace Output\n\n");
}

bool CallLog::is_shallow(Step step) const {
  return std::cmp_less_equal(depth_of(step) + (step == Step::point ? 1 : 0), options_.most_depth);
}

bool CallLog::counts(Step step, const Path& path, int limit) {
  if (step == Step::entry) {
    Seen& seen = seen_[path.routine];
    open_.push_back({&path, &seen, ++seen.calls});
  }
  if (open_.empty() || !is_shallow(step)) return false;
  if (step == Step::point) return ++open_.back().seen->points <= (limit < 0 ? options_.most_points : limit);
  return open_.back().call <= (limit < 0 ? options_.most_calls : limit);
}

void CallLog::write(Step step, const std::string& line) {
  const std::string whole = std::string(2 * depth_of(step), ' ') + line + "\n";
  text_ += whole;
  file_ << whole << std::flush;
}

void CallLog::add_line(Step step, std::string_view name) {
  constexpr std::array<const char*, 3> plain_marks = {"> ", "| ", "< "};
  constexpr std::array<const char*, 3> html_marks = {"&gt; ", "| ", "&lt; "};
  std::string line = options_.is_html
                         ? html_marks.at(static_cast<std::size_t>(step)) + html_routine(name, options_.style)
                         : plain_marks.at(static_cast<std::size_t>(step)) + plain_text(name);
  if (options_.style.has_memory) {
    const auto heap =
        static_cast<std::int64_t>((std::max<std::uint64_t>(ProcessTimers::get().heap().latest(), 1) - 1) / 1024);
    line += right_aligned(std::to_string(heap), 11);
    if (step == Step::entry) open_.back().heap = heap;
    if (step == Step::point) line += heap_change(heap - last_heap_, false);
    if (step == Step::exit) line += heap_change(heap - open_.back().heap, true);
    if (step != Step::exit) last_heap_ = heap;
  }
  write(step, line);
}

void CallLog::add_message(Step step, std::string_view text) {
  write(step, (step == Step::point ? "  " : " ") + (options_.is_html ? html_text(text) : plain_text(text)));
}

void CallLog::end_step(Step step) {
  if (step == Step::entry || open_.empty()) return;
  const bool is_last = step == Step::point ? open_.back().seen->points == options_.most_points
                                           : open_.back().call == options_.most_calls;
  if (is_last && is_shallow(step)) write(step, "  Called enough, going quiet");
  if (step == Step::exit) open_.pop_back();
}

void CallLog::unwind_to(const Path& path) {
  while (open_.size() > 1 && open_.back().path->parent != &path) open_.pop_back();
}

void CallLog::close() {
  if (options_.is_html) file_ << tree_page_end();
  file_.close();
}

}  // namespace ranksight::probe
