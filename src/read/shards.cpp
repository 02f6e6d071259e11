#include "read/shards.hpp"

#include <optional>
#include <vector>

#include "base/text.hpp"

namespace ranksight {
namespace {

template <class Parser>
struct ShardSlot {
  std::vector<char> buffer;
  std::uint64_t offset = 0;
  std::size_t size = 0;
  std::unique_ptr<Parser> parser;

  std::span<char> room(std::size_t wanted) {
    if (buffer.size() < wanted + shard_padding) buffer.resize(wanted + shard_padding);
    return {buffer.data(), wanted};
  }
};

// Hands out the shards of an input in order.
class ShardSource {
 public:
  ShardSource(const Input& input, Reading& reading)
      : input_(input),
        reading_(reading),
        file_(input.is_plain() ? std::optional(File::open(input.path())) : std::nullopt),
        stream_(file_ ? nullptr : input.stream()) {}

  // One at a time. False at the end.
  template <class Parser>
  bool take(ShardSlot<Parser>& slot) {
    slot.offset = position_;
    if (file_) {
      slot.size = std::min<std::uint64_t>(reading_.shard_bytes, input_.stored_size() - position_);
      position_ += slot.size;
    } else {
      slot.size = stream_->read(slot.room(reading_.shard_bytes));
      position_ = input_.is_pipe() ? position_ + slot.size : stream_->stored_position();
    }
    reading_.progress.advance(position_ - slot.offset);
    return slot.size > 0;
  }

  // On any thread.
  template <class Parser>
  void parse(ShardSlot<Parser>& slot, const MakeParser<Parser>& make_parser) const {
    if (file_) slot.size = file_->read_at(slot.offset, slot.room(slot.size));
    if (!slot.parser) slot.parser = make_parser();
    slot.parser->parse({slot.buffer.data(), slot.size});
  }

  void report_damage() const {
    if (stream_) input_.report_damage(*stream_, reading_.trace.diagnostics);
  }

 private:
  const Input& input_;
  Reading& reading_;
  std::optional<File> file_;
  std::shared_ptr<ByteStream> stream_;
  std::uint64_t position_ = 0;  // in the file as it is stored
};

// Puts together the lines that cuts go through.
class LineSeam {
 public:
  explicit LineSeam(std::unique_ptr<ShardParser> parser) : parser_(std::move(parser)) {}

  void append(std::string_view part) {
    const bool ends_line = part.ends_with('\n');
    if (ends_line) part.remove_suffix(1);
    line_.append(part.substr(0, longest_line - line_.size()));
    if (!ends_line) return;
    line_ += '\n';
    flush();
  }

  void flush() {
    const std::size_t size = line_.size();
    line_.append(shard_padding, '\0');
    const std::string_view line(line_.data(), size);
    if (const std::string_view text = first_ ? without_byte_order_mark(line) : line; !text.empty()) {
      parser_->parse(text);
      parser_->stitch();
      parser_->deliver();
    }
    first_ = false;
    line_.clear();
  }

 private:
  std::unique_ptr<ShardParser> parser_;
  std::string line_;
  bool first_ = true;
};

// Hands the whole lines of a shard to its parser, and its two ends to the seam.
template <class Parser>
class LineShard : public Parser {
 public:
  LineShard(std::unique_ptr<Parser> parser, LineSeam& seam) : parser_(std::move(parser)), seam_(seam) {}

  void parse(std::string_view text) override {
    head_ = text.substr(0, text.find('\n') + 1);
    tail_ = text.substr(text.rfind('\n') + 1);
    lines_ = text.substr(head_.size(), text.size() - head_.size() - tail_.size());
    if (!lines_.empty()) parser_->parse(lines_);
  }

  void stitch() override {
    seam_.append(head_);
    if (!lines_.empty()) parser_->stitch();
    seam_.append(tail_);
  }

  void deliver() override {
    if (!lines_.empty()) parser_->deliver();
  }

 protected:
  std::unique_ptr<Parser> parser_;
  LineSeam& seam_;
  std::string_view head_;
  std::string_view lines_;
  std::string_view tail_;
};

class SharedLineShard final : public LineShard<SharedShardParser> {
 public:
  using LineShard::LineShard;

  // The ends come last, and their sizes after them, so that the parser's bytes need not move.
  void write_parts(std::span<std::string> parts) override {
    if (!lines_.empty()) parser_->write_parts(parts);
    for (std::string& part : parts) {
      ByteWriter out(part.append(head_).append(tail_));
      out.little(std::array{head_.size(), tail_.size()});
    }
  }

