#include "read/chrome/document.hpp"

#include "read/chrome/batch_parts.hpp"
#include "read/chrome/boundaries.hpp"
#include "read/chrome/repair.hpp"
#include "read/flaws.hpp"
#include "read/shards.hpp"

namespace ranksight::chrome {
namespace {

constexpr Flaw repaired_event{"repaired_record", "damaged event",
                              "kept, with its unescaped quotes, backslashes or bytes taken as text"};

// Reads the document from start to end, an event at a time. Since it knows where it is, it can tell when a shard that
// was parsed on a guess may take the place of that work.
class Document {
 public:
  Document(PerWorker<EventParser>& parsers, TraceFile& file) : parsers_(parsers), file_(file) {}

  void feed(std::string_view text) {
    pending_ += text;
    if (pending_.size() >= next_try_) advance(false);
  }

  bool is_between_events() const { return in_events_ && pending_.empty(); }

  void accept(EventBatch& batch) {
    is_skipping_ = false;
    file_.add(batch, envelope_.header());
  }

  void finish() {
    advance(true);
    if (is_cut_ || envelope_.is_open()) file_.note(flaws::cut_file);
    file_.finish(envelope_.header());
  }

 private:
  static constexpr std::size_t cheap_to_rescan = std::size_t{64} * 1024;

  void advance(bool is_last) {
    std::string_view rest = pending_;
    while (!rest.empty()) {
      if (!in_events_) {
        skip_envelope(rest);
      } else if (!take_element(rest, is_last)) {
        break;
      }
    }
    pending_.erase(0, pending_.size() - rest.size());
    next_try_ = pending_.size() > cheap_to_rescan ? 2 * pending_.size() : 0;
    flush();
  }

  void skip_envelope(std::string_view& rest) {
    flush();
    const Envelope::Stop stop = envelope_.skip(rest);
    in_events_ = stop != Envelope::Stop::none;
    if (stop != Envelope::Stop::lone_event) return;
    pending_.replace(0, pending_.size() - rest.size(), envelope_.opening());
    rest = pending_;
  }

  // False if more text is needed.
  bool take_element(std::string_view& rest, bool is_last) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(separators)));
    if (rest.empty()) return false;
    if (rest.front() == ']') {
      rest.remove_prefix(1);
      in_events_ = false;
      return true;
    }
    const std::string_view window = rest.substr(0, longest_event);
    const bool is_full = window.size() == longest_event;
    const ObjectScan scan = rest.front() == '{' ? scan_object(window) : ObjectScan{ObjectScan::Outcome::damaged};
    if (scan.outcome == ObjectScan::Outcome::whole && parsers_.local().parse(rest.substr(0, scan.size), batch_)) {
      rest.remove_prefix(scan.size);
      is_skipping_ = false;
      return true;
    }
    const bool is_cut = scan.outcome == ObjectScan::Outcome::cut;
    if (is_cut && !is_last && !is_full) return false;
    const std::optional<std::size_t> size = end_of_damage(window, is_last || is_full);
    if (!size) return false;
    if (is_cut && *size == rest.size() && !is_full) {
      is_cut_ = true;
    } else if (!is_skipping_) {
      salvage(rest.substr(0, *size));
    }
    is_skipping_ = *size == longest_event;
    rest.remove_prefix(*size);
    return true;
  }

  void salvage(std::string_view text) {
    EventParser& parser = parsers_.local();
    text = text.substr(0, text.find_last_not_of(separators) + 1);
    const std::size_t before = batch_.events.size();
    const bool parses = text.starts_with('{') && text.ends_with('}') &&
                        parser.parse(with_strings_escaped(text, parser), batch_) && batch_.events.size() > before;
    if (!parses) {
      file_.note(flaws::damaged_record);
    } else if (batch_.events.back().phase != unusable) {
      file_.note(repaired_event);
    }
  }

  void flush() {
    if (!batch_.events.empty()) file_.add(batch_, envelope_.header());
    batch_.clear();
  }

  PerWorker<EventParser>& parsers_;
  TraceFile& file_;
  Envelope envelope_;
  EventBatch batch_;
  std::string pending_;       // starts where an event should
  std::size_t next_try_ = 0;  // the size at which it is looked at again
  bool in_events_ = false;
  bool is_skipping_ = false;  // the rest of something too long, which has been counted
  bool is_cut_ = false;
};

class GuessingShard final : public SharedShardParser {
 public:
  GuessingShard(PerWorker<EventParser>& parsers, Document& document, TraceFile& file)
      : parsers_(parsers), document_(document), file_(file) {}

  void parse(std::string_view text) override {
    parsed_by_ = readers_.index();
    events_ = guess_events(text);
    head_ = {text.data(), events_.data()};
    tail_ = text.substr(head_.size() + events_.size());
    parse_events();
  }

  void write_parts(std::span<std::string> parts) override {
    for (std::string& part : parts) {
      ByteWriter out(part);
      out.varints(parsed_by_, is_parsed_ ? 1U : 0U);
      out.text(head_);
      out.text(tail_);
    }
    write_batch_parts(batch_, file_, parts);
  }

  void adopt(std::string_view part) override {
    ByteReader in(part);
    parsed_by_ = in.varint();
    is_parsed_ = in.varint() != 0;
    head_ = in.text();
    tail_ = in.text();
    read_batch_part(in, adopted_);
  }

  void stitch() override {
    document_.feed(head_);
    const bool is_right = is_parsed_ && document_.is_between_events();
    const bool needs_all = !is_right || !file_.can_take_parts();
    if (needs_all) share_events();
    if (is_right) {
      document_.accept(needs_all || parsed_by_ == readers_.index() ? batch_ : adopted_);
    } else {
      document_.feed(events_);
    }
    document_.feed(tail_);
  }

 private:
  void parse_events() {
    batch_.clear();
    is_parsed_ = !events_.empty() && parsers_.local().parse_padded(events_, batch_);
  }

  // Every process then has the shard as if it had parsed it.
  void share_events() {
    readers_.share(parsed_by_, events_, [this](std::string_view text) {
      events_ = std::string_view(shared_.assign(text).append(shard_padding, '\0')).substr(0, text.size());
      parse_events();
    });
  }

  PerWorker<EventParser>& parsers_;
  Document& document_;
  TraceFile& file_;
  const Readers& readers_ = file_.readers();
  std::size_t parsed_by_ = 0;
  EventBatch batch_;
  EventBatch adopted_;
  std::string shared_;
  std::string_view head_;
  std::string_view events_;
  std::string_view tail_;
  bool is_parsed_ = false;
};

}  // namespace

void read_document(const Input& input, Reading& reading, PerWorker<EventParser>& parsers, TraceFile& file) {
  Document document(parsers, file);
  read_shards(input, reading, file.readers(), [&] { return std::make_unique<GuessingShard>(parsers, document, file); });
  document.finish();
}

}  // namespace ranksight::chrome
