// The streams of one process's file, which may still be growing.
#pragma once

#include <functional>
#include <map>

#include "base/bytes.hpp"
#include "base/input.hpp"
#include "read/recording/sums.hpp"

namespace ranksight::recording {

bool starts_like_recording(const Input& input);

// Whether its process has not said that it is done.
bool may_grow(const Input& input);

// An `ask` is given as a `post`, with `any_tag` for a wildcard.
struct Event {
  static constexpr std::uint64_t any_tag = ~std::uint64_t{0};

  layout::Event kind = layout::Event::enter;
  std::uint64_t tick = 0;  // its own, or else the last before it
  std::uint64_t call = 0;
  std::uint64_t communicator = 0;
  std::uint64_t peer = 0;
  std::uint64_t tag = 0;
  std::uint64_t bytes = 0;
  std::uint64_t ago = 0;
  std::string_view text{};
  layout::PollSum polls{};         // its `begin` is a tick
  std::uint64_t counted_tick = 0;  // what the next record's ticks count from
  RawSample sample{};
};

// Throws Malformed.
void read_event(layout::Event kind, ByteReader& in, Event& event);

class StreamFile {
 public:
  using HoleVisitor = std::function<void(const Hole&, const StreamSums&)>;

  // Throws Error for a file of a later release.
  StreamFile(const Input& input, const Workspace& workspace, Diagnostics& diagnostics);

  const std::string& name() const { return name_; }
  bool is_closed() const { return is_closed_; }
  bool is_cut() const { return is_cut_; }
  std::uint8_t version() const { return version_; }

  // For a file that says how long it once was.
  void expect_size(std::uint64_t least) { is_cut_ = is_cut_ || end_ < least; }

  // Those that have records or samples.
  std::vector<std::uint32_t> thread_streams() const;
  std::uint64_t bytes_of(std::uint32_t stream) const;

  // By stream, where some blocks were given up.
  const std::map<std::uint32_t, StreamSums>& sums() const { return sums_; }

  // From now on, `for_each_event` gives `added` before the stream's `nth` record, counted from 0. Without it, it
  // leaves that record out.
  void amend(std::uint32_t stream, std::uint64_t nth, const std::optional<Event>& added) {
    amendments_.emplace(std::pair(stream, nth), added);
  }

  // `visit` takes the tag of each record and a reader at its content, which it must use up. Throws Malformed,
  // also at the first block that fails its checksum.
  template <class Visit>
  void for_each_record(std::uint32_t stream, Visit visit, const HoleVisitor& visit_hole = {}) const {
    const auto visit_block = [&](std::string_view bytes) {
      for (ByteReader in(bytes); !in.at_end() && in.rest().front() != 0;) visit(in.little<std::uint8_t>(), in);
    };
    for_each_block(stream, visit_block, visit_hole);
  }

  template <class Visit>
  void for_each_event(std::uint32_t stream, Visit visit, const HoleVisitor& visit_hole = {}) const {
    Event event;
    auto amendment = amendments_.lower_bound({stream, 0});
    std::uint64_t nth = 0;
    const auto visit_record = [&](std::uint8_t tag, ByteReader& in) {
      read_event(static_cast<layout::Event>(tag), in, event);
      bool is_kept = true;
      for (; amendment != amendments_.end() && amendment->first == std::pair(stream, nth); ++amendment) {
        is_kept = is_kept && amendment->second;
        if (amendment->second) visit(*amendment->second);
      }
      ++nth;
      if (is_kept) visit(event);
    };
    for_each_record(stream, visit_record, [&](const Hole& hole, const StreamSums& all) {
      event.tick = hole.end;
      event.counted_tick = hole.counted;
      if (visit_hole) visit_hole(hole, all);
    });
  }

 private:
  struct Block {
    std::uint64_t offset;
    layout::BlockHeader header;
    std::size_t size;  // with the header, as far as the file has it
    std::uint64_t nth;
  };

  void find_blocks(const File& file);
  void read_sums(std::uint32_t stream, const File& file);
  std::string_view records_of(const Block& block, bool is_last, const File& file, std::string& room) const;
  void for_each_block(std::uint32_t stream, const std::function<void(std::string_view)>& visit,
                      const HoleVisitor& visit_hole) const;

  std::string name_;
  std::shared_ptr<File> copy_;  // of a pipe or a compressed file
  std::map<std::uint32_t, std::vector<Block>> blocks_;
  std::map<std::uint32_t, StreamSums> sums_;
  std::multimap<std::pair<std::uint32_t, std::uint64_t>, std::optional<Event>> amendments_;
  std::uint64_t end_ = 0;  // of its last block
  std::uint8_t version_ = 0;
  bool is_closed_ = false;
  bool is_cut_ = false;
};

}  // namespace ranksight::recording
