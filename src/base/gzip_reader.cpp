#include "base/gzip_reader.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <isa-l/igzip_lib.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>

#include "base/error.hpp"

namespace ranksight {
namespace {

constexpr std::string_view gzip_mark = "\x1f\x8b";

// ISA-L checks the checksum of a part's header only if it gets that in one piece. Its extra field may have 64 KiB.
constexpr std::size_t longest_header = std::size_t{80} * 1024;
constexpr std::size_t buffer_size = std::size_t{128} * 1024;
constexpr std::size_t most_at_a_time = std::size_t{1} << 30U;

}  // namespace

GzipReader::GzipReader(const File& file) : file_(::fcntl(file.descriptor(), F_DUPFD_CLOEXEC, 0), file.label()) {
  fill(gzip_mark.size());
  begin_part();
}

GzipReader::~GzipReader() = default;

std::size_t GzipReader::read_plain(std::span<char> into) const {
  std::size_t done = 0;
  while (done < into.size()) {
    const ssize_t got = TEMP_FAILURE_RETRY(::read(file_.descriptor(), &into[done], into.size() - done));
    if (got == 0) break;
    if (got < 0 && errno != EINTR)
      throw Error(fmt::format("{}: cannot be read: {}.", file_.label(), last_system_error()));
    done += static_cast<std::size_t>(std::max<ssize_t>(got, 0));
  }
  return done;
}

void GzipReader::fill(std::size_t size) {
  buffer_.erase(buffer_.begin(),
                buffer_.begin() + (unused_.empty() ? std::ssize(buffer_) : unused_.data() - buffer_.data()));
  buffer_.resize(size);
  const std::size_t kept = unused_.size();
  unused_ = std::span(buffer_).first(kept + read_plain(std::span(buffer_).subspan(kept)));
}

bool GzipReader::begin_part() {
  if (is_gzip() && unused_.size() < longest_header) fill(buffer_size);
  if (!std::string_view(unused_.data(), unused_.size()).starts_with(gzip_mark)) return false;
  if (!is_gzip()) {
    state_ = std::make_unique<inflate_state>();
    fill(buffer_size);
  }
  ::isal_inflate_init(state_.get());
  state_->crc_flag = ISAL_GZIP;
  return true;
}

std::size_t GzipReader::inflate(std::span<char> into) {
  if (unused_.empty()) fill(buffer_size);
  const bool is_cut = unused_.empty();
  state_->next_in = reinterpret_cast<std::uint8_t*>(unused_.data());
  state_->avail_in = static_cast<std::uint32_t>(unused_.size());
  state_->next_out = reinterpret_cast<std::uint8_t*>(into.data());
  state_->avail_out = static_cast<std::uint32_t>(into.size());
  const int status = ::isal_inflate(state_.get());
  const std::size_t made = into.size() - std::min<std::size_t>(state_->avail_out, into.size());
  if (status != ISAL_DECOMP_OK) {
    damage_ = "its data is corrupt";
    return made;
  }
  unused_ = unused_.last(state_->avail_in);
  if (state_->block_state == ISAL_BLOCK_FINISH) {
    has_ended_ = !begin_part();
  } else if (is_cut && made == 0) {
    damage_ = "it ends too early";
  }
  return made;
}

std::size_t GzipReader::read(std::span<char> into) {
  if (!is_gzip()) {
    const std::size_t ready = std::string_view(unused_.data(), unused_.size()).copy(into.data(), into.size());
    unused_ = unused_.subspan(ready);
    return ready + read_plain(into.subspan(ready));
  }
  std::size_t done = 0;
  while (done < into.size() && !has_ended_ && damage_.empty())
    done += inflate(into.subspan(done, std::min(into.size() - done, most_at_a_time)));
  return done;
}

std::uint64_t GzipReader::position() const {
  return static_cast<std::uint64_t>(std::max<off_t>(::lseek(file_.descriptor(), 0, SEEK_CUR) - std::ssize(unused_), 0));
}

}  // namespace ranksight
