// An archive's global definitions as they were written. They come in any order and with any ids, and any may be
// missing.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "base/hash_map.hpp"
#include "read/otf2/archive/library.hpp"

namespace ranksight::otf2 {

struct Definitions {
  struct Node {
    OTF2_StringRef name;
    OTF2_StringRef class_name;
    OTF2_SystemTreeNodeRef parent;
  };

  struct LocationGroup {
    OTF2_StringRef name;
    OTF2_LocationGroupType type;
    OTF2_SystemTreeNodeRef node;
    OTF2_LocationGroupRef creator;
  };

  struct Location {
    OTF2_StringRef name;
    OTF2_LocationType type;
    std::uint64_t claimed_events;  // EZTrace always claims 2
    OTF2_LocationGroupRef group;
  };

  struct Region {
    OTF2_StringRef name;
    OTF2_StringRef canonical_name;
    OTF2_RegionRole role;
    OTF2_Paradigm paradigm;
    OTF2_StringRef file;
    std::uint32_t line;
  };

  struct Group {
    OTF2_GroupType type;
    OTF2_Paradigm paradigm;
    OTF2_GroupFlag flags;
    std::vector<std::uint64_t> members;
  };

  struct Comm {
    OTF2_GroupRef group;
    OTF2_GroupRef other_group = OTF2_UNDEFINED_GROUP;  // of an inter-communicator
  };

  struct CallingContext {
    OTF2_RegionRef region;
    OTF2_CallingContextRef parent;
  };

  // Empty if there is no such string.
  std::string_view text(OTF2_StringRef id) const;

  FileState state = FileState::whole;
  std::uint64_t ticks_per_second = 0;
  IntegerMap<std::string> strings;
  IntegerMap<Node> nodes;
  std::set<OTF2_SystemTreeNodeRef> shared_memory_nodes;
  IntegerMap<LocationGroup> location_groups;
  std::map<OTF2_LocationRef, Location> locations;
  std::map<OTF2_RegionRef, Region> regions;
  std::map<OTF2_Paradigm, std::vector<OTF2_LocationRef>> worlds;  // the location of each of a paradigm's ranks
  IntegerMap<Group> groups;
  IntegerMap<Comm> comms;
  IntegerMap<OTF2_CommRef> windows;
  IntegerMap<CallingContext> calling_contexts;
};

Definitions read_definitions(Reader& reader);

// Null if the key is absent.
template <class Map, class Key>
const typename Map::mapped_type* look_up(const Map& map, Key key) {
  const auto found = map.find(key);
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace ranksight::otf2
