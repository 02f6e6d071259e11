#include "store/stored_recording.hpp"

#include "model/recorded.hpp"

namespace ranksight {
namespace {

constexpr std::string_view recorded_tag = "RECD";
constexpr std::string_view pauses_tag = "PAUS";
constexpr std::string_view waits_tag = "WAIT";
constexpr std::string_view dumped_tag = "DUMP";
constexpr std::string_view stacks_tag = "STCK";
constexpr std::string_view sums_tag = "SUMS";
constexpr std::string_view sources_tag = "SRCS";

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

template <class... Numbers>
void write_numbers(ByteWriter& out, Numbers... numbers) {
  (out.varint(static_cast<std::uint64_t>(numbers)), ...);
}

// All standstills have this part, or none has.
void write_dumped(const Recorded& recorded, ContainerWriter& writer) {
  std::string bytes;
  ByteWriter out(bytes);
  for (const Standstill& standstill : recorded.standstills) {
    if (!standstill.dumped) return;
    write_numbers(out, standstill.dumped->hold, standstill.dumped->sequence, standstill.dumped->has_failed);
    out.text(standstill.dumped->group);
    out.text(standstill.dumped->tensors);
  }
  if (!bytes.empty()) writer.add_section(dumped_tag, bytes);
}

void read_dumped(ByteReader in, Recorded& recorded) {
  for (Standstill& standstill : recorded.standstills) {
    DumpedCall& call = standstill.dumped.emplace(DumpedCall{});
    call.hold = in.below<DumpedCall::Hold>(raw(DumpedCall::Hold::unlisted) + 1);
    call.sequence = in.varint();
    call.has_failed = in.varint() != 0;
    call.group = in.text();
    call.tensors = in.text();
  }
}

std::vector<std::uint32_t> read_cores(ByteReader& in) {
  std::vector<std::uint32_t> cores;
  for (std::uint64_t left = in.varint(); left > 0; --left)
    cores.push_back(in.below<std::uint32_t>(std::uint64_t{1} << 32U));
  return cores;
}

// Each list is written in an order that does not depend on ids.
void write_stacks(const Trace& trace, const StoredIds& ids, ContainerWriter& writer) {
  if (!trace.recorded->has_stacks) return;
  std::string kinds(trace.functions.size(), '\0');
  for (std::uint32_t id = 0; id < kinds.size(); ++id)
    kinds[raw(ids.of(FunctionId{id}))] = static_cast<char>(trace.functions[FunctionId{id}].sampled);
  std::string bytes;
  ByteWriter out(bytes);
  out.text(kinds);
  for (const LaneId lane : trace.lanes.all()) {
    const Placement* const placement = trace.recorded->placement_of(lane);
    if (!placement) continue;
    out.varint(trace.lanes[lane].number);
    for (const auto* cores : {&placement->allowed, &placement->used}) {
      out.varint(cores->size());
      for (const std::uint32_t core : *cores) out.varint(core);
    }
    write_numbers(out, placement->without_core);
  }
  writer.add_section(stacks_tag, bytes);
}

void read_stacks(ByteReader in, Trace& trace, Recorded& recorded) {
  recorded.has_stacks = true;
  ByteReader kinds(in.text());
  for (std::uint32_t id = 0; id < trace.functions.size(); ++id)
    trace.functions.edit(FunctionId{id}).sampled = kinds.below<Sampled>(raw(Sampled::major) + 1);
  while (!in.at_end()) {
    recorded.placements.push_back(
        {in.below<LaneId>(trace.lanes.size()), read_cores(in), read_cores(in), in.below<Time>(time_limit + 1)});
  }
}

void write_sources(const Recorded& recorded, const StoredIds& ids, ContainerWriter& writer) {
  if (recorded.source_files.empty()) return;
  std::string bytes;
  ByteWriter out(bytes);
  out.varint(recorded.source_files.size());
  for (const auto& [path, built] : recorded.source_files) {
    out.text(path);
    write_numbers(out, std::clamp<Time>(built, 0, time_limit));
  }
  std::vector<LineTime> lines;
  lines.reserve(recorded.lines.size());
  for (const auto& [function, line, time] : recorded.lines) lines.push_back({ids.of(function), ids.of(line), time});
  std::ranges::sort(lines, {}, [](const LineTime& one) { return std::pair(one.function, one.line); });
  for (const auto& [function, line, time] : lines) write_numbers(out, function, line, time);
  writer.add_section(sources_tag, bytes);
}

void read_sources(ByteReader in, const Trace& trace, Recorded& recorded) {
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    const std::string path(in.text());
    recorded.source_files[path] = in.below<Time>(time_limit + 1);
  }
  while (!in.at_end()) {
    recorded.lines.push_back({in.below<FunctionId>(trace.functions.size()), in.below<SiteId>(trace.sites.size()),
                              in.below<Time>(time_limit + 1)});
  }
}

void write_sums(const Trace& trace, const StoredIds& ids, ContainerWriter& writer) {
  const Recorded& recorded = *trace.recorded;
  if (recorded.holes.empty()) return;
  std::string bytes;
  ByteWriter out(bytes);
  out.varint(recorded.holes.size());
  for (const auto& [rank, begin, end] : recorded.holes) write_numbers(out, rank, begin, end);
  std::vector<SummedPath> paths = recorded.path_sums;
  std::ranges::stable_sort(
      paths, {}, [&](const SummedPath& one) { return std::pair(trace.lanes[one.lane].number, ids.of(one.context)); });
  out.varint(paths.size());
  for (const SummedPath& one : paths) {
    write_numbers(out, trace.lanes[one.lane].number, ids.of(one.context), ids.of(one.site), one.calls, one.time,
                  one.messages, one.bytes, one.carried);
  }
  for (const auto& [row, amounts] : recorded.transfer_sums) {
    write_numbers(out, trace.lanes[row.lane].number, ids.of(row.context), ids.of(row.site), Time{row.peer} + 1,
                  row.operation, amounts.total, amounts.count, amounts.min, amounts.max);
  }
  writer.add_section(sums_tag, bytes);
}

void read_sums(ByteReader in, const Trace& trace, Recorded& recorded) {
  const auto time = [&] { return in.below<Time>(time_limit + 1); };
  const auto lane = [&] { return in.below<LaneId>(trace.lanes.size()); };
  const auto context = [&] { return in.below<ContextId>(trace.contexts.size()); };
  const auto site = [&] { return in.below<SiteId>(trace.sites.size()); };
  for (std::uint64_t left = in.varint(); left > 0; --left)
    recorded.holes.push_back({read_stored_rank(in), time(), time()});
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    recorded.path_sums.push_back(
        {lane(), context(), site(), in.varint(), time(), in.varint(), in.varint(), in.varint()});
  }
  while (!in.at_end()) {
    recorded.transfer_sums.push_back({{.lane = lane(),
                                       .context = context(),
                                       .site = site(),
                                       .peer = read_stored_rank(in) - 1,
                                       .operation = in.below<Operation>(raw(Operation::collective) + 1)},
                                      {in.varint(), in.varint(), in.varint(), in.varint()}});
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
  write_dumped(*trace.recorded, writer);
  write_stacks(trace, ids, writer);
  write_sums(trace, ids, writer);
  write_sources(*trace.recorded, ids, writer);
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
    if (const std::optional<std::string_view> dumped = container.section(dumped_tag))
      read_dumped(ByteReader(*dumped), *recorded);
    if (const std::optional<std::string_view> stacks = container.section(stacks_tag))
      read_stacks(ByteReader(*stacks), trace, *recorded);
    if (const std::optional<std::string_view> sources = container.section(sources_tag))
      read_sources(ByteReader(*sources), trace, *recorded);
    if (const std::optional<std::string_view> sums = container.section(sums_tag))
      read_sums(ByteReader(*sums), trace, *recorded);
  });
  trace.recorded = recorded;
}

}  // namespace ranksight
