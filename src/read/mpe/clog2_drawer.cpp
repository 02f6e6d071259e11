#include "read/mpe/clog2_drawer.hpp"

#include <fmt/format.h>

#include "read/flaws.hpp"
#include "read/mpe/colours.hpp"
#include "read/mpe/id_map.hpp"

namespace ranksight::mpe {
namespace {

constexpr Flaw damaged_block{"damaged_block", "damaged block", "of the log read only up to the damage"};
constexpr Flaw dropped_begin{"unclosed_state", "begin", "without an end dropped"};

constexpr std::int32_t no_event = -1;
constexpr std::int32_t send_event = -101;
constexpr std::int32_t receive_event = -102;

class KnowledgeLacking : public std::exception {};

class RecordDrawer {
 public:
  RecordDrawer(const Preamble& preamble, Definitions& definitions, Knowledge knowledge, Canvas& canvas,
               Reading& reading)
      : preamble_(preamble), definitions_(definitions), knowledge_(knowledge), canvas_(canvas), reading_(reading) {}

  void run(Blocks& blocks) {
    const auto begin_block = [&](std::uint64_t block) {
      block_offset_ = blocks.offset_of(block);
      reading_.progress.advance(static_cast<std::uint64_t>(preamble_.block_size));
    };
    const Blocks::Outcome outcome = blocks.read(0, begin_block, [this](const Record& record) { draw(record); });
    Diagnostics& diagnostics = reading_.trace.diagnostics;
    if (outcome.is_cut) diagnostics.note(flaws::cut_file, block_place(block_offset_));
    for (const std::uint64_t block : outcome.damaged_blocks) {
      diagnostics.note(damaged_block, block_place(blocks.offset_of(block)));
    }
    if (damaged_ > 0) diagnostics.note(flaws::damaged_record, block_place(first_damaged_block_), damaged_);
    for (const auto& [flaw, count] : {std::pair(dropped_begin, drop_open_states()),
                                      {flaws::stray_end, stray_ends_},
                                      {flaws::unknown_peer, unknown_peers_},
                                      {unnamed_category, unnamed_}}) {
      if (count > 0) diagnostics.note(flaw, {}, count);
    }
  }

 private:
  static constexpr std::size_t info_size = 32;

  struct Event {
    EventRole role;
    std::uint32_t first_event;
    Legend legend;
  };

  struct NumberedLine {
    Line line;
    std::uint32_t number;
  };

  struct Begin {
    Time time;
    std::uint32_t order;
    bool has_info;
    std::array<char, info_size> info;
  };

  // The begins of one state on one line that have not ended, oldest first.
  struct Open {
    const Line* line = nullptr;
    std::vector<Begin> begins;
  };

  static Place block_place(std::uint64_t offset) { return {0, offset, fmt::format("the block at byte {}", offset)}; }

  void require_complete_knowledge() const {
    if (knowledge_ == Knowledge::partial) throw KnowledgeLacking();
  }

  void skip() {
    if (damaged_++ == 0) first_damaged_block_ = block_offset_;
  }

  void draw(const Record& record) {
    if (record.type < RecordType::bare_event || record.type > RecordType::message) [[unlikely]] {
      if (knowledge_ == Knowledge::partial && Definitions::takes(record.type) && !definitions_.add(record)) {
        throw KnowledgeLacking();
      }
      return;
    }
    if (record.integer(0) == no_event) return;
    const NumberedLine* const line = is_valid_seconds(record.seconds()) ? line_of(record) : nullptr;
    if (!line) {
      skip();
    } else if (record.type == RecordType::message) {
      draw_message(record, line->line);
    } else {
      draw_event(record, *line);
    }
  }

  // Null if the record's is no line of this log.
  const NumberedLine* line_of(const Record& record) {
    const std::int64_t rank = record.rank();
    const std::int64_t thread = record.thread();
    if (rank < 0 || rank >= preamble_.world_size || thread < 0 || thread >= preamble_.thread_count) return nullptr;
    const std::int64_t id =
        (std::int64_t{record.communicator()} * preamble_.world_size + rank) * preamble_.thread_count + thread;
    const NumberedLine* const found = lines_.find(id);
    return found ? found : add_line(id, record);
  }

  const NumberedLine* add_line(std::int64_t id, const Record& record) {
    const Rank rank = world_rank(record.communicator(), record.rank());
    if (rank == no_rank) return nullptr;
    const Line line{canvas_.lane(rank, record.thread()), rank, static_cast<std::uint32_t>(record.communicator())};
    return &lines_.add(id, {line, static_cast<std::uint32_t>(lines_.values().size())});
  }

