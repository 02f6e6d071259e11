#include "read/chrome/batch_parts.hpp"

namespace ranksight::chrome {
namespace {

// Numbers anew the names or threads that one part uses. Each is written out where it first comes.
class Renumbering {
 public:
  explicit Renumbering(std::size_t known) : numbers_(known) {}

  // Returns whether it is new.
  bool apply(std::uint32_t& number) {
    std::uint32_t& after = numbers_[number];
    const bool is_new = after == 0;
    if (is_new) {
      used_.push_back(number);
      after = static_cast<std::uint32_t>(used_.size());
    }
    number = after - 1;
    return is_new;
  }

  void clear() {
    for (const std::uint32_t number : used_) numbers_[number] = 0;
    used_.clear();
  }

 private:
  std::vector<std::uint32_t> numbers_;  // 1 more than the new one
  std::vector<std::uint32_t> used_;
};

class PartWriter {
 public:
  explicit PartWriter(const EventBatch& batch)
      : batch_(batch), names_(batch.known->names.size()), threads_(batch.known->threads.size()) {}

  void write(std::span<const std::uint32_t> events, std::string& part) {
    ByteWriter out(part);
    out.varint(batch_.extras.empty() ? 0 : 1);
    for (const std::uint32_t index : events) write_event(index, out);
    names_.clear();
    threads_.clear();
  }

 private:
  void write_event(std::uint32_t index, ByteWriter& out) {
    const Event& event = batch_.events[index];
    Event sent = event;
    const bool is_usable = event.phase != unusable;
    const bool has_new_name = is_usable && names_.apply(sent.name);
    const bool has_new_thread = is_usable && threads_.apply(sent.thread);
    out.little(sent);
    if (has_new_name) out.text(batch_.known->names[event.name].text);
    if (has_new_thread) {
      out.text(batch_.known->threads[event.thread].pid);
      out.text(batch_.known->threads[event.thread].tid);
    }
    if (event.link != 0) out.little(batch_.links[event.link - 1]);
    if (batch_.extras.empty()) return;
    const Extras& extras = batch_.extras[index];
    out.little(extras.id);
    out.text(std::string_view(batch_.values).substr(extras.values_at, extras.values_size));
  }

  const EventBatch& batch_;
  Renumbering names_;
  Renumbering threads_;
};

}  // namespace

void write_batch_parts(EventBatch& batch, TraceFile& file, std::span<std::string> parts) {
  std::vector<std::vector<std::uint32_t>> by_process(parts.size());
  for (std::uint32_t index = 0; index < batch.events.size(); ++index) {
    const std::uint32_t reader = file.sole_reader_of(batch.events[index], batch);
    if (reader != no_reader) {
      by_process[reader].push_back(index);
      continue;
    }
    for (std::vector<std::uint32_t>& events : by_process) events.push_back(index);
  }
  PartWriter writer(batch);
  for (std::size_t process = 0; process < parts.size(); ++process) {
    if (process != file.readers().index()) writer.write(by_process[process], parts[process]);
  }
}

void read_batch_part(ByteReader& in, EventBatch& batch) {
  batch.clear();
  EventBatch::Known& known = *batch.known;
  known.names.clear();
  known.threads.clear();
  const bool has_extras = in.varint() != 0;
  while (!in.at_end()) {
    Event& event = batch.events.emplace_back(in.little<Event>());
    const bool is_usable = event.phase != unusable;
    if (is_usable && event.name == known.names.size()) known.names.push_back({std::string(in.text())});
    if (is_usable && event.thread == known.threads.size())
      known.threads.push_back({std::string(in.text()), std::string(in.text())});
    if (event.link != 0) {
      batch.links.push_back(in.little<GpuLink>());
      event.link = static_cast<std::uint32_t>(batch.links.size());
    }
    if (!has_extras) continue;
    const auto id = in.little<std::uint64_t>();
    const std::string_view values = in.text();
    batch.extras.push_back({id, batch.values.size(), values.size()});
    batch.values += values;
  }
}

}  // namespace ranksight::chrome
