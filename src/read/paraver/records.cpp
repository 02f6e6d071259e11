#include "read/paraver/records.hpp"

#include <charconv>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "read/paraver/header.hpp"

namespace ranksight::paraver {
namespace {

// Of numbers joined by colons. Event values may be negative or past 64 bits; no such value is of use here.
bool append_numbers(std::string_view text, std::vector<std::uint64_t>& numbers) {
  const char* at = text.data();
  const char* const end = at + text.size();
  for (;; ++at) {
    while (at != end && is_blank(*at)) ++at;
    const bool negative = at != end && *at == '-';
    std::uint64_t number = std::numeric_limits<std::uint64_t>::max();
    const std::from_chars_result parsed = std::from_chars(negative ? at + 1 : at, end, number);
    if (parsed.ec == std::errc::invalid_argument) return false;
    numbers.push_back(negative ? std::numeric_limits<std::uint64_t>::max() : number);
    for (at = parsed.ptr; at != end && is_blank(*at);) ++at;
    if (at == end || *at != ':') return at == end;
  }
}

RecordKind kind_of(std::span<const std::uint64_t> numbers) {
  if (numbers.front() == 1 && numbers.size() == 8) return RecordKind::state;
  if (numbers.front() == 2 && numbers.size() >= 8 && numbers.size() % 2 == 0) return RecordKind::event;
  if (numbers.front() == 3 && numbers.size() == 15) return RecordKind::message;
  return RecordKind::damaged;
}

// Communicators, clock offsets and the obsolete records of global operations.
bool is_unused(std::string_view line) {
  return line.size() > 1 && contains("cid4", std::string(1, to_lower(line[0]))) &&
         trimmed(line.substr(1)).starts_with(':');
}

}  // namespace

void Records::parse(std::string_view text) {
  records.clear();
  numbers.clear();
  header = {};
  messages = 0;
  const bool ends_in_newline = text.ends_with('\n');
  for (lines = 0; !text.empty(); ++lines) {
    const std::size_t size = std::min(text.find('\n'), text.size() - 1) + 1;
    const std::string_view line = trimmed(text.substr(0, size));
    text.remove_prefix(size);
    const auto first = static_cast<std::uint32_t>(numbers.size());
    if (line.starts_with('#') && starts_header(line)) {
      if (header.empty()) header = line;
      records.push_back({RecordKind::header, lines, first, 0, messages});
    } else if (!line.empty() && !line.starts_with('#') && !is_unused(line)) {
      RecordKind kind =
          append_numbers(line, numbers) ? kind_of(std::span(numbers).subspan(first)) : RecordKind::damaged;
      if (kind == RecordKind::damaged && !ends_in_newline) kind = RecordKind::cut;
      Record& record = records.emplace_back(Record{kind, lines, first, 0, messages});
      if (record.is_of_thread()) record.count = static_cast<std::uint32_t>(numbers.size()) - ++record.first;
      messages += kind == RecordKind::message ? 1 : 0;
    }
  }
}

void Records::write_parts(std::span<std::string> parts, std::size_t own) const {
  for (std::string& part : parts) {
    ByteWriter out(part);
    out.varints(lines, messages);
    out.text(header);
  }
  for (const Record& record : records) {
    const std::span<const std::uint64_t> all = numbers_of(record);
    const auto send = [&](std::size_t process) {
      if (process == own) return;
      ByteWriter(parts[process]).little(record);
      parts[process].append(reinterpret_cast<const char*>(all.data()), all.size_bytes());
    };
    if (!record.is_of_thread()) {
      for (std::size_t process = 0; process < (record.kind == RecordKind::damaged ? 1 : parts.size()); ++process)
        send(process);
      continue;
    }
    const std::uint32_t reader = reader_of(all, parts.size());
    send(reader);
    if (record.kind != RecordKind::message) continue;
    if (const std::uint32_t other = reader_of(all.subspan(6), parts.size()); other != reader) send(other);
  }
}

void Records::adopt(std::string_view part) {
  ByteReader in(part);
  lines = static_cast<std::uint32_t>(in.varint());
  messages = static_cast<std::uint32_t>(in.varint());
  header = in.text();
  records.clear();
  numbers.resize(std::max(numbers.size(), part.size() / sizeof(std::uint64_t) + 1));
  for (std::uint32_t first = 0; !in.at_end(); first += records.back().count) {
    Record& record = records.emplace_back();
    std::memcpy(&record, in.bytes(sizeof record).data(), sizeof record);
    record.first = first;
    std::ranges::copy(in.bytes(record.count * sizeof(std::uint64_t)), reinterpret_cast<char*>(&numbers[first]));
  }
}

}  // namespace ranksight::paraver
