#include "read/mpigraph/runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "read/flaws.hpp"
#include "read/mpigraph/line.hpp"
#include "read/shards.hpp"

namespace ranksight::mpigraph {
namespace {

constexpr Flaw unusable_cell{"unusable_value", "bandwidth", "that is no finite number left out"};
constexpr Flaw damaged_row{"damaged_record", "damaged line", "skipped"};

// Takes the lines of a file in order.
class RunBuilder {
 public:
  RunBuilder(const Input& input, std::size_t part, Diagnostics& diagnostics)
      : name_(input.name()), part_(part), diagnostics_(diagnostics) {}

  void add(Line& line, bool is_cut) {
    ++line_number_;
    if (open_row_ && line.kind == LineKind::other && continue_row(line.text)) return;
    close_row();
    if (line.kind == LineKind::start || (line.kind == LineKind::header && has_rows(line.direction))) end_run();
    if (line.kind == LineKind::start) is_begun_ = true;
    if (line.kind == LineKind::header) take_header(line);
    if (line.kind == LineKind::row) open_row(line, is_cut);
    if (line.kind == LineKind::extra) take_extra(line);
    if (is_begun_ && !has_header_ && !is_cut) take_parameter(line);
  }

  std::vector<Run> finish() {
    close_row();
    end_run();
    return std::move(runs_);
  }

 private:
  struct Row {
    Direction direction;
    std::size_t rank;
    Cells cells;
    std::string text;  // of its cells, if another line may continue them
    bool is_cut;
    Place place;
  };

  Place place() const { return {part_, line_number_, fmt::format("{}:{}", name_, line_number_)}; }
  bool has_rows(Direction direction) const { return rows_read_.at(raw(direction)) > 0; }

  void set_size(std::size_t size) {
    rank_limit.check(size);
    test_.endpoints.resize(size);
    for (BandwidthTable& table : test_.tables) table.rows.resize(size);
  }

  void take_parameter(const Line& line) {
    const auto keep = [&](std::string& value) {
      if (value.empty()) value = trimmed(line.rest);
    };
    if (line.kind == LineKind::message_size) keep(test_.parameters.message_size);
    if (line.kind == LineKind::times) keep(test_.parameters.times);
    if (line.kind == LineKind::window) keep(test_.parameters.window);
    if (line.kind == LineKind::ranks && test_.size() == 0)
      set_size(parse_integer<std::size_t>(trimmed(line.rest)).value_or(0));
  }

  void take_header(const Line& line) {
    is_begun_ = has_header_ = true;
    prefix_ = line.prefix;
    std::vector<Endpoint> named;
    std::string_view rest = line.rest;
    for (auto label = parse_label(take_word(rest)); label && std::cmp_equal(label->rank, named.size());
         label = parse_label(take_word(rest))) {
      named.push_back(std::move(*label));
    }
    if (test_.size() == 0) set_size(named.size());
    named.resize(std::min(named.size(), test_.size()));
    std::ranges::move(named, test_.endpoints.begin());
  }

  void take_extra(const Line& line) {
    if (const std::optional<FabricExtra> extra = parse_extra(line)) test_.extras.push_back(*extra);
  }

  void open_row(Line& line, bool is_cut) {
    if (test_.size() == 0) return;
    std::string_view label = line.label;
    if (label.starts_with(prefix_) && parse_label(label.substr(prefix_.size()))) label.remove_prefix(prefix_.size());
    const Endpoint endpoint = *parse_label(label);
    const auto rank = static_cast<std::size_t>(endpoint.rank);
    if (rank >= test_.size() || !test_.table(line.direction).rows[rank].empty()) {
      diagnostics_.note(damaged_row, place());
      return;
    }
    if (test_.endpoints[rank].host.empty()) test_.endpoints[rank] = endpoint;
    if (is_cut && !is_blank(line.text.back()) && !line.cells.values.empty()) line.cells.values.pop_back();
    open_row_ = {line.direction, rank,   std::move(line.cells), std::string(prefix_.empty() ? "" : line.rest),
                 is_cut,         place()};
  }

