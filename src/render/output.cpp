#include "render/output.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/file.hpp"

namespace ranksight {

Output::Output(const std::string& path) : name_("standard output"), file_(stdout, std::fflush) {
  if (path.empty() || path == "-") return;
  name_ = path;
  file_ = {std::fopen(path.c_str(), "wbe"), std::fclose};
  if (!file_) throw Error(fmt::format("cannot write {}: {}. Name another file.", name_, last_system_error()));
}

void Output::flush() {
  if (std::fwrite(buffer_.data(), 1, buffer_.size(), file_.get()) != buffer_.size() || std::fflush(file_.get()) != 0) {
    throw Error(fmt::format("cannot write {}: {}. The output is not whole.", name_, last_system_error()));
  }
  buffer_.clear();
}

void write_file(const std::string& path, std::string_view bytes) {
  Output output(path);
  output.write(bytes);
  output.flush();
}

}  // namespace ranksight
