#include "views/frame_picture.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "base/unicode.hpp"
#include "render/font.hpp"
#include "views/frame_legend.hpp"

namespace ranksight {
namespace {

constexpr Rgb paper = palette::paper.light;
constexpr Rgb text_ink = palette::ink.light;
constexpr Rgb mark_ink = palette::mark.light;
constexpr int text_scale = 2;
constexpr int letter_width = glyph_width * text_scale;
constexpr int letter_height = glyph_height * text_scale;
constexpr int line_height = letter_height + 8;
constexpr int margin = 16;
constexpr int least_plot_width = 1000;
constexpr int roomy_plot_height = 720;
constexpr int tallest_row = 40;
constexpr int legend_column_letters = 48;

template <class Count>
int pixels(Count count) {
  return static_cast<int>(count);
}

std::string shortened(const std::string& name, std::size_t letters) {
  const std::string shown = printable(name);
  return shown.size() <= letters ? shown : shown.substr(0, letters - 3) + "...";
}

class FramePicture {
 public:
  FramePicture(const Frame& frame, const Trace& trace, const std::string& mark, std::string remark)
      : frame_(frame),
        remark_(std::move(remark)),
        legend_(frame, trace, 23, frame.cells.size() / 1000 + 1),
        entries_(legend_.listed()),
        cell_width_((least_plot_width - 1) / pixels(frame.columns) + 1),
        row_height_(std::clamp(roomy_plot_height / pixels(std::max<std::size_t>(frame.rows.count, 1)), 1, tallest_row)),
        plot_width_(cell_width_ * pixels(frame.columns)),
        plot_height_(row_height_ * pixels(frame.rows.count)) {
    if (!mark.empty()) {
      entries_.push_back(
          {"marked: " + mark, mark_ink, '!', static_cast<std::size_t>(std::ranges::count(frame.marks, 1))});
    }
    choose_labels(trace);
  }

  std::string png() const {
    const int legend_columns = std::max(1, plot_width_ / (legend_column_letters * letter_width));
    const int legend_lines = (pixels(entries_.size()) + legend_columns - 1) / legend_columns;
    const int legend_top = top + plot_height_ + 3 * line_height + 8;
    const int remark_top = legend_top + legend_lines * line_height;
    Canvas canvas(left_ + plot_width_ + margin, remark_top + (remark_.empty() ? 0 : line_height) + margin, paper);
    canvas.text(left_, remark_top, shortened(remark_, static_cast<std::size_t>(plot_width_ / letter_width)), text_scale,
                text_ink);
    canvas.text(left_, margin, "Timeline: " + frame_caption(frame_), text_scale, text_ink);
    draw_cells(canvas);
    draw_marks(canvas);
    draw_axes(canvas);
    canvas.text(left_, legend_top - line_height, "Legend, with the share of the cells", text_scale, text_ink);
    for (int at = 0; const LegendEntry& entry : entries_) {
      const int width = plot_width_ / legend_columns;
      const int x = left_ + at / legend_lines * width;
      const int y = legend_top + at++ % legend_lines * line_height;
      canvas.fill(x, y, 2 * letter_width, letter_height, entry.colour);
      const std::string name = shortened(entry.name, static_cast<std::size_t>(width / letter_width - 11));
      canvas.text(x + 2 * letter_width, y, fmt::format(" {:>6} {}", share_text(entry, frame_), name), text_scale,
                  text_ink);
    }
    return canvas.png();
  }

 private:
  static constexpr int top = margin + 2 * line_height;

  // As many as have room. Where rows are thin, only those that start a rank, if there are several.
  void choose_labels(const Trace& trace) {
    const bool ranks_only = row_height_ < line_height && trace.lanes.ranks().size() > 3;
    std::size_t letters = 4;
    for (std::size_t row = 0; row < frame_.rows.count; ++row) {
      const int y = pixels(row) * row_height_;
      if (!labels_.empty() && y < labels_.back().first + line_height - 4) continue;
      const std::string label =
          row_label(frame_.rows[row].first(row_height_ < line_height ? 1 : frame_.rows[row].size()), trace);
      if (ranks_only && label.find('.') != std::string::npos && frame_.rows.count == frame_.rows.lanes.size()) continue;
      letters = std::max(letters, label.size());
      labels_.emplace_back(y, label);
    }
    left_ = margin + pixels(letters + 1) * letter_width;
  }

  void draw_cells(Canvas& canvas) const {
    const int gap = row_height_ >= 8 ? 1 : 0;
    for (std::size_t row = 0; row < frame_.rows.count; ++row) {
      for (int x = left_; const std::uint32_t function : frame_.cells_of(row)) {
        canvas.fill(x, top + pixels(row) * row_height_, cell_width_, row_height_ - gap, legend_.of(function).colour);
        x += cell_width_;
      }
    }
  }

  // A few marks are drawn larger than their cells, to be seen at all; many, as a band along the row.
  void draw_marks(Canvas& canvas) const {
    const bool few = std::ranges::count(frame_.marks, 1) <= 200;
    const int reach = few ? 3 : 0;
    const int height = few ? row_height_ : std::max(1, row_height_ / 3);
    for (const auto& [halo, colour] : {std::pair(few ? 2 : 0, paper), {0, mark_ink}}) {
      for (std::size_t cell = 0; cell < frame_.marks.size(); ++cell) {
        if (frame_.marks[cell] == 0) continue;
        const int more = reach + halo;
        canvas.fill(left_ + pixels(cell % frame_.columns) * cell_width_ - more,
                    top + pixels(cell / frame_.columns) * row_height_ - more, cell_width_ + 2 * more, height + 2 * more,
                    colour);
      }
    }
  }

  void draw_axes(Canvas& canvas) const {
    const int bottom = top + plot_height_;
    canvas.text(left_ - 5 * letter_width, top - line_height, "rank", text_scale, text_ink);
    canvas.fill(left_, bottom, plot_width_, 1, text_ink);
    for (const auto& [y, label] : labels_) {
      const int middle = top + y + row_height_ / 2;
      canvas.text(left_ - pixels(label.size() + 1) * letter_width, middle - letter_height / 2 + 1, label, text_scale,
                  text_ink);
      canvas.fill(left_ - 6, middle, 5, 1, text_ink);
    }
    for (const Tick& tick : time_ticks(frame_, 0.75 * cell_width_ / letter_width)) {
      const int x = left_ + pixels(tick.column * cell_width_);
      const int half = pixels(tick.label.size()) * letter_width / 2;
      canvas.fill(x, bottom, 1, 7, text_ink);
      if (x + half < left_ + plot_width_ + margin)
        canvas.text(std::max(x - half, 0), bottom + 12, tick.label, text_scale, text_ink);
    }
  }

  const Frame& frame_;
  std::string remark_;
  Legend legend_;
  std::vector<LegendEntry> entries_;
  int cell_width_;
  int row_height_;
  int plot_width_;
  int plot_height_;
  int left_ = 0;
  std::vector<std::pair<int, std::string>> labels_;
};

}  // namespace

std::string frame_png(const Frame& frame, const Trace& trace, const std::string& mark, const std::string& remark) {
  return FramePicture(frame, trace, mark, remark).png();
}

}  // namespace ranksight
