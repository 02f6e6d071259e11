#pragma once

#include <string>

#include "base/file.hpp"
#include "base/interim_name.hpp"

namespace ranksight {

// A file that takes its name only when it is whole. Until then, whatever had the name is untouched.
class PendingFile {
 public:
  enum class Kind {
    output,  // goes where a symbolic link points, and has the owner and permissions of the file that it replaces
    secret,  // only its maker may read it, whatever had the name
  };

  // `label` stands for it in messages.
  PendingFile(const std::string& path, const std::string& label, Kind kind = Kind::output);
  PendingFile(const PendingFile&) = delete;
  PendingFile& operator=(const PendingFile&) = delete;

  const File& file() const { return file_; }

  bool has_name() const { return interim_.exists(); }

  // For a library, or another host, that opens files by name.
  const std::string& interim_path();

  // Throws Error, also if a watched file has changed.
  void commit();

  // How the names of unfinished files start. Only a kill leaves one behind, and only if it needed a name: for a
  // library, for a team on several hosts, or where files cannot be nameless.
  static constexpr std::string_view prefix = ".ranksight-partial-";

 private:
  File create(const std::string& label);

  void take_place();

  Kind kind_;
  std::string path_;
  InterimName interim_;
  File file_;
};

// Whether it is a device, a pipe, or an open descriptor such as /dev/stdout. No PendingFile can take the place of one.
bool names_a_stream(const std::string& path);

}  // namespace ranksight
