#include "apps/compat/gasnet_trace/options.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight::gasnet_trace {
namespace {

template <class Value>
struct Word {
  std::string_view name;
  Value value;
};

constexpr std::array<Word<SortKey>, 7> sort_words = {{{"TOTAL", SortKey::total},
                                                      {"AVG", SortKey::average},
                                                      {"MIN", SortKey::min},
                                                      {"MAX", SortKey::max},
                                                      {"CALLS", SortKey::calls},
                                                      {"TYPE", SortKey::type},
                                                      {"SRC", SortKey::source}}};

// A word comes before any other that it starts with.
constexpr std::array<Word<TransferType>, 6> filter_words = {{{"LOCAL", TransferType::local},
                                                             {"GLOBAL", TransferType::global},
                                                             {"NOTIFYWAIT", TransferType::notify_wait},
                                                             {"WAITNOTIFY", TransferType::notify_wait},
                                                             {"WAIT", TransferType::wait},
                                                             {"SINGLE", TransferType::single}}};

// Words in any letter case, with commas, blanks or nothing between them.
template <class Words>
auto parse_words(std::string_view option, std::string_view list, const Words& words) {
  std::vector<decltype(words.front().value)> values;
  const std::string lower = lower_case(list);
  for (std::string_view rest = lower; !rest.empty();) {
    const auto word = std::ranges::find_if(words, [&](auto& one) { return rest.starts_with(lower_case(one.name)); });
    if (word != words.end()) {
      values.push_back(word->value);
      rest.remove_prefix(word->name.size());
    } else if (rest.front() == ',' || is_blank(rest.front())) {
      rest.remove_prefix(1);
    } else {
      std::vector<std::string> known(words.size());
      std::ranges::transform(words, known.begin(), [](auto& one) { return one.name; });
      throw UsageError(fmt::format("-{} {}: the words it takes are {}.", option, list, joined(known, ", ")));
    }
  }
  return values;
}

struct Flag {
  std::string name;
  bool Options::* switched = nullptr;  // null if it takes a value
  bool on = true;
};

std::vector<Flag> all_flags() {
  std::vector<Flag> flags = {
      {"help", &Options::help}, {"?", &Options::help}, {"d", &Options::debug}, {"o"}, {"sort"}, {"report"}, {"filter"}};
  for (const Flag& flag : {Flag{"peer", &Options::by_peer}, Flag{"thread", &Options::by_thread},
                           Flag{"internal", &Options::internal}, Flag{"full", &Options::full_paths}}) {
    flags.push_back(flag);
    flags.push_back({flag.name.substr(0, 1), flag.switched});
    flags.push_back({"no" + flag.name, flag.switched, false});
    flags.push_back({"no-" + flag.name, flag.switched, false});
  }
  return flags;
}

// By its name, or by a start that no other flag shares.
Flag find_flag(std::string_view typed) {
  const std::string name = lower_case(typed.substr(typed.starts_with("--") ? 2 : 1));
  std::vector<Flag> flags = all_flags();
  if (const auto exact = std::ranges::find(flags, name, &Flag::name); exact != flags.end()) return *exact;
  std::erase_if(flags, [&](const Flag& flag) { return !flag.name.starts_with(name); });
  if (flags.empty()) throw UsageError(fmt::format("{} is not an option.", typed));
  if (flags.size() > 1) throw UsageError(fmt::format("{} could be -{} or -{}.", typed, flags[0].name, flags[1].name));
  return flags.front();
}

void set_value(Options& options, std::string_view name, std::string_view value) {
  if (name == "o") options.output = value;
  if (name == "sort") options.sort = parse_words(name, value, sort_words);
  if (name == "report") options.reports = parse_words(name, value, report_kinds);
  if (name == "filter") options.filtered = parse_words(name, value, filter_words);
}

// help2man's two flags win over all else.
bool read_manual_flags(std::span<const std::string_view> arguments, Options& options) {
  constexpr std::string_view version_flag = "-h2mversion=";
  for (std::string_view argument : arguments) {
    if (argument.starts_with("--")) argument.remove_prefix(1);
    if (argument.starts_with(version_flag)) options.manual_version = argument.substr(version_flag.size());
    if (argument == "-h2mhelp") options.help = true;
  }
  return options.help || !options.manual_version.empty();
}

}  // namespace

Options parse_options(std::span<const std::string_view> arguments) {
  Options options;
  if (read_manual_flags(arguments, options)) return options;
  for (auto next = arguments.begin(); next != arguments.end();) {
    const std::string_view argument = *next++;
    if (argument == "--") {
      options.inputs.insert(options.inputs.end(), next, arguments.end());
      break;
    }
    if (argument == "-" || !argument.starts_with('-')) {
      options.inputs.emplace_back(argument);
      continue;
    }
    const std::string_view typed = argument.substr(0, argument.find('='));
    const bool has_value = typed.size() < argument.size();
    if (const Flag flag = find_flag(typed); flag.switched) {
      if (has_value) throw UsageError(fmt::format("{} takes no value.", typed));
      options.*flag.switched = flag.on;
    } else if (has_value || next != arguments.end()) {
      set_value(options, flag.name, has_value ? argument.substr(typed.size() + 1) : *next++);
    } else {
      throw UsageError(fmt::format("{} needs a value.", typed));
    }
  }
  if (options.inputs.empty() && !options.help) throw UsageError("no trace file is named.");
  return options;
}

std::string help_text(std::string_view prefix) {
  std::string title(prefix);
  if (is_letter(title.front())) title.front() = static_cast<char>(to_lower(title.front()) - 'a' + 'A');
  if (title.starts_with("Gasnet")) title.replace(0, 6, "GASNet");
  if (title.starts_with("Upc")) title.replace(0, 3, "UPC");
  const std::string_view version = environment("VERSION");
  return fmt::format(R"({1} trace summary, v2.0 (GASNet v{2})
Usage:  {0}_trace [options] FILE...

Sums gets, puts, barriers, array copies and live allocations per source line.
A FILE is a {1} trace or allocation report, plain or gzipped, or a folder
of them. A % in its name stands for every node, and - is standard input.

Options:
  -h, -?, -help      Print this text.
  -o FILE            Write the reports to FILE.
  -report LIST       Print only these of GET, PUT, BARRIER, TI_ARRAY_COPY
                     and MEMORY.
  -sort LIST         Order rows by TOTAL, AVG, MIN, MAX, CALLS (largest
                     first), TYPE or SRC (the default).
  -filter LIST       Leave out rows of the types LOCAL, GLOBAL, WAIT,
                     NOTIFYWAIT (or WAITNOTIFY) and SINGLE.
  -p, -[no]peer      Give gets and puts a row for each peer.
  -t, -[no]thread    Add a line for each thread below each row.
  -i, -[no]internal  Count the runtime's own events too.
  -f, -[no]full      Print whole paths.
  -d                 List each node's threads on standard error.

A LIST has commas between its words. Options may be shortened.

Example:
  {0}_trace -report GET,PUT -sort TOTAL trace-%
)",
                     prefix, title, version.empty() ? "?.?" : version);
}

}  // namespace ranksight::gasnet_trace
