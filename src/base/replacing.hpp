// What it takes for a new file to stand in for an old one.
#pragma once

#include <string>

#include "base/file.hpp"

namespace ranksight {

// With its last slash.
std::string folder_of(const std::string& path);

// Where symbolic links lead, whether or not a file is there. It stops at a link in /proc, which is no path.
std::string link_target(const std::string& path);

// Gives `file` the owner, group, mode and access list of the file at `path`. False if that is not allowed.
bool copy_permissions(const std::string& path, const File& file);

// For a file that can be written but not replaced. It is unchanged if there is no room for the new bytes.
void overwrite_in_place(const std::string& path, const File& content);

// Throws Error with the system's words for errno.
[[noreturn]] void refuse_to_write(const std::string& label);

}  // namespace ranksight
