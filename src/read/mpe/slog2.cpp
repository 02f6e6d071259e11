#include <fmt/format.h>

#include "base/error.hpp"
#include "read/flaws.hpp"
#include "read/mpe/canvas.hpp"
#include "read/mpe/id_map.hpp"
#include "read/mpe/mpe.hpp"
#include "read/mpe/slog2_tree.hpp"
#include "read/readers.hpp"

namespace ranksight::mpe {
namespace {

constexpr Flaw damaged_node{"damaged_node", "damaged node", "of the log's tree skipped"};
constexpr Flaw damaged_table{"damaged_table", "damaged table", "of categories or lines read only in part"};
constexpr Flaw unmapped_line{"unmapped_line", "line", "missing from the line maps, so taken for a rank of its own"};

class Slog2Reader {
 public:
  Slog2Reader(const Input& input, Reading& reading)
      : reading_(reading),
        name_(input.name()),
        file_(input.seekable(reading.workspace, reading.trace.diagnostics)),
        header_(read_header(file_, name_)),
        canvas_(reading) {}

  void run() {
    if (is_cut(header_.root) || is_cut(header_.categories) || is_cut(header_.line_maps) || is_unfinished()) {
      note(flaws::cut_file, file_.size());
    }
    define_categories();
    place_lines();
    const std::optional<TimeTree> root = walk_together() ? root_ : walk_whole();
    if (root) keep_window(*root);
    canvas_.write_lanes();
  }

 private:
  struct Shape {
    Topology topology;
    Legend legend;
    bool is_defined;
  };

  // Every reader does, and the leader keeps the drawables.
  std::optional<TimeTree> walk_whole() {
    const TreeOutcome outcome =
        walk_tree(file_, name_, header_, reading_.progress, [this](const Primitive& primitive) { draw(primitive); });
    for (const std::uint64_t offset : outcome.damaged_nodes) note(damaged_node, offset);
    if (damaged_ > 0) note(flaws::damaged_record, first_damaged_, damaged_);
    return outcome.root;
  }

  // Each process takes a stretch of the tree. What a damaged or undefined part means depends on all that comes before
  // it, so then this gives up, with nothing drawn.
  bool walk_together() {
    if (readers_.is_alone()) return false;
    walks_stretch_ = true;
    StretchOutcome outcome = walk_stretch(file_, header_, readers_.index(), readers_.size(), reading_.progress,
                                          [this](const Primitive& primitive) { draw(primitive); });
    walks_stretch_ = false;
    root_ = outcome.root;
    readers_.gather(outcome.nodes);
    std::ranges::sort(outcome.nodes, {}, &Pointer::offset);
    const auto overlap = [](Pointer one, Pointer next) { return one.offset + one.size > next.offset; };
    const bool are_apart = std::ranges::adjacent_find(outcome.nodes, overlap) == outcome.nodes.end();
    if (readers_.any(!outcome.is_sound || !are_apart || damaged_ > 0)) {
      damaged_ = 0;
      canvas_.clear();
      return false;
    }
    drawn_ = readers_.covering(drawn_);
    canvas_.gather_lanes();
    return true;
  }

  void give_up_stretch() const {
    if (walks_stretch_) throw Malformed("the tables lack a category or a line");
  }

  bool is_cut(Pointer block) const { return !block.lies_within(file_.size()); }

  // The converter fills the header last.
  bool is_unfinished() const {
    return header_.root.is_null() && header_.categories.is_null() && file_.size() > Slog2Header::stored_size;
  }

  void note(const Flaw& flaw, std::uint64_t offset, std::uint64_t count = 1) {
    reading_.trace.diagnostics.note(flaw, {0, offset, fmt::format("byte {}", offset)}, count);
  }

  void define_categories() {
    std::vector<Slog2Category> categories;
    try {
      read_categories(file_, header_, categories);
    } catch (const Malformed&) {
      if (!is_cut(header_.categories)) note(damaged_table, header_.categories.offset);
    }
    for (Slog2Category& category : categories) {
      if (is_preview(category.index)) continue;
      if (category.name.empty()) category.name = numbered(category.index);
      shapes_.add(category.index,
                  {category.topology,
                   category.topology == Topology::state
                       ? state_legend(reading_.trace, category.name, category.colour, std::move(category.info))
                       : Legend{.name = category.name, .info = std::move(category.info)},
                   true});
    }
  }

  static bool is_preview(std::int32_t category) { return category < 0 && category >= -3; }
  static std::string numbered(std::int32_t category) { return fmt::format("category {}", category); }

  void place_lines() {
    LinePlaces places;
    try {
      read_line_maps(file_, header_, places);
    } catch (const Malformed&) {
      if (!is_cut(header_.line_maps)) note(damaged_table, header_.line_maps.offset);
    }
    if (places.empty()) find_lines(places);
    for (const auto& [id, place] : places) next_rank_ = std::max(next_rank_, std::int64_t{place.rank} + 1);
    for (const auto& [id, place] : places) add_line(id, place);
  }

  // Ranks go by the order of line ids, so all of them must be known before the first arrow.
  void find_lines(LinePlaces& places) {
    Progress unseen;
    walk_tree(file_, name_, header_, unseen, [&](const Primitive& primitive) {
      if (is_preview(primitive.category) || !has_valid_times(primitive)) return;
      for (std::size_t vertex = 0; vertex < primitive.vertex_count(); ++vertex) places[primitive.line(vertex)];
    });
    if (!places.empty()) reading_.trace.diagnostics.note(unmapped_line, {}, places.size());
  }

