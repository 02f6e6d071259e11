#pragma once

#include <functional>
#include <optional>

#include "base/progress.hpp"
#include "model/trace.hpp"
#include "read/mpe/slog2_tables.hpp"

namespace ranksight::mpe {

// A state, event or arrow, on its own or as a part of a composite.
struct Primitive {
  static constexpr std::size_t vertex_size = 12;

  std::size_t vertex_count() const { return vertices.size() / vertex_size; }
  double seconds(std::size_t vertex) const { return load_big<double>(&vertices[vertex * vertex_size]); }
  std::int32_t line(std::size_t vertex) const { return load_big<std::int32_t>(&vertices[vertex * vertex_size + 8]); }

  std::uint64_t position;  // in the file
  std::int32_t category;
  std::string_view info;
  std::string_view vertices;
};

using VisitPrimitive = std::function<void(const Primitive&)>;

struct TreeOutcome {
  std::optional<TimeTree> root;
  std::vector<std::uint64_t> damaged_nodes;  // their offsets
};

// Visits what the sound nodes hold, children first, and never a preview. Nodes that damage or a cut has parted from the
// root are searched for. Throws Error, citing `name`, if a node is reached twice.
TreeOutcome walk_tree(const File& file, const std::string& name, const Slog2Header& header, Progress& progress,
                      const VisitPrimitive& visit);

}  // namespace ranksight::mpe
