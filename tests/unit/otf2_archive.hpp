// Writes OTF2 archives for tests.
#pragma once

#include <otf2/otf2.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <vector>

namespace ranksight::testing {

// In a temporary folder that goes with the object.
class Otf2Archive {
 public:
  explicit Otf2Archive(std::uint64_t ticks_per_second = 1'000'000'000)
      : folder_(std::filesystem::temp_directory_path() / "otf2-XXXXXX"),
        archive_(OTF2_Archive_Open(::mkdtemp(folder_.data()), "run", OTF2_FILEMODE_WRITE, OTF2_CHUNK_SIZE_MIN,
                                   OTF2_CHUNK_SIZE_MIN, OTF2_SUBSTRATE_POSIX, OTF2_COMPRESSION_NONE)) {
    static const OTF2_FlushCallbacks flushing{
        [](void*, OTF2_FileType, OTF2_LocationRef, void*, bool) -> OTF2_FlushType { return OTF2_FLUSH; }, nullptr};
    OTF2_Archive_SetFlushCallbacks(archive_, &flushing, nullptr);
    OTF2_Archive_SetSerialCollectiveCallbacks(archive_);
    OTF2_Archive_OpenEvtFiles(archive_);
    OTF2_GlobalDefWriter_WriteClockProperties(definitions(), ticks_per_second, 0, 0, OTF2_UNDEFINED_TIMESTAMP);
  }
  Otf2Archive(const Otf2Archive&) = delete;
  Otf2Archive& operator=(const Otf2Archive&) = delete;
  ~Otf2Archive() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  OTF2_GlobalDefWriter* definitions() { return OTF2_Archive_GetGlobalDefWriter(archive_); }
  OTF2_EvtWriter* events(OTF2_LocationRef location) { return OTF2_Archive_GetEvtWriter(archive_, location); }

  OTF2_StringRef string(const std::string& text) {
    OTF2_GlobalDefWriter_WriteString(definitions(), strings_, text.c_str());
    return strings_++;
  }

  void region(OTF2_RegionRef id, const std::string& name, OTF2_RegionRole role = OTF2_REGION_ROLE_FUNCTION) {
    const OTF2_StringRef text = string(name);
    OTF2_GlobalDefWriter_WriteRegion(definitions(), id, text, text, text, role, OTF2_PARADIGM_USER,
                                     OTF2_REGION_FLAG_NONE, string("solver.c"), 12, 20);
  }

  void location(OTF2_LocationRef id, OTF2_LocationGroupRef group, const std::string& name = "",
                OTF2_LocationType type = OTF2_LOCATION_TYPE_CPU_THREAD) {
    OTF2_GlobalDefWriter_WriteLocation(definitions(), id, string(name), type, 0, group);
  }

  void group(OTF2_GroupRef id, OTF2_GroupType type, const std::vector<std::uint64_t>& members,
             OTF2_GroupFlag flags = OTF2_GROUP_FLAG_NONE) {
    OTF2_GlobalDefWriter_WriteGroup(definitions(), id, string(""), type, OTF2_PARADIGM_MPI, flags,
                                    static_cast<std::uint32_t>(members.size()), members.data());
  }

  // With a group of the same id.
  void comm(OTF2_CommRef id, OTF2_GroupType type, const std::vector<std::uint64_t>& members,
            OTF2_GroupFlag flags = OTF2_GROUP_FLAG_NONE) {
    group(id, type, members, flags);
    OTF2_GlobalDefWriter_WriteComm(definitions(), id, string(""), id, OTF2_UNDEFINED_COMM, OTF2_COMM_FLAG_NONE);
  }

  // Ranks 0 to 3 at the locations 0 to 3, and their communicator 0.
  void four_ranks() {
    for (std::uint32_t rank = 0; rank < 4; ++rank) location(rank, rank);
    group(0, OTF2_GROUP_TYPE_COMM_LOCATIONS, {0, 1, 2, 3});
    comm(0, OTF2_GROUP_TYPE_COMM_GROUP, {0, 1, 2, 3});
  }

  // Ends the writing, and gives the paths to read.
  std::vector<std::string> close() {
    OTF2_Archive_Close(archive_);
    return {path("run.otf2")};
  }

  std::string path(const std::string& name) const { return folder_ + "/" + name; }

 private:
  std::string folder_;
  OTF2_Archive* archive_;
  OTF2_StringRef strings_ = 0;
};

}  // namespace ranksight::testing
