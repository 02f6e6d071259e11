#pragma once

#include <optional>
#include <string>
#include "base/pending_file.hpp"
#include "team/team.hpp"

namespace ranksight {

// A PendingFile that all of a team write to. All make it, and all commit it.
class SharedPendingFile {
 public:
  SharedPendingFile(const std::string& path, const std::string& label, Team& team,
                    PendingFile::Kind kind = PendingFile::Kind::output);

  const File& file() const { return leaders_ ? leaders_->file() : *joined_; }
  void commit();

 private:
  bool join_on_one_host(const std::string& label);
  void join_by_name(const std::string& label);

  Team& team_;
  std::optional<PendingFile> leaders_;
  std::optional<File> joined_;
  std::optional<InterimName> name_;  // a follower tidies up too, since the leader may be killed first
};

}  // namespace ranksight
