#include "apps/compat/hpcserver/conversation.hpp"

#include <fmt/format.h>

#include "apps/compat/hpcserver/database.hpp"
#include "apps/compat/hpcserver/wire.hpp"
#include "base/deflate.hpp"
#include "base/file_watch.hpp"
#include "base/socket.hpp"
#include "base/unicode.hpp"

namespace ranksight::hpcserver {
namespace {

constexpr std::int32_t widest_row = 100'000;

struct Range {
  std::int64_t least;
  std::int64_t most;
  std::int64_t stride;

  bool has(std::int64_t number) const {
    return number >= least && number <= most && (stride == 0 || (number - least) % stride == 0);
  }
};

// A line, with the numbers by which the client knows it.
struct NamedLine {
  LaneId lane;
  std::int32_t rank;
  std::int16_t thread;  // -1 for none
};

// Only a run of several ranks has its lines named by rank, and by thread only if it has several of those too.
std::vector<NamedLine> named_lines(const LaneTable& lanes) {
  const std::span<const LaneId> all = lanes.shown();
  const bool has_ranks = std::ranges::any_of(all, [&](LaneId line) { return lanes[line].rank != 0; });
  const bool has_threads = std::ranges::any_of(all, [&](LaneId line) { return lanes[line].thread != 0; });
  std::vector<NamedLine> lines;
  for (const LaneId line : all) {
    lines.push_back({line, has_ranks ? lanes[line].rank : static_cast<Rank>(lanes[line].number),
                     static_cast<std::int16_t>(has_ranks && has_threads ? lanes[line].thread : -1)});
  }
  return lines;
}

// A step has 32 bits, so a longer gap is bridged by repeating the record.
std::string row_message(std::size_t number, const std::vector<Record>& records, bool compresses) {
  constexpr std::int64_t longest_step = std::numeric_limits<std::int32_t>::max();
  std::string samples;
  const auto add = [&](std::int64_t step, std::int32_t id) {
    put_big(static_cast<std::int32_t>(step), samples);
    put_big(id, samples);
  };
  for (std::size_t at = 0; at < records.size(); ++at) {
    std::int64_t step = at == 0 ? 0 : records[at].tick - records[at - 1].tick;
    for (; step > longest_step; step -= longest_step) add(longest_step, records[at - 1].id);
    add(step, records[at].id);
  }
  std::string message;
  put_big(static_cast<std::int32_t>(number), message);
  put_big(static_cast<std::int32_t>(samples.size() / 8), message);
  put_big(records.front().tick, message);
  put_big(records.back().tick, message);
  if (compresses) samples = deflated(samples, Wrapping::zlib);
  put_big(static_cast<std::int32_t>(samples.size()), message);
  return message + samples;
}

class Conversation {
 public:
  Conversation(Reception& reception, std::uint16_t port, const Options& options)
      : options_(options), port_(port), reception_(reception), client_(reception.next_viewer(), reception) {}

  void run() {
    for (std::string command; (command = client_.take(4)) != "DONE";) {
      if (command == "OPEN") {
        open();
      } else if (command == "INFO" && database_) {
        first_tick_ = client_.take<std::int64_t>();
        client_.take(sizeof(std::int64_t) + sizeof(std::int32_t));
      } else if (command == "DATA" && database_) {
        send_rows();
      } else if (command == "FLTR" && database_) {
        filter();
      } else {
        throw Error(fmt::format("the client sent '{}', which is no command of the protocol here.", command));
      }
    }
  }

 private:
  void open() {
    client_.take<std::int32_t>();  // the protocol has had one version
    const std::string path = client_.take(client_.take<std::uint16_t>());
    try {
      database_.emplace(path == "-" ? "./-" : path);
    } catch (const std::runtime_error& error) {
      refuse_changed_files();
      tell(error.what());
      client_.send(std::string_view("NODB\0\0\0\0", 8));
      return;
    }
    refuse_changed_files();
    lines_ = named_lines(database_->lanes());
    const bool shares_port = options_.xml_port == Options::main_connection || options_.xml_port == port_;
    const std::optional<File> listener =
        shares_port ? std::nullopt : std::optional(listen_on(options_.address, options_.xml_port));
    client_.send(greeting(listener ? port_of(*listener) : port_));
    std::string experiment = "EXML";
    put_big(static_cast<std::int32_t>(database_->gzipped_experiment().size()), experiment);
    experiment += database_->gzipped_experiment();
    if (listener) {
      Connection(reception_.next_caller_at(*listener), reception_).send(experiment);
    } else {
      client_.send(experiment);
    }
  }

