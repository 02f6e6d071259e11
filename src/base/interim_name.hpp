#pragma once

#include <string>

namespace ranksight {

// The name of an unfinished file, which is removed with its holder, and by `std::quick_exit`.
class InterimName {
 public:
  explicit InterimName(std::string path) : path_(std::move(path)) {}
  InterimName(const InterimName&) = delete;
  InterimName& operator=(const InterimName&) = delete;
  ~InterimName();

  const std::string& path() const { return path_; }
  bool exists() const { return exists_; }
  void set_exists(bool exists);

  // For a process that is about to end without unwinding. A signal handler may call it.
  static void remove_all();

 private:
  std::string path_;
  bool exists_ = false;
};

}  // namespace ranksight
