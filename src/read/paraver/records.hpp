// The lines of a trace, as numbers.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ranksight::paraver {

enum class RecordKind : std::uint8_t { header, state, event, message, damaged, cut };

struct Record {
  RecordKind kind;
  std::uint32_t line;   // within the shard, from 0
  std::uint32_t first;  // of its numbers, which start at its CPU
  std::uint32_t count;
  std::uint32_t messages_before;  // within the shard

  bool is_of_thread() const {
    return kind == RecordKind::state || kind == RecordKind::event || kind == RecordKind::message;
  }
};

// Which of so many processes has the thread at a CPU, application, task and thread.
inline std::uint32_t reader_of(std::span<const std::uint64_t> place, std::size_t processes) {
  return processes == 1
             ? 0
             : static_cast<std::uint32_t>(place[1] + place[2] + place[3]) % static_cast<std::uint32_t>(processes);
}

// The records of one shard. Comments, blank lines and communicators are left out.
struct Records {
  void parse(std::string_view text);

  // For each process but this one: the records of its threads, and those that concern all.
  void write_parts(std::span<std::string> parts, std::size_t own) const;
  void adopt(std::string_view part);

  std::span<const std::uint64_t> numbers_of(const Record& record) const {
    return std::span(numbers).subspan(record.first, record.count);
  }

  std::vector<Record> records;
  std::vector<std::uint64_t> numbers;
  std::string_view header;  // the first header's line
  std::uint32_t lines = 0;
  std::uint32_t messages = 0;
};

}  // namespace ranksight::paraver
