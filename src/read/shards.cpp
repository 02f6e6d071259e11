#include "read/shards.hpp"

#include <optional>
#include <vector>

#include "base/text.hpp"

namespace ranksight {
namespace {

struct ShardSlot {
  std::vector<char> buffer;
  std::uint64_t offset = 0;
  std::size_t size = 0;
  std::unique_ptr<ShardParser> parser;

  std::span<char> room(std::size_t wanted) {
    if (buffer.size() < wanted + shard_padding) buffer.resize(wanted + shard_padding);
    return {buffer.data(), wanted};
  }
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
class LineShard final : public ShardParser {
 public:
  LineShard(std::unique_ptr<ShardParser> parser, LineSeam& seam) : parser_(std::move(parser)), seam_(seam) {}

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

 private:
  std::unique_ptr<ShardParser> parser_;
  LineSeam& seam_;
  std::string_view head_;
  std::string_view lines_;
  std::string_view tail_;
};

}  // namespace

void read_shards(const Input& input, Reading& reading, const MakeShardParser& make_parser) {
  const std::optional<File> file = input.is_plain() ? std::optional(File::open(input.path())) : std::nullopt;
  const std::shared_ptr<ByteStream> stream = file ? nullptr : input.stream();
  std::vector<ShardSlot> slots(pipeline_slots());
  std::uint64_t position = 0;  // in the file as it is stored

  const auto take = [&](std::size_t index) {
    ShardSlot& slot = slots[index];
    slot.offset = position;
    if (file) {
      slot.size = std::min<std::uint64_t>(reading.shard_bytes, input.stored_size() - position);
      position += slot.size;
    } else {
      slot.size = stream->read(slot.room(reading.shard_bytes));
      position = input.is_pipe() ? position + slot.size : stream->stored_position();
    }
    reading.progress.advance(position - slot.offset);
    return slot.size > 0;
  };
  const auto prepare = [&](std::size_t index) {
    ShardSlot& slot = slots[index];
    if (file) slot.size = file->read_at(slot.offset, slot.room(slot.size));
    if (!slot.parser) slot.parser = make_parser();
    slot.parser->parse({slot.buffer.data(), slot.size});
  };
  run_pipeline({take, prepare, [&](std::size_t index) { slots[index].parser->stitch(); },
                [&](std::size_t index) { slots[index].parser->deliver(); }});
  if (stream) input.report_damage(*stream, reading.trace.diagnostics);
}

void read_line_shards(const Input& input, Reading& reading, const MakeShardParser& make_parser) {
  LineSeam seam(make_parser());
  read_shards(input, reading, [&] { return std::make_unique<LineShard>(make_parser(), seam); });
  seam.flush();
}

}  // namespace ranksight
