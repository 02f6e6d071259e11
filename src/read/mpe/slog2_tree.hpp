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

// What one process of several has found in its stretch of that order.
struct StretchOutcome {
  bool is_sound = true;  // else the walk has stopped, and must be made whole
  std::optional<TimeTree> root;
  std::vector<Pointer> nodes;  // those visited, of which no two in the whole tree may overlap
};

StretchOutcome walk_stretch(const File& file, const Slog2Header& header, std::size_t stretch, std::size_t stretches,
                            Progress& progress, const VisitPrimitive& visit);

}  // namespace ranksight::mpe
