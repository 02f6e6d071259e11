#include "read/otf2/archive/definitions.hpp"

namespace ranksight::otf2 {
namespace {

// `Newer` stands for the fields that OTF2 3 added at the end of a record.
class Collector {
 public:
  Definitions collect(Reader& reader) {
    const std::unique_ptr<OTF2_GlobalDefReaderCallbacks, void (*)(OTF2_GlobalDefReaderCallbacks*)> owner(
        OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
    OTF2_GlobalDefReaderCallbacks* const callbacks = owner.get();
    OTF2_GlobalDefReaderCallbacks_SetClockPropertiesCallback(callbacks, on_clock);
    OTF2_GlobalDefReaderCallbacks_SetStringCallback(callbacks, on_string);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeCallback(callbacks, on_node);
    OTF2_GlobalDefReaderCallbacks_SetSystemTreeNodeDomainCallback(callbacks, on_domain);
    OTF2_GlobalDefReaderCallbacks_SetLocationGroupCallback(callbacks, on_location_group);
    OTF2_GlobalDefReaderCallbacks_SetLocationCallback(callbacks, on_location);
    OTF2_GlobalDefReaderCallbacks_SetRegionCallback(callbacks, on_region);
    OTF2_GlobalDefReaderCallbacks_SetGroupCallback(callbacks, on_group);
    OTF2_GlobalDefReaderCallbacks_SetCommCallback(callbacks, on_comm);
    OTF2_GlobalDefReaderCallbacks_SetRmaWinCallback(callbacks, on_window);
    OTF2_GlobalDefReaderCallbacks_SetCallingContextCallback(callbacks, on_calling_context);
#if OTF2_VERSION_MAJOR >= 3
    OTF2_GlobalDefReaderCallbacks_SetInterCommCallback(callbacks, on_inter_comm);
#endif
    all_.state = reader.read_global_definitions(callbacks, this);
    guard_.rethrow();
    return std::move(all_);
  }

 private:
  template <class Edit>
  static OTF2_CallbackCode keep(void* self, Edit edit) {
    Collector& collector = *static_cast<Collector*>(self);
    return collector.guard_.run([&] { edit(collector.all_); });
  }

  template <class... Rest>
  static OTF2_CallbackCode on_clock(void* self, std::uint64_t ticks_per_second, Rest... /*rest*/) {
    return keep(self, [&](Definitions& all) { all.ticks_per_second = ticks_per_second; });
  }

  static OTF2_CallbackCode on_string(void* self, OTF2_StringRef id, const char* text) {
    return keep(self, [&](Definitions& all) { all.strings.emplace(id, text); });
  }

  static OTF2_CallbackCode on_node(void* self, OTF2_SystemTreeNodeRef id, OTF2_StringRef name,
                                   OTF2_StringRef class_name, OTF2_SystemTreeNodeRef parent) {
    return keep(self, [&](Definitions& all) { all.nodes.insert({id, {name, class_name, parent}}); });
  }

  static OTF2_CallbackCode on_domain(void* self, OTF2_SystemTreeNodeRef node, OTF2_SystemTreeDomain domain) {
    return keep(self, [&](Definitions& all) {
      if (domain == OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY) all.shared_memory_nodes.insert(node);
    });
  }

  template <class... Newer>
  static OTF2_CallbackCode on_location_group(void* self, OTF2_LocationGroupRef id, OTF2_StringRef name,
                                             OTF2_LocationGroupType type, OTF2_SystemTreeNodeRef node,
                                             Newer... creator) {
    Definitions::LocationGroup group{name, type, node, OTF2_UNDEFINED_LOCATION_GROUP};
    ((group.creator = creator), ...);
    return keep(self, [&](Definitions& all) { all.location_groups.emplace(id, group); });
  }

  static OTF2_CallbackCode on_location(void* self, OTF2_LocationRef id, OTF2_StringRef name, OTF2_LocationType type,
                                       std::uint64_t events, OTF2_LocationGroupRef group) {
    return keep(self, [&](Definitions& all) {
      if (id != OTF2_UNDEFINED_LOCATION) all.locations.insert({id, {name, type, events, group}});
    });
  }

  static OTF2_CallbackCode on_region(void* self, OTF2_RegionRef id, OTF2_StringRef name, OTF2_StringRef canonical_name,
                                     OTF2_StringRef /*description*/, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                                     OTF2_RegionFlag /*flags*/, OTF2_StringRef file, std::uint32_t line,
                                     std::uint32_t /*last_line*/) {
    return keep(
        self, [&](Definitions& all) { all.regions.insert({id, {name, canonical_name, role, paradigm, file, line}}); });
  }

  // EZTrace gives the world's locations and the world's ranks one id. A communicator then means the ranks.
  static OTF2_CallbackCode on_group(void* self, OTF2_GroupRef id, OTF2_StringRef /*name*/, OTF2_GroupType type,
                                    OTF2_Paradigm paradigm, OTF2_GroupFlag flags, std::uint32_t size,
                                    const std::uint64_t* members) {
    return keep(self, [&](Definitions& all) {
      Definitions::Group group{type, paradigm, flags, {members, members + size}};
      if (type == OTF2_GROUP_TYPE_COMM_GROUP || type == OTF2_GROUP_TYPE_COMM_SELF) {
        all.groups.insert_or_assign(id, std::move(group));
      } else if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS || type == OTF2_GROUP_TYPE_LOCATIONS) {
        if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS && size > all.worlds[paradigm].size()) {
          all.worlds[paradigm] = group.members;
        }
        all.groups.emplace(id, std::move(group));
      }
    });
  }

  template <class... Rest>
  static OTF2_CallbackCode on_comm(void* self, OTF2_CommRef id, OTF2_StringRef /*name*/, OTF2_GroupRef group,
                                   Rest... /*rest*/) {
    return keep(self, [&](Definitions& all) { all.comms.insert({id, {group}}); });
  }

  template <class... Rest>
  static OTF2_CallbackCode on_inter_comm(void* self, OTF2_CommRef id, OTF2_StringRef /*name*/, OTF2_GroupRef one,
                                         OTF2_GroupRef other, Rest... /*rest*/) {
    return keep(self, [&](Definitions& all) { all.comms.insert({id, {one, other}}); });
  }

  template <class... Newer>
  static OTF2_CallbackCode on_window(void* self, OTF2_RmaWinRef id, OTF2_StringRef /*name*/, OTF2_CommRef comm,
                                     Newer... /*flags*/) {
    return keep(self, [&](Definitions& all) { all.windows.emplace(id, comm); });
  }

  static OTF2_CallbackCode on_calling_context(void* self, OTF2_CallingContextRef id, OTF2_RegionRef region,
                                              OTF2_SourceCodeLocationRef /*line*/, OTF2_CallingContextRef parent) {
    return keep(self, [&](Definitions& all) { all.calling_contexts.insert({id, {region, parent}}); });
  }

  Definitions all_;
  CallbackGuard guard_;
};

}  // namespace

std::string_view Definitions::text(OTF2_StringRef id) const {
  const std::string* const found = look_up(strings, id);
  return found ? std::string_view(*found) : std::string_view();
}

Definitions read_definitions(Reader& reader) { return Collector().collect(reader); }

}  // namespace ranksight::otf2
