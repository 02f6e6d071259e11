#include "read/nsight/nvtx.hpp"

#include "read/flaws.hpp"
#include "read/secrets.hpp"

namespace ranksight::nsight {
namespace {

constexpr std::string_view nvtx_table = "NVTX_EVENTS";
constexpr int text_column = 6;
constexpr int json_column = 7;
constexpr int blob_column = 8;

// Of ENUM_NSYS_EVENT_TYPE. The second of each pair is from an NVTXT file.
constexpr bool is_mark(std::int64_t type) { return type == 34 || type == 65; }
constexpr bool is_range(std::int64_t type) { return type == 59 || type == 70 || type == 60 || type == 71; }

// PyTorch's emit_nvtx numbers each call of an operator: "aten::mm, seq = 12, op_id = 345".
std::string_view without_call_numbers(std::string_view text) {
  for (std::size_t at = text.find(','); at != std::string_view::npos; at = text.find(',', at + 1)) {
    for (const std::string_view label : {", op_id = ", ", seq = ", ", seq=", ", stashed seq", ", sizes = "}) {
      if (text.substr(at).starts_with(label)) return text.substr(0, at);
    }
  }
  return text;
}

std::string_view shown_name(std::string_view text) {
  const std::string_view name = before_secret(text);
  return name.empty() ? "(unnamed range)" : name;
}

}  // namespace

std::optional<FunctionId> NvtxReader::function_of(const Rows& rows, Cell text_id) {
  const auto intern = [&](std::string_view text) {
    const std::string_view name = without_call_numbers(text);
    return by_text_.get(name, [&] { return file_.trace.functions.intern(shown_name(name)); });
  };
  return text_id ? file_.function(text_id, registered_, intern) : intern(rows.bytes(text_column));
}

bool NvtxReader::add_event(const Rows& rows) {
  const auto [start, end, type, tid, last_tid, text_id] = rows.numbers<6>();
  if (type && !is_range(*type) && !is_mark(*type)) return true;
  const std::optional<Window> time = file_.window(start, end ? end : start);
  if (!time) return false;
  if (type && is_mark(*type)) {
    const std::string_view name = text_id ? file_.database.string(text_id).value_or("") : rows.bytes(text_column);
    file_.feed.annotate(file_.thread(tid).lane,
                        {time->begin, time->begin, AnnotationKind::instant, 0, before_secret(name)});
    return true;
  }
  const std::optional<FunctionId> function = function_of(rows, text_id);
  if (!function) return false;
  const Thread thread = file_.thread(tid);
  const std::string& name = file_.trace.functions[*function].name;
  if (last_tid && last_tid != tid) {
    file_.feed.annotate(thread.lane, {time->begin, time->end, AnnotationKind::async_span, 0, name});
  } else if (!end) {
    open_.push_back({thread.lane, {time->begin, time->begin, *function}});
    file_.file.session.cover(time->begin);
  } else {
    file_.feed.add_call(thread.lane, *time, *function, Layer::range);
    if (name.starts_with("nccl")) nccl_.add_call(thread, *time, name, rows.bytes(json_column), rows.bytes(blob_column));
  }
  return true;
}

void NvtxReader::read() {
  Rows rows = file_.database.rows(nvtx_table, {"start", "end", "eventType", "globalTid", "endGlobalTid", "textId",
                                               "text", "jsonText", "binaryData"});
  while (rows.next()) {
    if (!add_event(rows)) file_.note_damage(nvtx_table, rows);
  }
}

void NvtxReader::end_open_ranges() {
  for (const auto& [lane, range] : open_)
    file_.feed.add_call(lane, {range.begin, file_.file.session.last}, range.function, Layer::range);
  if (!open_.empty()) file_.trace.diagnostics.note(flaws::unclosed_state, file_.place(), open_.size());
}

}  // namespace ranksight::nsight
