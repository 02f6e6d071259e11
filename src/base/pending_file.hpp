#pragma once

#include <string>

#include "base/file.hpp"
#include "base/team.hpp"

namespace ranksight {

// A file that takes its name only when it is whole. Until then, whatever had the name is untouched.
class PendingFile {
 public:
  // `label` stands for it in messages. All of the team get the same file, and all commit it.
  PendingFile(std::string path, const std::string& label, Team& team = Team::alone());
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const File& file() const { return file_; }
  void commit();

  // How the names of unfinished files start. Only a kill leaves one behind, of a team on several hosts or where
  // files cannot be nameless.
  static constexpr std::string_view prefix = ".ranksight-partial-";

 private:
  struct InterimName {
    std::string path;
    bool exists = false;

    ~InterimName();
  };

  File create(const std::string& label);
  File join(const std::string& label) const;
  void take_name();
  [[noreturn]] static void fail(const std::string& label);

  Team& team_;
  std::string path_;
  InterimName interim_;
  File file_;
};

}  // namespace ranksight