  Rank world_rank(std::int32_t communicator, std::int32_t rank) const {
    const Rank found = definitions_.world_rank(communicator, rank);
    if (found == no_rank) require_complete_knowledge();
    return found;
  }

  const Event& add_event(std::int32_t id) {
    const EventDefinition* const known = definitions_.event(id);
    if (!known) require_complete_knowledge();
    EventDefinition definition = known ? *known : definitions_.guess_event(id);
    const bool is_solo = definition.role == EventRole::solo;
    if (definition.name.empty()) {
      definition.name = fmt::format("{} {}", is_solo ? "event" : "state", definition.first_event);
      if (definition.role != EventRole::end) ++unnamed_;
    }
    Legend legend{.name = definition.name, .info = InfoLayout::of_format(definition.format)};
    if (!is_solo) legend = state_legend(reading_.trace, definition.name, x11_colour(definition.colour), legend.info);
    return events_.add(id, {definition.role, static_cast<std::uint32_t>(definition.first_event), std::move(legend)});
  }

  void draw_event(const Record& record, const NumberedLine& line) {
    const Event* const known = events_.find(record.integer(0));
    const Event& event = known ? *known : add_event(record.integer(0));
    const Time time = nanoseconds(record.seconds());
    const bool has_info = record.type == RecordType::event_with_data && reading_.needs.annotations;
    const std::string_view info = record.part(8, has_info ? info_size : 0);
    if (event.role == EventRole::solo) {
      canvas_.event(line.line, event.legend, time, info);
      return;
    }
    Open& open = open_[pack(line.number, event.first_event)];
    if (event.role == EventRole::end) {
      end_state(open.begins, line.line, event.legend, time, info);
      return;
    }
    open.line = &line.line;
    Begin& begin = open.begins.emplace_back();
    begin.time = time;
    begin.order = begin_count_++;
    begin.has_info = has_info;
    if (has_info) info.copy(begin.info.data(), info_size);
  }

  // The newest begin ends first, so a state can nest in itself.
  void end_state(std::vector<Begin>& begins, const Line& line, const Legend& legend, Time time, std::string_view info) {
    if (begins.empty()) {
      canvas_.cover(line, time);
      ++stray_ends_;
      return;
    }
    const Begin& begin = begins.back();
    if (info.empty() && begin.has_info) info = {begin.info.data(), info_size};
    if (time < begin.time) {
      skip();
    } else {
      canvas_.state(line, legend, begin.time, time, begin.order, info);
    }
    begins.pop_back();
  }

  std::uint64_t drop_open_states() {
    std::uint64_t count = 0;
    for (const auto& [key, open] : open_) {
      for (const Begin& begin : open.begins) canvas_.cover(*open.line, begin.time);
      count += open.begins.size();
    }
    return count;
  }

  void draw_message(const Record& record, const Line& line) {
    const std::int32_t event = record.integer(0);
    if (event != send_event && event != receive_event) {
      skip();
      return;
    }
    const Time time = nanoseconds(record.seconds());
    canvas_.cover(line, time);
    if (!reading_.needs.transfers) return;
    const Rank peer = world_rank(record.integer(1), record.integer(2));
    if (peer == no_rank) ++unknown_peers_;
    // Each side of an inter-communicator has its own id, and names the other's.
    canvas_.transfer({.time = time,
                      .began = time,
                      .bytes = static_cast<std::uint64_t>(std::max(record.integer(4), 0)),
                      .tag = static_cast<std::uint32_t>(record.integer(3)),
                      .lane = line.lane,
                      .peer = peer,
                      .communicator = std::min(line.communicator, static_cast<std::uint32_t>(record.integer(1))),
                      .operation = event == send_event ? Operation::send : Operation::receive});
  }

  Preamble preamble_;
  Definitions& definitions_;
  Knowledge knowledge_;
  Canvas& canvas_;
  Reading& reading_;
  IdMap<Event> events_;
  IdMap<NumberedLine> lines_;
  IntegerMap<Open> open_;
  std::uint32_t begin_count_ = 0;
  std::uint64_t block_offset_ = Preamble::stored_size;
  std::uint64_t first_damaged_block_ = 0;
  std::uint64_t damaged_ = 0;
  std::uint64_t stray_ends_ = 0;
  std::uint64_t unknown_peers_ = 0;
  std::uint64_t unnamed_ = 0;
};

}  // namespace

bool draw_records(Blocks& blocks, const Preamble& preamble, Definitions& definitions, Knowledge knowledge,
                  Canvas& canvas, Reading& reading) {
  try {
    RecordDrawer(preamble, definitions, knowledge, canvas, reading).run(blocks);
  } catch (const KnowledgeLacking&) {
    return false;
  }
  return true;
}

}  // namespace ranksight::mpe
