#pragma once

#include <string>

#include "base/file.hpp"

namespace ranksight {

// A file that takes its name only when it is whole. Until then, whatever had the name is untouched.
class PendingFile {
 public:
  // `label` stands for it in messages.
  PendingFile(std::string path, const std::string& label);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;
  ~PendingFile();

  const File& file() const { return file_; }
  void commit();

  // How the names of unfinished files start. Only a kill on a file system without nameless files leaves one behind.
  static constexpr std::string_view prefix = ".ranksight-partial-";

 private:
  File create(const std::string& label);
  [[noreturn]] static void fail(const std::string& label);

  std::string path_;
  std::string interim_path_;
  bool has_interim_name_ = false;
  File file_;
};

}  // namespace ranksight
