#include "base/unpack.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include <clocale>
#include <filesystem>
#include <map>
#include <optional>

#include "base/archive_reader.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t cost_of_a_member = 4096;  // the disk block that even an empty one takes
constexpr std::int64_t tar_block = 512;

// libarchive gives no name that the thread's locale cannot spell, and a batch job's often spells only ASCII.
class Utf8Names {
 public:
  Utf8Names() : own_(::newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr)), earlier_(::uselocale(own_)) {}
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names() {
    ::uselocale(earlier_);
    if (own_) ::freelocale(own_);
  }

 private:
  locale_t own_;
  locale_t earlier_;
};

// Without the root and the steps up that would lead out of the folder.
std::string confined(const std::filesystem::path& path) { return ("/" / path).lexically_normal().relative_path(); }

int format_in(std::string_view head) {
  if (head.empty() || head.front() == '\0') return 0;  // zeros would pass for a tar file without members
  const ArchiveReader reader;
  archive_read_support_format_tar(reader.get());
  archive_read_support_format_zip_streamable(reader.get());
  if (archive_read_open_memory(reader.get(), head.data(), head.size()) != ARCHIVE_OK) return 0;
  archive_entry* entry = nullptr;
  archive_read_next_header(reader.get(), &entry);
  return archive_format(reader.get()) & ARCHIVE_FORMAT_BASE_MASK;
}

class Unpacker {
 public:
  Unpacker(const Input& input, const ScratchFolder& into) : input_(input), into_(into) {}

  void unpack_tar() {
    stream_ = input_.stream();
    archive_read_support_format_tar(reader_.get());
    if (!reader_.open([this](std::span<char> into) { return stream_->read(into); })) refuse(reader_.failure());
    write_members();
    // A cut between two members shows only in the lack of the closing block, and a checksum comes after that.
    const bool is_closed =
        archive_filter_bytes(reader_.get(), 0) - archive_read_header_position(reader_.get()) >= tar_block;
    while (stream_->read(buffer_) > 0) {
    }
    if (!is_closed || !stream_->damage().empty()) refuse("it ends too early");
  }

  // Only the list at a zip file's end tells which members are links.
  void unpack_zip(const Workspace& workspace) {
    Diagnostics damage;
    const File file = input_.seekable(workspace, damage);
    if (!damage.warnings().empty()) refuse("it cannot be decompressed");
    zip_size_ = file.size();
    archive_read_support_format_zip_seekable(reader_.get());
    if (archive_read_open_fd(reader_.get(), file.descriptor(), buffer_.size()) != ARCHIVE_OK)
      refuse("the list of members at its end is missing");
    write_members();
  }

 private:
  struct Link {
    std::string target;  // from the top of the archive
    bool is_hard = false;
  };

  void write_members() {
    const Utf8Names names;
    archive_entry* entry = nullptr;
    for (int status = 0; (status = archive_read_next_header(reader_.get(), &entry)) != ARCHIVE_EOF;) {
      if (status != ARCHIVE_OK && status != ARCHIVE_WARN) refuse(reader_.failure());
      if (!archive_entry_pathname(entry)) refuse("a member's name is unreadable");
      count(cost_of_a_member);
      write_member(entry, confined(archive_entry_pathname(entry)));
    }
    for (const auto& [member, link] : links_) write_link(member, link);
  }

  void write_member(archive_entry* entry, const std::string& member) {
    if (member.empty() || file_name(member).starts_with("._")) return;  // macOS keeps a file's attributes in these
    links_.erase(member);
    if (const char* const target = archive_entry_hardlink(entry)) {
      links_[member] = {confined(target), true};
    } else if (const char* const way = archive_entry_symlink(entry)) {
      links_[member] = {(std::filesystem::path(member).parent_path() / way).lexically_normal(), false};
    } else if (archive_entry_filetype(entry) == AE_IFREG) {
      write_file(member, static_cast<std::uint64_t>(archive_entry_size(entry)));
    }
  }

  void write_file(const std::string& member, std::uint64_t declared_size) {
    const File file = into_.create(member, fmt::format("{}/{}", input_.name(), member));
    std::uint64_t offset = 0;
    for (la_ssize_t got = 0; (got = archive_read_data(reader_.get(), buffer_.data(), buffer_.size())) != 0;) {
      if (got < 0) refuse(fmt::format("{} in {}", reader_.failure(), member));
      const auto size = static_cast<std::size_t>(got);
      count(size);
      file.write_at(offset, {buffer_.data(), size});
      offset += size;
    }
    if (offset >= declared_size) return;
    count(declared_size - offset);  // libarchive leaves out the hole at the end of a sparse file
    file.write_at(declared_size - 1, {"\0", 1});
  }

  // Links are made last, so that nothing is written through one. One that does not lead to a file of the archive is
  // made to lead nowhere: to itself.
  void write_link(const std::string& member, const Link& link) const {
    namespace fs = std::filesystem;
    constexpr int longest_chain = 40;
    std::string target = link.target;
    for (int step = 0; step < longest_chain && links_.contains(target); ++step) target = links_.at(target).target;
    const fs::path root = into_.path();
    const fs::path path = root / member;
    std::error_code ignored;
    if (fs::is_directory(path, ignored)) return;  // other members were put there
    into_.create(member, fmt::format("{}/{}", input_.name(), member));
    fs::remove(path);
    if (target != confined(target) || !fs::is_regular_file(root / target, ignored)) {
      fs::create_symlink(path, path);
    } else if (link.is_hard) {
      fs::create_hard_link(root / target, path);
    } else {
      fs::create_symlink(root / target, path);
    }
  }

  // Of a pipe only the decoded size is known, on which the stream has its own limit.
  void count(std::uint64_t bytes) {
    std::uint64_t packed = zip_size_;
    if (stream_) packed = input_.is_pipe() ? reader_.pulled() : stream_->stored_position();
    check_unpacked_size(written_ += bytes, packed, input_.name());
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error(fmt::format("{}: it cannot be unpacked: {}. Check that the copy is whole and needs no password.",
                            input_.name(), stream_ && !stream_->damage().empty() ? stream_->damage() : cause));
  }

  const Input& input_;
  const ScratchFolder& into_;
  std::shared_ptr<ByteStream> stream_;
  ArchiveReader reader_;
  std::vector<char> buffer_ = std::vector<char>(std::size_t{256} * 1024);
  std::map<std::string, Link> links_;
  std::uint64_t zip_size_ = 0;
  std::uint64_t written_ = 0;
};

}  // namespace

bool is_packed_folder(const Input& input) { return format_in(input.head()) != 0; }

void unpack_folder(const Input& input, const ScratchFolder& into, const Workspace& workspace) {
  Unpacker unpacker(input, into);
  if (format_in(input.head()) == ARCHIVE_FORMAT_ZIP) {
    unpacker.unpack_zip(workspace);
  } else {
    unpacker.unpack_tar();
  }
}

}  // namespace ranksight
