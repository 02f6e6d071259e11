#include "export/pending_archive.hpp"

#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <cstdlib>

#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/pending_file.hpp"
#include "base/replacing.hpp"

namespace ranksight {
namespace {

namespace fs = std::filesystem;

fs::path anchor_for(const std::string& path) {
  const fs::path place = fs::absolute(path);
  return place.extension() == ".otf2" ? place : place / "traces.otf2";
}

// The anchor is the last, since it makes the others an archive.
std::array<fs::path, 3> parts_of(const fs::path& anchor) {
  return {fs::path(anchor).replace_extension(), fs::path(anchor).replace_extension(".def"), anchor};
}

}  // namespace

void PendingArchive::refuse_existing(const std::string& path) {
  const auto refuse = [](const fs::path& taken) {
    throw Error(fmt::format("{} exists, and is not overwritten. Name a new folder.", taken.string()));
  };
  const fs::path anchor = anchor_for(path);
  std::error_code ignored;
  if (fs::is_regular_file(anchor.parent_path(), ignored)) refuse(anchor.parent_path());
  for (const fs::path& part : parts_of(anchor)) {
    if (fs::exists(fs::symlink_status(part, ignored))) refuse(part);
  }
}

PendingArchive::PendingArchive(const std::string& path) : anchor_(anchor_for(path)) {
  refuse_existing(path);
  std::error_code failure;
  has_made_folder_ = fs::create_directories(anchor_.parent_path(), failure);
  std::string folder = anchor_.parent_path() / fmt::format("{}XXXXXX", PendingFile::prefix);
  if (failure || !::mkdtemp(folder.data())) {
    throw Error(fmt::format("cannot write {}: {}. Name another folder.", path,
                            failure ? failure.message() : last_system_error()));
  }
  interim_folder_ = folder;
}

PendingArchive::~PendingArchive() {
  std::error_code ignored;
  fs::remove_all(interim_folder_, ignored);
  if (has_made_folder_) fs::remove(anchor_.parent_path(), ignored);  // only if it is empty
}

void PendingArchive::commit() {
  refuse_changed_files();
  refuse_existing(anchor_);
  for (const fs::path& part : parts_of(anchor_)) {
    if (std::rename((interim_folder_ / part.filename()).c_str(), part.c_str()) != 0) refuse_to_write(part);
  }
}

}  // namespace ranksight
