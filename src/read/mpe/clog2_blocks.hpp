// The records of a CLOG-2 file.
#pragma once

#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/file.hpp"

namespace ranksight::mpe {

struct Preamble {
  static constexpr std::size_t stored_size = 1024;

  std::int32_t block_size = 0;
  std::int32_t world_size = 0;
  std::int32_t thread_count = 0;
  std::int32_t first_known_event = 0;
  std::int32_t first_user_event = 0;
  std::int32_t first_user_solo_event = 0;
  std::uint64_t blocks_end = 0;  // 0 if the preamble does not tell
};

// Throws Error. `name` stands for the file.
Preamble read_preamble(const File& file, const std::string& name);

enum class RecordType : std::uint8_t {
  end_of_log,
  end_of_block,
  state_definition,
  event_definition,
  constant,
  bare_event,
  event_with_data,
  message,
  collective,
  communicator,
  source_location,
  clock_shift,
};

// All its bytes are there.
struct Record {
  static constexpr std::size_t head_size = 24;

  double seconds() const { return load_big<double>(bytes); }
  std::int32_t communicator() const { return load_big<std::int32_t>(bytes + 8); }
  std::int32_t rank() const { return load_big<std::int32_t>(bytes + 12); }
  std::int32_t thread() const { return load_big<std::int32_t>(bytes + 16); }

  // These count from the start of the body.
  std::int32_t integer(std::size_t index) const { return load_big<std::int32_t>(bytes + head_size + 4 * index); }
  std::string_view part(std::size_t offset, std::size_t size) const { return {bytes + head_size + offset, size}; }

  const char* bytes;
  RecordType type;
};

class Blocks {
 public:
  Blocks(const File& file, const Preamble& preamble);

  std::uint64_t count() const { return (end_ - Preamble::stored_size + block_size_ - 1) / block_size_; }
  std::uint64_t offset_of(std::uint64_t block) const { return Preamble::stored_size + block * block_size_; }

  struct Outcome {
    bool is_cut = true;
    std::vector<std::uint64_t> damaged_blocks{};  // of which only the records before the damage were visited
  };

  // Calls `begin_block(block)`, then `visit(record)` for its records, from block `first` to the end of the log.
  template <class BeginBlock, class Visit>
  Outcome read(std::uint64_t first, const BeginBlock& begin_block, const Visit& visit) {
    Outcome outcome{.is_cut = !is_whole_};
    for (std::uint64_t block = first; block < count(); ++block) {
      begin_block(block);
      const std::string_view bytes = load(block);
      const Ending ending = visit_records(bytes, visit);
      // A block of zeros reads as the end of the log.
      if (ending == Ending::log && (!is_whole_ || block + 1 == count())) {
        outcome.is_cut = false;
        break;
      }
      const bool is_at_cut = ending == Ending::bytes && bytes.size() < block_size_;
      if (ending != Ending::block && !is_at_cut) outcome.damaged_blocks.push_back(block);
    }
    return outcome;
  }

 private:
  enum class Ending : std::uint8_t { log, block, bytes, unknown_type };

  template <class Visit>
  static Ending visit_records(std::string_view bytes, const Visit& visit) {
    static constexpr std::array<std::uint8_t, 12> body_sizes = {0, 0, 112, 104, 40, 8, 40, 24, 16, 48, 48, 8};
    while (bytes.size() >= Record::head_size) {
      const auto type = load_big<std::uint32_t>(&bytes[20]);
      if (type >= body_sizes.size()) return Ending::unknown_type;
      if (type <= raw(RecordType::end_of_block)) return type == 0 ? Ending::log : Ending::block;
      const std::size_t size = Record::head_size + body_sizes[type];
      if (size > bytes.size()) break;
      visit(Record{bytes.data(), static_cast<RecordType>(type)});
      bytes.remove_prefix(size);
    }
    return Ending::bytes;
  }

  std::string_view load(std::uint64_t block);

  const File& file_;
  std::uint64_t block_size_;
  bool is_whole_;  // the file reaches as far as its preamble says
  std::uint64_t end_;
  std::vector<char> buffer_;
};

}  // namespace ranksight::mpe
