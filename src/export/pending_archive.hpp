#pragma once

#include <filesystem>
#include <string>

namespace ranksight {

// An OTF2 archive that is written in a hidden folder, and moved to its place only when it is whole.
class PendingArchive {
 public:
  // `path` is NAME.otf2, or a folder for traces.otf2. Both throw Error if a part of such an archive is there.
  static void refuse_existing(const std::string& path);
  explicit PendingArchive(const std::string& path);

  PendingArchive(const PendingArchive&) = delete;
  PendingArchive& operator=(const PendingArchive&) = delete;
  ~PendingArchive();

  std::filesystem::path interim_anchor() const { return interim_folder_ / anchor_.filename(); }
  void commit();

 private:
  std::filesystem::path anchor_;
  std::filesystem::path interim_folder_;
  bool has_made_folder_ = false;
};

}  // namespace ranksight