  std::string greeting(std::int32_t xml_port) const {
    std::string message = "DBOK";
    for (const std::int32_t number : {xml_port, static_cast<std::int32_t>(lines_.size()), options_.compresses ? 1 : 0})
      put_big(number, message);
    for (const NamedLine& line : lines_) {
      put_big(line.rank, message);
      put_big(line.thread, message);
    }
    return message;
  }

  void send_rows() {
    const std::int64_t first = client_.take<std::int32_t>();
    const std::int64_t count = client_.take<std::int32_t>() - first;
    const Int128 from = Int128{first_tick_} + client_.take<std::int64_t>();
    const Int128 until = Int128{first_tick_} + client_.take<std::int64_t>();
    const std::int64_t height =
        std::clamp<std::int64_t>(client_.take<std::int32_t>(), 0, std::max<std::int64_t>(count, 0));
    const std::int32_t width = std::max(client_.take<std::int32_t>(), 1);
    if (first < 0 || height > widest_row || width > widest_row) {
      throw Error(
          fmt::format("the client asked for lines before the first, or more than {} pixels a side.", widest_row));
    }
    std::vector<LaneId> lines;
    for (std::int64_t row = 0; row < height && first + row * count / height < std::ssize(lines_); ++row)
      lines.push_back(lines_[static_cast<std::size_t>(first + row * count / height)].lane);
    std::vector<std::vector<Record>> rows = database_->rows(lines, from, until, static_cast<std::size_t>(width));
    rows.resize(static_cast<std::size_t>(height));
    // The client fails on a row without samples. It draws nothing for a single one, and never points before the run.
    for (std::vector<Record>& row : rows) {
      if (row.empty()) row.push_back({std::max<std::int64_t>(first_tick_, 0) - 1, 0});
    }
    refuse_changed_files();
    std::vector<std::string> messages(rows.size());
    parallel_for(rows.size(),
                 [&](std::size_t row) { messages[row] = row_message(row, rows[row], options_.compresses); });
    // The client reads no command unless more follows it, and passes over zeros before the next.
    client_.send(rows.empty() ? std::string("HERE\0\0\0\0", 8) : "HERE" + std::exchange(messages.front(), {}));
    for (const std::string& message : messages) client_.send(message);
  }

  // The client filters the announced names by itself, and both must come to the same lines: those that match any
  // pattern, or those that match none.
  void filter() {
    client_.take<std::uint8_t>();
    const bool excludes = client_.take<std::uint8_t>() != 0;
    std::vector<std::array<Range, 2>> patterns(client_.take<std::uint16_t>());  // of ranks and threads
    for (std::array<Range, 2>& pattern : patterns) {
      for (Range& range : pattern)
        range = {client_.take<std::int32_t>(), client_.take<std::int32_t>(), client_.take<std::int32_t>()};
    }
    lines_ = named_lines(database_->lanes());
    std::erase_if(lines_, [&](const NamedLine& line) {
      const auto matches = [&](const auto& pattern) {
        return pattern[0].has(line.rank) && pattern[1].has(line.thread);
      };
      return std::ranges::any_of(patterns, matches) == excludes;
    });
  }

  const Options& options_;
  std::uint16_t port_;
  Reception& reception_;
  Connection client_;
  std::optional<OpenDatabase> database_;
  std::vector<NamedLine> lines_;  // that the filter leaves
  std::int64_t first_tick_ = 0;
};

}  // namespace

void converse(const File& listener, const Options& options) {
  Reception reception(listener);
  while (true) {
    try {
      Conversation(reception, port_of(listener), options).run();
      return;
    } catch (const Superseded&) {
      tell("another viewer of yours has connected, and takes the place of the first.");
    }
  }
}

void tell(std::string_view text) { std::fputs(fmt::format("hpcserver: {}\n", printable(text)).c_str(), stderr); }

}  // namespace ranksight::hpcserver
