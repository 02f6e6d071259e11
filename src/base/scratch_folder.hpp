#pragma once

#include <sys/types.h>

#include <string>

#include "base/file.hpp"
#include "base/workspace.hpp"

namespace ranksight {

// A private folder in the cache folder, for files that need names. It is removed with this object, or right after
// the process if that is killed.
class ScratchFolder {
 public:
  explicit ScratchFolder(const Workspace& workspace);
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder();

  // Canonical.
  const std::string& path() const { return path_; }

  // A new file, in place of any at that relative path. Its folders are made too. `what` names it in messages.
  File create(const std::string& relative, const std::string& what) const;

 private:
  void start_cleaner();

  std::string place_;  // for messages
  std::string path_;
  pid_t cleaner_ = 0;
  int lifeline_ = -1;  // the cleaner waits for this pipe to close
};

}  // namespace ranksight