  const Line& add_line(std::int32_t id, LinePlace place) {
    if (place.rank == no_rank) {
      if (next_rank_ > std::numeric_limits<Rank>::max()) {
        throw Error(fmt::format("{} is damaged: its line map uses up all rank numbers. Convert it again.", name_));
      }
      place.rank = static_cast<Rank>(next_rank_++);
    }
    return lines_.add(id, {canvas_.lane(place.rank, place.thread), place.rank, place.communicator});
  }

  const Line& line(std::int32_t id) {
    if (const Line* const found = lines_.find(id)) return *found;
    give_up_stretch();
    reading_.trace.diagnostics.note(unmapped_line);
    return add_line(id, {});
  }

  static bool has_valid_times(const Primitive& primitive) {
    const std::size_t count = primitive.vertex_count();
    return (count == 1 || count == 2) && is_valid_seconds(primitive.seconds(0)) &&
           is_valid_seconds(primitive.seconds(count - 1));
  }

  // Without a definition, the vertices tell the shape. An arrow to its own line looks like a state, so once a category
  // has joined two lines it is one of arrows.
  const Shape& guess_shape(const Primitive& primitive, Shape* shape) {
    give_up_stretch();
    if (!shape) {
      note(unnamed_category, primitive.position);
      const Topology topology = primitive.vertex_count() == 1 ? Topology::event : Topology::state;
      shape = &shapes_.add(primitive.category,
                           {topology, state_legend(reading_.trace, numbered(primitive.category), {}, {}), false});
    }
    if (primitive.vertex_count() == 2 && primitive.line(0) != primitive.line(1)) shape->topology = Topology::arrow;
    return *shape;
  }

  void skip(const Primitive& primitive) {
    if (damaged_++ == 0) first_damaged_ = primitive.position;
  }

  void draw(const Primitive& primitive) {
    if (is_preview(primitive.category)) return;
    if (!has_valid_times(primitive)) {
      skip(primitive);
      return;
    }
    Shape* const known = shapes_.find(primitive.category);
    const Shape& shape = known && known->is_defined ? *known : guess_shape(primitive, known);
    const std::size_t last = primitive.vertex_count() - 1;
    if ((shape.topology == Topology::event) != (last == 0)) {
      skip(primitive);
      return;
    }
    const Time from = nanoseconds(primitive.seconds(0));
    const Time to = nanoseconds(primitive.seconds(last));
    const Extent times{std::min(from, to), std::max(from, to)};
    const Line& first_line = line(primitive.line(0));
    drawn_.cover(times);
    if (shape.topology == Topology::state) {
      canvas_.state(first_line, shape.legend, times.first, times.last, 0, primitive.info);
    } else if (shape.topology == Topology::event) {
      canvas_.event(first_line, shape.legend, from, primitive.info);
    } else {
      draw_arrow(primitive, shape.legend, first_line, from, to);
    }
  }

  void draw_arrow(const Primitive& arrow, const Legend& legend, const Line& sender, Time sent, Time received) {
    const Line& receiver = line(arrow.line(1));
    canvas_.cover(sender, sent);
    canvas_.cover(receiver, received);
    if (!reading_.needs.transfers) return;
    const std::uint64_t bytes = legend.info.message_size(arrow.info);
    const auto add_end = [&](Operation operation, Time time, const Line& own, const Line& other) {
      canvas_.transfer({.time = time,
                        .began = time,
                        .bytes = bytes,
                        .tag = arrow.position,
                        .lane = own.lane,
                        .peer = other.rank,
                        .communicator = paired_by_input,
                        .operation = operation});
    };
    add_end(Operation::send, sent, sender, receiver);
    add_end(Operation::receive, received, receiver, sender);
  }

  // Where the file's window is wider than its drawables, a side lane spans it.
  void keep_window(const TimeTree& root) {
    if (!is_valid_seconds(root.begin) || !is_valid_seconds(root.end) || root.begin > root.end || root.depth < 0) {
      note(flaws::damaged_record, header_.root.offset);
      return;
    }
    reading_.trace.time_tree = root;
    const Extent window{nanoseconds(root.begin), nanoseconds(root.end)};
    if (drawn_.empty() || (window.first >= drawn_.first && window.last <= drawn_.last)) return;
    reading_.trace.lanes.add({.rank = lines_.values().front().rank, .kind = LaneKind::side, .extent = window});
  }

  Reading& reading_;
  Readers readers_ = Readers::all(reading_.workspace);
  std::string name_;
  File file_;
  Slog2Header header_;
  Canvas canvas_;
  IdMap<Shape> shapes_;
  IdMap<Line> lines_;
  std::int64_t next_rank_ = 0;
  Extent drawn_;
  std::optional<TimeTree> root_;
  bool walks_stretch_ = false;
  std::uint64_t damaged_ = 0;
  std::uint64_t first_damaged_ = 0;
};

bool is_slog2(const Input& input) {
  const std::string_view head = input.head();
  return head.size() > 2 && head.front() == '\0' && head.substr(2).starts_with("SLOG ");
}

void read_slog2(std::span<const Input> inputs, Reading& reading) { Slog2Reader(only_log(inputs), reading).run(); }

}  // namespace

const Format slog2_format{
    .name = "slog2", .recognises = is_slog2, .read = read_slog2, .is_shared_out = true, .converted_from = "clog2"};

}  // namespace ranksight::mpe
