#include "read/otf2/archive/locations.hpp"

#include <algorithm>
#include <tuple>

#include "base/text.hpp"
#include "base/unicode.hpp"
#include "model/role.hpp"

namespace ranksight::otf2 {
namespace {

// Ends the walk up a tree whose definitions go in a circle.
constexpr int most_ancestors = 64;

LaneKind kind_of_location(OTF2_LocationType type) {
  constexpr OTF2_LocationType gpu_stream = 2;  // OTF2 2 and 3 have different names for it
  if (type == OTF2_LOCATION_TYPE_METRIC) return LaneKind::side;
  return type == gpu_stream ? LaneKind::gpu : LaneKind::thread;
}

// The group itself, unless it is a device context that a process made.
OTF2_LocationGroupRef process_of(const Definitions& definitions, OTF2_LocationGroupRef id) {
  for (int step = 0; step < most_ancestors; ++step) {
    const Definitions::LocationGroup* const group = look_up(definitions.location_groups, id);
    if (!group || group->type == OTF2_LOCATION_GROUP_TYPE_PROCESS || group->creator == OTF2_UNDEFINED_LOCATION_GROUP) {
      break;
    }
    id = group->creator;
  }
  return id;
}

// The nearest part of the system tree that is marked as a host, else the part that holds the process.
std::string_view host_of(const Definitions& definitions, OTF2_LocationGroupRef process) {
  const Definitions::LocationGroup* const group = look_up(definitions.location_groups, process);
  if (!group) return {};
  OTF2_SystemTreeNodeRef id = group->node;
  for (int step = 0; step < most_ancestors; ++step) {
    const Definitions::Node* const node = look_up(definitions.nodes, id);
    if (!node) break;
    if (definitions.shared_memory_nodes.contains(id) || lower_case(definitions.text(node->class_name)) == "node") {
      return definitions.text(node->name);
    }
    id = node->parent;
  }
  // EZTrace puts every rank under one placeholder, whose name and class are the same string.
  const Definitions::Node* const holder = look_up(definitions.nodes, group->node);
  return holder && holder->name != holder->class_name ? definitions.text(holder->name) : std::string_view();
}

// Of Score-P's "CUDA[1:7]" or "HIP[1:7]", or of an export's "GPU 1 stream 7".
std::int32_t device_in_name(std::string_view name) {
  name.remove_prefix(name.starts_with("GPU ") ? 4 : name.find('[') + 1);
  return parse_integer<std::int32_t>(name.substr(0, name.find_first_of(": "))).value_or(0);
}

std::span<const OTF2_LocationRef> world_of(const Definitions& definitions) {
  for (const OTF2_Paradigm paradigm : {OTF2_PARADIGM_MPI, OTF2_PARADIGM_SHMEM}) {
    const auto* const world = look_up(definitions.worlds, paradigm);
    if (world && !world->empty()) return *world;
  }
  return {};
}

// An export's world has no gaps, so if it lacks ranks, only the names of its processes tell which they are.
bool is_partial_export(const Definitions& definitions) {
  return std::ranges::any_of(definitions.regions,
                             [&](const auto& one) { return definitions.text(one.second.name) == missing_ranks_name; });
}

// 0 if it has none.
Rank rank_of_process(const Definitions& definitions, OTF2_LocationRef id) {
  constexpr std::string_view label = "Rank ";
  const Definitions::Location* const location = look_up(definitions.locations, id);
  const auto* const group = location ? look_up(definitions.location_groups, location->group) : nullptr;
  const std::string_view name = group ? definitions.text(group->name) : std::string_view();
  const Rank rank = name.starts_with(label) ? parse_integer<Rank>(name.substr(label.size())).value_or(0) : 0;
  return std::min(rank, std::numeric_limits<Rank>::max() / 2);
}

class Ranking {
 public:
  explicit Ranking(const Definitions& definitions) : definitions_(definitions) {
    Rank next = 0;
    const bool has_gaps = is_partial_export(definitions);
    for (const OTF2_LocationRef id : world_of(definitions)) {
      if (has_gaps) next = std::max(next, rank_of_process(definitions, id));
      masters_.emplace(id, next);
      if (const Definitions::Location* const location = look_up(definitions.locations, id)) {
        processes_.emplace(process_of(definitions, location->group), next);
      }
      ++next;
    }
    for (const auto& [id, location] : definitions.locations) {
      if (kind_of_location(location.type) == LaneKind::side) continue;
      processes_.emplace(process_of(definitions, location.group), no_rank);
    }
    for (auto& [process, rank] : processes_) {
      if (rank == no_rank) rank = next++;
    }
  }

  bool is_master(OTF2_LocationRef id) const { return masters_.contains(id); }

  Rank rank_of(OTF2_LocationRef id, const Definitions::Location& location) const {
    const Rank* rank = look_up(masters_, id);
    if (!rank) rank = look_up(processes_, process_of(definitions_, location.group));
    return rank ? *rank : 0;  // the metrics of a machine belong to no process
  }

 private:
  const Definitions& definitions_;
  IntegerMap<Rank> masters_;
  std::map<OTF2_LocationGroupRef, Rank> processes_;
};

}  // namespace

void add_lanes(const Definitions& definitions, LaneTable& lanes) {
  const Ranking ranking(definitions);
  std::vector<Lane> found;
  found.reserve(definitions.locations.size());
  for (const auto& [id, location] : definitions.locations) {
    found.push_back({.rank = ranking.rank_of(id, location),
                     .name = valid_utf8(definitions.text(location.name)),
                     .kind = kind_of_location(location.type),
                     .host = valid_utf8(host_of(definitions, process_of(definitions, location.group))),
                     .tiebreak = id});
    if (found.back().kind == LaneKind::gpu) found.back().device = device_in_name(found.back().name);
  }
  std::ranges::sort(found, {}, [&](const Lane& lane) {
    return std::tuple(lane.rank, lane.kind, lane.device, !ranking.is_master(lane.tiebreak), lane.tiebreak);
  });
  for (std::size_t index = 0; index < found.size(); ++index) {
    if (index > 0 && found[index - 1].rank == found[index].rank) found[index].thread = found[index - 1].thread + 1;
    lanes.add(found[index]);
  }
  lanes.seal();
}

}  // namespace ranksight::otf2
