#include "store/stored_recording.hpp"

#include "model/recorded.hpp"

namespace ranksight {
namespace {

constexpr std::string_view recorded_tag = "RECD";
constexpr std::string_view pauses_tag = "PAUS";
constexpr std::string_view waits_tag = "WAIT";

Rank read_stored_rank(ByteReader& in) { return in.below<Rank>(std::uint64_t{std::numeric_limits<Rank>::max()} + 1); }

void write_rank_list(const std::vector<Rank>& ranks, ByteWriter& out) {
  out.varint(ranks.size());
  for (const Rank rank : ranks) out.varint(static_cast<std::uint64_t>(rank));
}

std::vector<Rank> read_rank_list(ByteReader& in) {
  std::vector<Rank> ranks;
  for (std::uint64_t left = in.varint(); left > 0; --left) ranks.push_back(read_stored_rank(in));
  return ranks;
}

void write_pauses(const Recorded& recorded, ContainerWriter& writer) {
  if (recorded.pauses.empty() && recorded.start_up_end == 0) return;
  std::string bytes;
  ByteWriter out(bytes);
  out.varint(recorded.is_paused_alike ? 1 : 0);
  out.varint(static_cast<std::uint64_t>(recorded.start_up_end));
  for (const auto& [rank, begin, end] : recorded.pauses) {
    for (const Time number : {Time{rank}, begin, end}) out.varint(static_cast<std::uint64_t>(number));
  }
  writer.add_section(pauses_tag, bytes);
}

void read_pauses(ByteReader in, Recorded& recorded) {
  recorded.is_paused_alike = in.varint() != 0;
  recorded.start_up_end = in.below<Time>(time_limit + 1);
  while (!in.at_end())
    recorded.pauses.push_back({read_stored_rank(in), in.below<Time>(time_limit + 1), in.below<Time>(time_limit + 1)});
}

void write_waits(const Recorded& recorded, ContainerWriter& writer) {
  if (recorded.standstills.empty()) return;
  std::string bytes;
  ByteWriter out(bytes);
  for (const Standstill& standstill : recorded.standstills) {
    out.varint(standstill.is_blocked ? 1 : 0);
    out.varint(standstill.tags.size());
    for (const std::uint64_t tag : standstill.tags) out.varint(tag);
    out.varint(standstill.strays.size());
    for (const auto& [from, tag] : standstill.strays) {
      out.varint(static_cast<std::uint64_t>(from));
      out.varint(tag);
    }
  }
  writer.add_section(waits_tag, bytes);
}

void read_waits(ByteReader in, Recorded& recorded) {
  for (Standstill& standstill : recorded.standstills) {
    standstill.is_blocked = in.varint() != 0;
    for (std::uint64_t left = in.varint(); left > 0; --left) standstill.tags.push_back(in.varint());
    for (std::uint64_t left = in.varint(); left > 0; --left)
      standstill.strays.push_back({read_stored_rank(in), in.varint()});
  }
}

}  // namespace

void write_recorded(const Trace& trace, const StoredIds& ids, ContainerWriter& writer) {
  if (!trace.recorded) return;
  std::string bytes;
  ByteWriter out(bytes);
  out.varint(trace.recorded->paths.size());
  for (const auto& [rank, context, calls, cpu, heap] : trace.recorded->paths) {
    for (const std::uint64_t number : {static_cast<std::uint64_t>(rank), std::uint64_t{raw(ids.of(context))}, calls,
                                       static_cast<std::uint64_t>(cpu), heap ? *heap + 1 : 0}) {
      out.varint(number);
    }
  }
  for (const Standstill& standstill : trace.recorded->standstills) {
    out.varint(raw(standstill.state));
    for (const std::string* text : {&standstill.call, &standstill.place, &standstill.routine}) out.text(*text);
    write_rank_list(standstill.awaited, out);
    write_rank_list(standstill.ranks, out);
  }
  writer.add_section(recorded_tag, bytes);
  write_pauses(*trace.recorded, writer);
  write_waits(*trace.recorded, writer);
}

void read_recorded(const Container& container, Trace& trace) {
  const std::optional<std::string_view> bytes = container.section(recorded_tag);
  if (!bytes) return;
  const auto recorded = std::make_shared<Recorded>();
  container.decoding([&] {
    ByteReader in(*bytes);
    for (std::uint64_t left = in.varint(); left > 0; --left) {
      PathUse& use = recorded->paths.emplace_back(PathUse{
          read_stored_rank(in), in.below<ContextId>(trace.contexts.size()), in.varint(), in.below<Time>(time_limit)});
      if (const std::uint64_t heap = in.varint(); heap > 0) use.heap = heap - 1;
    }
    while (!in.at_end()) {
      recorded->standstills.push_back({in.below<Standstill::State>(raw(Standstill::State::aborted) + 1),
                                       std::string(in.text()), std::string(in.text()), std::string(in.text()),
                                       read_rank_list(in), read_rank_list(in)});
    }
    if (const std::optional<std::string_view> pauses = container.section(pauses_tag))
      read_pauses(ByteReader(*pauses), *recorded);
    if (const std::optional<std::string_view> waits = container.section(waits_tag))
      read_waits(ByteReader(*waits), *recorded);
  });
  trace.recorded = recorded;
}

}  // namespace ranksight
