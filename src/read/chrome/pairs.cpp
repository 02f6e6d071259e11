#include "read/chrome/pairs.hpp"

#include "base/bytes.hpp"
#include "model/limits.hpp"
#include "read/flaws.hpp"

namespace ranksight::chrome {
namespace {

constexpr std::size_t most_new_texts = std::size_t{1} << 20U;
constexpr std::size_t states_at_once = 4096;
constexpr std::size_t most_open_spans = 1024;  // with one id

// The members of both objects, either of which may be missing.
std::string merged_objects(std::string one, const std::string& other) {
  if (one.empty() || other.empty() || one == other) return one.empty() ? other : one;
  one.back() = ',';
  return one.append(other, 1);
}

}  // namespace

Pairs::Pairs(Reading& reading, LaneSorter& sorter)
    : reading_(reading),
      sorter_(sorter),
      calls_(reading.workspace, reading.workspace.memory / 6),
      spans_(reading.workspace, reading.workspace.memory / 16),
      old_texts_(reading.workspace) {}

std::uint64_t Pairs::keep(std::string_view name, std::string_view values) {
  if (name.empty() && values.empty()) return 0;
  const std::scoped_lock lock(mutex_);
  if (new_texts_.size() > most_new_texts) {
    old_size_ = old_texts_.append(new_texts_) + new_texts_.size();
    new_texts_.clear();
  }
  const std::uint64_t at = old_size_ + new_texts_.size();
  ByteWriter out(new_texts_);
  out.little(pack(static_cast<std::uint32_t>(name.size()), static_cast<std::uint32_t>(values.size())));
  new_texts_.append(name).append(values);
  return at;
}

Pairs::Texts Pairs::texts_of(const Mark& mark) const {
  if (mark.texts_at == 0) return {};
  const auto read = [this](std::uint64_t at, std::size_t size) {
    if (at >= old_size_) return new_texts_.substr(at - old_size_, size);
    std::string bytes(size, '\0');
    old_texts_.read(at, bytes);
    return bytes;
  };
  const auto sizes = load_little<std::uint64_t>(read(mark.texts_at, sizeof(std::uint64_t)).data());
  const std::size_t name_size = sizes >> 32U;
  const std::string both = read(mark.texts_at + sizeof sizes, name_size + static_cast<std::uint32_t>(sizes));
  return {both.substr(0, name_size), both.substr(name_size)};
}

void Pairs::add(std::size_t file, std::span<const Mark> calls, std::span<const Mark> spans) {
  const std::scoped_lock lock(mutex_);
  for (const Mark& mark : calls) calls_.append(raw(mark.lane), mark);
  for (const Mark& mark : spans) spans_.append(file, mark);
}

void Pairs::seal() {
  calls_.seal();
  spans_.seal();
}

void Pairs::annotate(AnnotationKind kind, const Mark& begin, const Mark& end) {
  if (begin.lane == foreign_lane) return;
  const Texts texts = texts_of(begin);
  const std::string values = merged_objects(texts.values, texts_of(end).values);
  const LaneAnnotation annotation{begin.lane, {begin.time, end.time, kind, 0, texts.name, values}};
  sorter_.annotate({&annotation, 1});
}

void Pairs::pair_calls(LaneId lane, Time last, const Place& place) {
  std::vector<Mark> open;
  std::vector<LaneState> states;
  const auto close = [&](const Mark& end) {
    const Mark& begin = open.back();
    states.push_back(
        {lane, {begin.time, end.time, FunctionId{begin.name}, static_cast<std::uint32_t>(open.size() - 1)}});
    if (begin.texts_at != 0 || end.texts_at != 0) annotate(AnnotationKind::details, begin, end);
    open.pop_back();
    if (states.size() < states_at_once) return;
    sorter_.add(states);
    states.clear();
  };
  std::uint64_t stray_ends = 0;
  for (auto marks = calls_.drain(raw(lane)); const Mark* mark = marks.current(); marks.advance()) {
    if (!mark->is_end) {
      open.push_back(*mark);
      depth_limit.check(open.size());
    } else if (open.empty()) {
      ++stray_ends;
    } else {
      close(*mark);
    }
  }
  if (stray_ends > 0) reading_.trace.diagnostics.note(flaws::stray_end, place, stray_ends);
  if (!open.empty()) reading_.trace.diagnostics.note(flaws::unclosed_state, place, open.size());
  while (!open.empty()) close({.time = last});
  sorter_.add(states);
}

// No flaw is counted here, since only some commands read spans and all give the same warnings.
void Pairs::pair_spans(std::size_t file, Time last) {
  std::vector<Mark> open;
  const auto close_all = [&] {
    for (const Mark& begin : open) annotate(AnnotationKind::async_span, begin, {.time = last});
    open.clear();
  };
  for (auto marks = spans_.drain(file); const Mark* mark = marks.current(); marks.advance()) {
    if (!open.empty() && (open.back().id != mark->id || open.size() > most_open_spans)) close_all();
    if (!mark->is_end) {
      open.push_back(*mark);
      continue;
    }
    const auto begin = std::ranges::find_if(open.rbegin(), open.rend(),
                                            [&](const Mark& one) { return mark->name == 0 || one.name == mark->name; });
    if (begin == open.rend()) continue;
    annotate(AnnotationKind::async_span, *begin, *mark);
    open.erase(std::next(begin).base());
  }
  close_all();
}

}  // namespace ranksight::chrome
