#include "read/mpe/slog2_tree.hpp"

#include <fmt/format.h>

#include "base/error.hpp"

namespace ranksight::mpe {
namespace {

// A node starts with its interval, its depth, its position and a pointer to itself.
constexpr std::size_t pointer_in_head = 22;
constexpr std::size_t node_head_size = pointer_in_head + Pointer::stored_size;

inline Primitive read_primitive(BlockReader& in) {
  const std::uint64_t position = in.position();
  const std::size_t info_size = load_big<std::uint16_t>(in.peek(6) + 4);
  const std::size_t vertices_at = 8 + info_size;
  const std::size_t size = load_big<std::uint16_t>(in.peek(vertices_at) + vertices_at - 2) * Primitive::vertex_size;
  const char* const bytes = in.take(vertices_at + size);
  return {position, load_big<std::int32_t>(bytes), {bytes + 6, info_size}, {bytes + vertices_at, size}};
}

template <class Visit>
void read_items(BlockReader& in, const Visit& visit) {
  for (auto items = in.number<std::uint32_t>(); items > 0; --items) {
    const auto tag = in.number<std::uint8_t>();
    if (tag > 1) throw Malformed("an item is neither a primitive nor a composite");
    std::size_t parts = 1;
    if (tag == 1) {
      in.take(4);  // the composite's own category and info
      in.short_list(1);
      parts = in.number<std::uint16_t>();
    }
    for (; parts > 0; --parts) visit(read_primitive(in));
  }
}

struct NodeReachedTwice : Error {
  using Error::Error;
};

class TreeWalk {
 public:
  TreeWalk(const File& file, std::string_view name, const Slog2Header& header, Progress& progress,
           const VisitPrimitive& visit)
      : file_(file), name_(name), header_(header), progress_(progress), visit_(visit), in_(file) {}

  TreeOutcome run() {
    const bool has_root = !header_.root.is_null() && header_.root.lies_within(file_size_);
    if (has_root) descend({{header_.root, false}});
    const bool is_empty = header_.root.is_null() && !header_.categories.is_null();
    if (!is_empty && (!has_root || !outcome_.damaged_nodes.empty())) search();
    return std::move(outcome_);
  }

  StretchOutcome run_stretch(std::size_t stretch, std::size_t stretches) {
    constexpr std::size_t tasks_a_stretch = 16;
    const std::vector<Task> all = top_of_tree(tasks_a_stretch * stretches);
    // Nodes are written children first, so the offsets tell how much lies below each.
    std::uint64_t end = 1;
    for (const Task& task : all) end = std::max(end, task.node.offset + 1);
    std::vector<Task> own;
    std::uint64_t reached = 0;
    for (const Task& task : all) {
      const std::uint64_t before = std::exchange(reached, std::max(reached, task.node.offset));
      if ((Int128{before} + reached) * stretches / (Int128{end} * 2) == stretch) own.push_back(task);
    }
    std::ranges::reverse(own);
    descend(std::move(own));
    return {outcome_.damaged_nodes.empty(), outcome_.root, std::move(drawn_)};
  }

 private:
  struct Task {
    Pointer node;
    bool is_checked;
  };

  // In the order of the visits: the upper nodes, which are checked, and at least `count` subtrees if there are so many.
  std::vector<Task> top_of_tree(std::size_t count) {
    std::vector<Task> tasks{{header_.root, false}};
    for (std::size_t subtrees = 1; subtrees > 0 && subtrees < count;) {
      subtrees = 0;
      for (const Task& task : std::exchange(tasks, {})) {
        if (!task.is_checked) {
          if (!claim(task.node) || !check(task.node)) throw Malformed("a node is damaged");
          for (const Pointer child : children_) tasks.push_back({child, false});
          subtrees += children_.size();
        }
        tasks.push_back({task.node, true});
      }
    }
    return tasks;
  }

  // From the last task to the first.
  void descend(std::vector<Task> tasks) {
    while (!tasks.empty()) {
      const Task task = tasks.back();
      tasks.pop_back();
      if (task.is_checked) {
        draw(task.node);
      } else if (claim(task.node) && check(task.node)) {
        tasks.push_back({task.node, true});
        std::ranges::reverse(children_);
        for (const Pointer child : children_) tasks.push_back({child, false});
      } else {
        outcome_.damaged_nodes.push_back(task.node.offset);
      }
    }
  }

  // Whether such a node is there. No byte belongs to two nodes, which bounds the work.
  bool claim(Pointer node) {
    std::array<char, node_head_size> head{};
    if (claimed_.contains(node.offset)) refuse(node);
    if (node.size < head.size() || !node.lies_within(file_size_)) return false;
    file_.read_at(node.offset, head);
    if (Pointer::at(&head[pointer_in_head]) != node) return false;
    const auto after = claimed_.lower_bound(node.offset + node.size);
    if (after != claimed_.begin() && std::prev(after)->second > node.offset) refuse(node);
    claimed_.emplace_hint(after, node.offset, node.offset + node.size);
    if (node == header_.root) {
      outcome_.root = {load_big<double>(head.data()), load_big<double>(&head[8]), load_big<std::int16_t>(&head[16])};
    }
    return true;
  }

