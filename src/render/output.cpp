#include "render/output.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>

#include "base/error.hpp"
#include "base/file_watch.hpp"

namespace ranksight {

Output::Output(const std::string& path) {
  if (path.empty() || path == "-") {
    stream_ = std::make_unique<File>(::fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "standard output");
  } else if (names_a_stream(path)) {
    // /dev/stdout may be a file that the shell has written to already.
    stream_ = std::make_unique<File>(::open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC), path);
  } else {
    try {
      pending_ = std::make_unique<PendingFile>(path, path);
    } catch (const Error& error) {
      throw Error(fmt::format("{} Name another file.", error.what()));
    }
  }
  if (descriptor() < 0)
    throw Error(fmt::format("cannot write {}: {}. Name another file.", file()->label(), last_system_error()));
}

void Output::drain() {
  refuse_changed_files();
  for (std::string_view rest = buffer_; !rest.empty();) {
    const ssize_t put = ::write(descriptor(), rest.data(), rest.size());
    if (put >= 0) {
      rest.remove_prefix(static_cast<std::size_t>(put));
    } else if (errno != EINTR) {
      throw Error(fmt::format(
          "cannot write {}: {}. {}", file()->label(), last_system_error(),
          pending_ ? "Nothing was replaced. Make room, or name another file." : "The output is not whole."));
    }
  }
  buffer_.clear();
}

void Output::finish() {
  drain();
  if (pending_) pending_->commit();
}

void write_file(const std::string& path, std::string_view bytes) {
  Output output(path);
  output.write(bytes);
  output.finish();
}

}  // namespace ranksight
