#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/input.hpp"
#include "base/scratch_folder.hpp"

namespace ranksight {

// Readers open a file by its real path, which is canonical and may lead into an unpacked archive. This keeps the way
// back to the path that the user knows.
class InputPaths {
 public:
  // The real path of a new folder with the archive's members.
  std::string unpack(const Input& archive, const Workspace& workspace);

  // Deletes the unpacked files.
  void release() { folders_.clear(); }

  // The file keeps its own name, even if that is a link's, because a name can tell a rank.
  std::string real_path(const std::string& path);

  // The real path of an archive, whose name tells nothing.
  std::string add_archive(const Input& archive);

  // Real paths, in the order in which they were added.
  const std::vector<std::string>& archives() const { return archives_; }

  bool is_unpacked(const std::string& real_path) const;

  // The text with paths that stay true after this command: a member is ARCHIVE/MEMBER.
  std::string lasting(std::string_view text) const;

  // The text with its real or lasting paths as the user named them.
  std::string as_named(std::string_view text) const;

 private:
  std::vector<std::unique_ptr<ScratchFolder>> folders_;
  std::vector<std::string> archives_;
  std::map<std::string, std::string> archive_of_folder_;
  std::map<std::string, std::string> real_folders_;  // by spelling; both with their last slash
  std::map<std::string, std::string> spellings_;     // by real folder or archive
};

// Replaces each key with which a word of the text starts. Of several, the longest counts.
std::string with_paths_replaced(std::string_view text, const std::map<std::string, std::string>& replacements);

}  // namespace ranksight