  [[noreturn]] void refuse(Pointer node) const {
    throw NodeReachedTwice(
        fmt::format("{} is damaged: its tree has a cycle, or reaches the node at byte {} twice. Convert it again.",
                    name_, node.offset));
  }

  // Whether the node's content fills it exactly. Finds its children.
  bool check(Pointer node) {
    children_.clear();
    try {
      read_drawables(node, [](const Primitive& /*primitive*/) {});
      for (auto left = in_.number<std::uint32_t>(); left > 0; --left) {
        children_.push_back(Pointer::at(in_.take(node_head_size) + pointer_in_head));
        skip_previews();
        skip_previews();
      }
      in_.expect_end();
    } catch (const Malformed&) {
      return false;
    }
    return true;
  }

  void skip_previews() {
    constexpr std::array<std::size_t, 7> weight_sizes = {0, 0, 8, 8, 8, 12, 20};
    const std::size_t weight_size = weight_sizes.at(static_cast<std::size_t>(header_.version));
    for (auto left = in_.number<std::uint32_t>(); left > 0; --left) {
      read_primitive(in_);
      in_.take(24);  // the hull and the count
      if (weight_size == 0) continue;
      for (auto weights = in_.number<std::uint32_t>(); weights > 0; --weights) in_.take(weight_size);
    }
  }

  template <class Visit>
  void read_drawables(Pointer node, const Visit& visit) {
    in_.open(node);
    in_.take(node_head_size);
    read_items(in_, visit);
    read_items(in_, visit);
  }

  // The node is checked, or else it is cut short.
  void draw(Pointer node) {
    try {
      read_drawables(node, visit_);
    } catch (const Malformed&) {
      if (node.lies_within(file_size_)) outcome_.damaged_nodes.push_back(node.offset);
    }
    drawn_.push_back(node);
    progress_.advance(node.size);
  }

  // Nodes lie back to back before the categories. Past those there can be nodes of an older, longer file.
  void search() {
    const bool has_tables = header_.categories.offset >= Slog2Header::stored_size;
    const std::uint64_t end = has_tables ? std::min(header_.categories.offset, file_size_) : file_size_;
    std::uint64_t from = Slog2Header::stored_size;
    for (const auto& [offset, node_end] : claimed_) {
      search_between(from, std::min(offset, end));
      from = node_end;
    }
    search_between(from, end);
    std::ranges::sort(outcome_.damaged_nodes);
    const auto repeats = std::ranges::unique(outcome_.damaged_nodes);
    outcome_.damaged_nodes.erase(repeats.begin(), repeats.end());
  }

  void search_between(std::uint64_t from, std::uint64_t end) {
    while (const std::optional<Pointer> node = next_node(from, end)) {
      if (node->offset != from) outcome_.damaged_nodes.push_back(from);
      if (!node->lies_within(file_size_) || check(*node)) {
        draw(*node);
      } else {
        outcome_.damaged_nodes.push_back(node->offset);
      }
      from = node->offset + node->size;
    }
  }

  // A node is known by its pointer to itself. Only at the end of a cut file may it run past `end`.
  std::optional<Pointer> next_node(std::uint64_t from, std::uint64_t end) const {
    std::array<char, 4096> bytes{};
    while (from + node_head_size <= end) {
      const std::size_t size = file_.read_at(from, std::span(bytes).first(std::min(bytes.size(), end - from)));
      if (size < node_head_size) break;
      for (std::size_t at = 0; at + node_head_size <= size; ++at, ++from) {
        const Pointer node = Pointer::at(&bytes[at + pointer_in_head]);
        if (node.offset == from && node.size >= node_head_size && (end == file_size_ || node.lies_within(end))) {
          return node;
        }
      }
    }
    return std::nullopt;
  }

  const File& file_;
  std::uint64_t file_size_ = file_.size();
  std::string_view name_;
  const Slog2Header& header_;
  Progress& progress_;
  const VisitPrimitive& visit_;
  BlockReader in_;
  std::map<std::uint64_t, std::uint64_t> claimed_;  // where each node that the root leads to begins and ends
  std::vector<Pointer> children_;
  std::vector<Pointer> drawn_;
  TreeOutcome outcome_;
};

}  // namespace

TreeOutcome walk_tree(const File& file, const std::string& name, const Slog2Header& header, Progress& progress,
                      const VisitPrimitive& visit) {
  return TreeWalk(file, name, header, progress, visit).run();
}

StretchOutcome walk_stretch(const File& file, const Slog2Header& header, std::size_t stretch, std::size_t stretches,
                            Progress& progress, const VisitPrimitive& visit) {
  try {
    return TreeWalk(file, "", header, progress, visit).run_stretch(stretch, stretches);
  } catch (const Malformed&) {
    return {false, {}, {}};
  } catch (const NodeReachedTwice&) {
    return {false, {}, {}};
  }
}

}  // namespace ranksight::mpe