  void adopt(std::string_view part) override {
    using Sizes = std::array<std::size_t, 2>;
    part.remove_suffix(sizeof(Sizes));
    const auto [head_size, tail_size] = load_little<Sizes>(part.data() + part.size());
    lines_ = part.substr(0, part.size() - head_size - tail_size);
    head_ = part.substr(lines_.size(), head_size);
    tail_ = part.substr(lines_.size() + head_size);
    if (!lines_.empty()) parser_->adopt(lines_);
  }
};

}  // namespace

// In each round, every process parses as many shards in a row as it has slots.
class SharedRounds {
 public:
  SharedRounds(ShardSource& source, const Readers& readers, std::size_t slots,
               const MakeParser<SharedShardParser>& make_parser)
      : source_(source), team_(*readers.team_), make_parser_(make_parser), adopter_(make_parser()) {
    team_.broadcast(slots);  // hosts may differ in their cores
    slots_.resize(slots);
    parts_.resize(slots);
    received_.assign(team_.size(), std::vector<std::string>(slots));
  }

  void run() {
    for (bool goes_on = true; goes_on;) {
      goes_on = take_shards();
      parallel_for(slots_.size(), [this](std::size_t at) { write_parts(at); });
      // A shard at a time: small messages need no fresh memory.
      for (std::size_t at = 0; at < slots_.size(); ++at) {
        team_.exchange([&](std::size_t to) { return std::move(parts_[at][to]); },
                       [&](std::size_t from, std::string_view bytes) { received_[from][at].assign(bytes); });
      }
      for (std::size_t process = 0; process < team_.size(); ++process) stitch_shards_of(process);
      parallel_for(taken_, [this](std::size_t at) { slots_[at].parser->deliver(); });
    }
  }

 private:
  // False once the input has ended.
  bool take_shards() {
    taken_ = 0;
    for (std::size_t shard = 0; shard < team_.size() * slots_.size(); ++shard) {
      const bool is_own = shard / slots_.size() == team_.index();
      if (!source_.take(is_own ? slots_[taken_] : passed_over_)) return false;
      taken_ += is_own ? 1 : 0;
    }
    return true;
  }

  // Those of a slot without a shard are empty.
  void write_parts(std::size_t at) {
    parts_[at].assign(team_.size(), {});
    if (at >= taken_) return;
    source_.parse(slots_[at], make_parser_);
    for (std::string& part : parts_[at]) part.reserve(2 * slots_[at].size / team_.size());
    slots_[at].parser->write_parts(parts_[at]);
    for (std::string& part : parts_[at]) part.append(shard_padding, '\0');
  }

  void stitch_shards_of(std::size_t process) {
    if (process == team_.index()) {
      for (std::size_t at = 0; at < taken_; ++at) slots_[at].parser->stitch();
      return;
    }
    for (const std::string_view part : received_[process]) {
      if (part.empty()) break;
      adopter_->adopt(part.substr(0, part.size() - shard_padding));
      adopter_->stitch();
      adopter_->deliver();
    }
  }

  ShardSource& source_;
  Team& team_;
  const MakeParser<SharedShardParser>& make_parser_;
  std::unique_ptr<SharedShardParser> adopter_;
  std::vector<ShardSlot<SharedShardParser>> slots_;
  ShardSlot<SharedShardParser> passed_over_;
  std::size_t taken_ = 0;
  std::vector<std::vector<std::string>> parts_;     // by slot and process
  std::vector<std::vector<std::string>> received_;  // by process and slot
};

void read_shards(const Input& input, Reading& reading, const MakeParser<ShardParser>& make_parser) {
  ShardSource source(input, reading);
  std::vector<ShardSlot<ShardParser>> slots(pipeline_slots());
  run_pipeline({[&](std::size_t index) { return source.take(slots[index]); },
                [&](std::size_t index) { source.parse(slots[index], make_parser); },
                [&](std::size_t index) { slots[index].parser->stitch(); },
                [&](std::size_t index) { slots[index].parser->deliver(); }});
  source.report_damage();
}

void read_shards(const Input& input, Reading& reading, const Readers& readers,
                 const MakeParser<SharedShardParser>& make_parser) {
  if (readers.is_alone()) {
    read_shards(input, reading, make_parser);
    return;
  }
  ShardSource source(input, reading);
  // All wait for the slowest in each round, so a longer one evens out more. But each may be sent all of it.
  const std::size_t in_a_round = std::min<std::uint64_t>(reading.workspace.memory / 32 / reading.shard_bytes, 32);
  const std::size_t slots = in_a_round / readers.size();
  SharedRounds(source, readers, std::max(slots, pipeline_slots()), make_parser).run();
  if (readers.leads()) source.report_damage();
}

void read_line_shards(const Input& input, Reading& reading, const MakeParser<ShardParser>& make_parser) {
  LineSeam seam(make_parser());
  read_shards(input, reading, [&] { return std::make_unique<LineShard<ShardParser>>(make_parser(), seam); });
  seam.flush();
}

void read_line_shards(const Input& input, Reading& reading, const Readers& readers,
                      const MakeParser<SharedShardParser>& make_parser) {
  LineSeam seam(make_parser());
  read_shards(input, reading, readers, [&] { return std::make_unique<SharedLineShard>(make_parser(), seam); });
  seam.flush();
}

}  // namespace ranksight
