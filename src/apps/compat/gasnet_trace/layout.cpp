#include "apps/compat/gasnet_trace/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/compat/gasnet_trace/fields.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"

namespace ranksight::gasnet_trace {
namespace {

// Scripts that read the reports know these to the byte, trailing blanks included.
constexpr std::string_view transfer_heading =
    "SOURCE         LINE    TYPE        MSG:(min    max     avg     total)     CALLS  \n";
constexpr std::string_view memory_heading =
    "SOURCE                     LINE   SZ:( min       max       avg     total) COUNT  \n";
constexpr std::string_view rule =
    "===============================================================================    \t\n";

constexpr std::size_t piece_size = std::size_t{64} * 1024;

class ReportPrinter {
 public:
  ReportPrinter(const Summary& summary, const Options& options, const ReportKind& kind)
      : summary_(summary),
        options_(options),
        kind_(kind),
        is_memory_(kind.value == Operation::allocation),
        is_barrier_(kind.value == Operation::barrier) {
    for (const Rank node : summary.trace.lanes.ranks()) all_threads_ += summary.weight_of(node);
  }

  void print(const std::function<void(std::string_view)>& write) {
    text_ = fmt::format("\n{} REPORT:\n", kind_.name);
    if (is_memory_) add_heap_summary();
    text_.append(is_memory_ ? memory_heading : transfer_heading).append(rule);
    const Table table(summary_, options_, kind_.value);
    const std::vector<std::string> sources = source_columns(table.files);
    for (const Row& row : table.rows) {
      text_ += sources[row.file];
      add_row(row);
      add_detail(row.site->detail);
      if (options_.by_thread) add_shares(row);
      if (text_.size() < piece_size) continue;
      write(text_);
      text_.clear();
    }
    if (table.rows.empty()) text_ += "NONE\n";
    write(text_);
  }

 private:
  // What each file's rows start with.
  std::vector<std::string> source_columns(const std::vector<std::string_view>& files) const {
    const std::size_t width = is_memory_ ? 25 : 14;
    std::vector<std::string> columns = path_ends(files, options_.full_paths ? std::string::npos : width);
    for (std::string& column : columns) {
      const std::size_t taken = options_.full_paths ? 0 : std::min(width, display_width(column));
      column.append(options_.full_paths ? "\n" : "").append(width - taken, ' ');
    }
    return columns;
  }

  // After a blank, and to the right of `width` columns, which it may overflow.
  void add_field(std::string_view field, std::size_t width) {
    text_.append(1 + width - std::min(width, field.size()), ' ').append(field);
  }

  void end_line() {
    while (text_.ends_with(' ')) text_.pop_back();
    text_ += '\n';
  }

  void add_figures(const Tally& tally, std::string_view calls) {
    for (const double amount : {static_cast<double>(tally.min), static_cast<double>(tally.max), mean_of(tally),
                                static_cast<double>(tally.total)}) {
      add_field(is_barrier_ ? time_field(amount / 1000) : size_field(amount), 9);
    }
    add_field(calls, 6);
    end_line();
  }

  void add_row(const Row& row) {
    add_field(std::to_string(row.site->line), 5);
    if (!is_memory_) add_field(row.type_text(), 10);
    text_ += ' ';
    if (is_barrier_) {
      add_figures(row.tally, options_.by_thread ? "" : calls_field(row.tally.count, all_threads_));
    } else {
      add_figures(row.tally, std::to_string(row.tally.count));
    }
  }

  void add_detail(std::string_view detail) {
    if (detail.empty()) return;
    const std::string shown = printable(detail);
    for (const std::string_view part : split(shown, '|')) {
      for (const std::string_view line : wrapped(part, 75)) {
        text_.append("    ").append(line);
        end_line();
      }
    }
  }

  void add_shares(const Row& row) {
    for (const Share& one : shares_of(row, summary_)) {
      text_ += fmt::format("    {:<6} {:<21}", is_memory_ ? " Node" : "Thread", one.name);
      add_figures(one.tally, std::to_string(one.tally.count));
    }
  }

  void add_prose(std::string_view prose) {
    if (prose.empty()) return;
    prose.remove_suffix(1);
    for (const std::string_view line : split(prose, '\n')) text_.append(printable(line)) += '\n';
  }

  void add_heap_summary() {
    const HeapReport& first = summary_.trace.heaps.front();
    text_ += '\n';
    add_prose(first.text_before_figures);
    text_ += '\n';
    for (const HeapFigure& figure : summary_.sites.heap) {
      text_ += fmt::format("  {:>35} {:>15}", printable(figure.label), size_field(static_cast<double>(figure.bytes)));
      if (figure.objects.value_or(0) != 0) text_ += fmt::format(" in {:6} objects", *figure.objects);
      text_ += '\n';
    }
    add_prose(first.text_after_figures);
    text_ += '\n';
  }

  const Summary& summary_;
  const Options& options_;
  ReportKind kind_;
  bool is_memory_;
  bool is_barrier_;
  std::uint64_t all_threads_ = 0;
  std::string text_;
};

bool has_input_for(const Summary& summary, Operation operation) {
  if (operation == Operation::allocation) return !summary.trace.heaps.empty();
  if (operation != Operation::copy) return summary.trace.timeline != Timeline::none;
  return summary.facts.titanium;
}

}  // namespace

void print_reports(const Summary& summary, const Options& options, const std::function<void(std::string_view)>& write) {
  for (const ReportKind& kind : report_kinds) {
    const bool wanted = options.reports.empty() || std::ranges::count(options.reports, kind.value) > 0;
    if (wanted && has_input_for(summary, kind.value)) ReportPrinter(summary, options, kind).print(write);
  }
}

}  // namespace ranksight::gasnet_trace