  // A launcher that labels lines breaks the long ones, anywhere, and labels each piece.
  bool continue_row(std::string_view text) {
    if (prefix_.empty() || !text.starts_with(prefix_) || open_row_->text.empty()) return false;
    text.remove_prefix(prefix_.size());
    if (text.empty() || text.find_first_not_of("0123456789. \t") != std::string_view::npos) return false;
    if (!is_continued_ && open_row_->cells.values.size() == test_.size() && is_blank(open_row_->text.back()))
      return false;
    open_row_->text += text;
    is_continued_ = true;
    return true;
  }

  void close_row() {
    if (!open_row_) return;
    Row row = *std::exchange(open_row_, std::nullopt);
    if (std::exchange(is_continued_, false)) row.cells = parse_cells(row.text);
    std::vector<BandwidthTable::Cell>& values = row.cells.values;
    const bool is_short = values.size() < test_.size();
    if (row.cells.has_text || values.size() > test_.size() || (is_short && !row.is_cut)) {
      diagnostics_.note(damaged_row, row.place);
      return;
    }
    if (row.rank < values.size()) {
      if (values[row.rank] == BandwidthTable::unknown) --row.cells.unusable;
      values[row.rank] = BandwidthTable::unknown;
    }
    diagnostics_.note(unusable_cell, row.place, row.cells.unusable);
    if (!is_short) ++rows_read_.at(raw(row.direction));
    test_.tables.at(raw(row.direction)).rows[row.rank] = std::move(values);
  }

  std::string what_is_missing() const {
    std::vector<std::string> parts;
    for (const Direction direction : directions) {
      const std::size_t missing = test_.size() - rows_read_.at(raw(direction));
      const std::string_view table = direction == Direction::send ? "Send" : "Recv";
      if (!has_rows(direction)) {
        parts.push_back(fmt::format("the {} table", table));
      } else if (missing > 0) {
        parts.push_back(fmt::format("{} of the {} rows of the {} table", missing, test_.size(), table));
      }
    }
    return joined(parts, " and ");
  }

  void end_run() {
    if (!is_begun_) return;
    const std::string name = ++runs_met_ == 1 ? name_ : fmt::format("run {} of {}", runs_met_, name_);
    if (const std::string missing = what_is_missing(); !missing.empty()) {
      diagnostics_.add(
          {std::string(flaws::cut_file.code), 1, fmt::format("{} is incomplete: it lacks {}", name, missing)});
    }
    for (Rank rank = 0; Endpoint & endpoint : test_.endpoints) endpoint.rank = rank++;
    if (has_rows(Direction::send) || has_rows(Direction::recv)) runs_.push_back({name, std::move(test_)});
    test_ = {};
    rows_read_ = {};
    is_begun_ = has_header_ = false;
  }

  std::string name_;
  std::size_t part_;
  Diagnostics& diagnostics_;
  std::vector<Run> runs_;
  std::size_t runs_met_ = 0;
  std::uint64_t line_number_ = 0;

  FabricTest test_;
  std::array<std::size_t, directions.size()> rows_read_{};  // whole ones
  std::string prefix_;
  std::optional<Row> open_row_;
  bool is_continued_ = false;
  bool is_begun_ = false;
  bool has_header_ = false;
};

class LineParser final : public ShardParser {
 public:
  explicit LineParser(RunBuilder& builder) : builder_(builder) {}

  void parse(std::string_view text) override {
    lines_.clear();
    is_cut_ = !text.ends_with('\n');
    for_each_line(text, [this](Line line) { lines_.push_back(std::move(line)); });
  }

  void stitch() override {
    for (Line& line : lines_) builder_.add(line, is_cut_);
  }

 private:
  RunBuilder& builder_;
  std::vector<Line> lines_;
  bool is_cut_ = false;
};

}  // namespace

std::vector<Run> read_runs(const Input& input, std::size_t part, Reading& reading) {
  RunBuilder builder(input, part, reading.trace.diagnostics);
  read_line_shards(input, reading, [&] { return std::make_unique<LineParser>(builder); });
  return builder.finish();
}

}  // namespace ranksight::mpigraph
