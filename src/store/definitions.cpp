#include "store/definitions.hpp"

#include <algorithm>

#include "model/name_order.hpp"
#include "store/stored_fabric.hpp"
#include "store/stored_recording.hpp"

namespace ranksight {
namespace {

std::vector<SiteId> sites_by_name(const SiteTable& sites) {
  std::vector<SiteId> order;
  order.reserve(sites.size());
  for (std::uint32_t id = 0; id < sites.size(); ++id) order.push_back(SiteId{id});
  std::sort(order.begin() + 1, order.end(), [&](SiteId one, SiteId other) { return sites[one] < sites[other]; });
  return order;
}

// Calls write(id) for all ids but 0, in their stored order.
template <class Id, class Write>
void in_stored_order(std::uint32_t count, const StoredIds& ids, Write write) {
  std::vector<Id> order(count);
  for (std::uint32_t id = 0; id < count; ++id) order[raw(ids.of(Id{id}))] = Id{id};
  std::for_each(order.begin() + 1, order.end(), write);
}

template <class Write>
void write_section(ContainerWriter& writer, std::string_view tag, Write write) {
  std::string bytes;
  ByteWriter out(bytes);
  write(out);
  writer.add_section(tag, bytes);
}

// Calls read(in) until the section is used up. An absent section is an empty one.
template <class Read>
void read_entries(const Container& container, std::string_view tag, Read read) {
  container.decoding([&] {
    for (ByteReader in(container.section(tag).value_or("")); !in.at_end();) read(in);
  });
}

// Ids are positions, so an entry must be new.
template <class Id>
void expect_last(Id id, std::uint32_t size_before) {
  if (raw(id) != size_before) throw Malformed("a definition is repeated");
}

void write_lane(const Lane& lane, ByteWriter& out) {
  out.signed_varint(lane.rank);
  out.signed_varint(lane.thread);
  out.text(lane.name);
  out.varint(raw(lane.kind));
  out.text(lane.host);
  out.little(lane.extent.first);
  out.little(lane.extent.last);
}

Lane read_lane(ByteReader& in, std::uint32_t number) {
  Lane lane{static_cast<Rank>(in.signed_varint()),       in.signed_varint(),     std::string(in.text()),
            in.below<LaneKind>(raw(LaneKind::side) + 1), std::string(in.text()), number,
            {in.little<Time>(), in.little<Time>()}};
  if (!lane.extent.empty() && !(is_valid_time(lane.extent.first) && is_valid_time(lane.extent.last))) {
    throw Malformed("a time is out of range");
  }
  return lane;
}

void write_heap(const HeapReport& report, const StoredIds& ids, ByteWriter& out) {
  out.signed_varint(report.rank);
  out.text(report.host);
  out.text(report.text_before_figures);
  out.text(report.text_after_figures);
  out.varint(report.figures.size());
  for (const HeapFigure& figure : report.figures) {
    out.text(figure.label);
    out.varint(figure.is_peak ? 1 : 0);
    out.little(figure.bytes);
    out.little(figure.objects.value_or(-1));
  }
  std::vector<Allocations> allocations = report.allocations;
  std::ranges::stable_sort(allocations, {}, [&](const Allocations& one) { return ids.of(one.site); });
  out.varint(allocations.size());
  for (const auto& [site, internal, sizes] : allocations) {
    out.varint(raw(ids.of(site)));
    out.varint(internal ? 1 : 0);
    out.little(sizes.total);
    for (const std::uint64_t number : {sizes.count, sizes.min, sizes.max}) out.varint(number);
  }
}

HeapReport read_heap(ByteReader& in, const SiteTable& sites) {
  HeapReport report{.rank = static_cast<Rank>(in.signed_varint()), .host = std::string(in.text())};
  report.text_before_figures = in.text();
  report.text_after_figures = in.text();
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    report.figures.push_back({std::string(in.text()), in.varint() != 0, in.little<Int128>()});
    if (const auto objects = in.little<Int128>(); objects >= 0) report.figures.back().objects = objects;
  }
  for (std::uint64_t left = in.varint(); left > 0; --left) {
    report.allocations.push_back({in.below<SiteId>(sites.size()),
                                  in.varint() != 0,
                                  {in.little<Int128>(), in.varint(), in.varint(), in.varint()}});
  }
  return report;
}

void write_outline(const Trace& trace, ContainerWriter& writer) {
  write_section(writer, "RUN ", [&](ByteWriter& out) {
    out.text(trace.format);
    out.varint(raw(trace.timeline));
  });
  write_section(writer, "LANE", [&](ByteWriter& out) {
    for (const LaneId lane : trace.lanes.all()) write_lane(trace.lanes[lane], out);
  });
  write_section(writer, "GPUS", [&](ByteWriter& out) {
    for (const LaneId lane : trace.lanes.all()) {
      if (trace.lanes[lane].device == 0) continue;
      out.varint(trace.lanes[lane].number);
      out.signed_varint(trace.lanes[lane].device);
    }
  });
  write_section(writer, "WARN", [&](ByteWriter& out) {
    for (const Warning& warning : trace.diagnostics.warnings()) {
      out.text(warning.code);
      out.varint(warning.count);
      out.text(warning.text);
    }
  });
  if (!trace.time_tree) return;
  write_section(writer, "TREE", [&](ByteWriter& out) {
    out.little(trace.time_tree->begin);
    out.little(trace.time_tree->end);
    out.signed_varint(trace.time_tree->depth);
  });
}

}  // namespace

StoredIds::StoredIds(const Trace& trace)
    : functions_(positions_in(functions_by_name(trace))),
      contexts_(positions_in(contexts_by_name(trace))),
      sites_(positions_in(sites_by_name(trace.sites))) {}

void write_definitions(const Trace& trace, const StoredIds& ids, ContainerWriter& writer) {
  write_outline(trace, writer);
  write_fabric(trace, writer);
  write_recorded(trace, ids, writer);
  write_section(writer, "SITE", [&](ByteWriter& out) {
    in_stored_order<SiteId>(trace.sites.size(), ids, [&](SiteId id) {
      out.text(trace.sites[id].file);
      out.varint(trace.sites[id].line);
      out.text(trace.sites[id].detail);
    });
  });
  write_section(writer, "FUNC", [&](ByteWriter& out) {
    in_stored_order<FunctionId>(trace.functions.size(), ids, [&](FunctionId id) {
      const Function& function = trace.functions[id];
      out.text(function.name);
      out.varint(raw(function.role.category));
      out.varint(raw(function.role.collective));
      out.varint(function.colour ? std::uint64_t{*function.colour} + 1 : 0);
      out.varint(raw(ids.of(function.defined_at)));
      out.varint(raw(function.gpu_work));
    });
  });
  write_section(writer, "PATH", [&](ByteWriter& out) {
    in_stored_order<ContextId>(trace.contexts.size(), ids, [&](ContextId id) {
      out.varint(raw(ids.of(id)) - raw(ids.of(trace.contexts[id].parent)) - 1);
      out.varint(raw(ids.of(trace.contexts[id].function)));
    });
  });
  write_section(writer, "HEAP", [&](ByteWriter& out) {
    for (const HeapReport& report : trace.heaps) write_heap(report, ids, out);
  });
}

void read_outline(const Container& container, Trace& trace) {
  container.decoding([&] {
    ByteReader in(container.required_section("RUN "));
    trace.format = in.text();
    trace.timeline = in.below<Timeline>(raw(Timeline::summed) + 1);
  });
  read_entries(container, "LANE", [&](ByteReader& in) { trace.lanes.add(read_lane(in, trace.lanes.size())); });
  read_entries(container, "GPUS", [&](ByteReader& in) {
    Lane& lane = trace.lanes.edit(in.below<LaneId>(trace.lanes.size()));
    lane.device = static_cast<std::int32_t>(in.signed_varint());
  });
  trace.lanes.seal();
  if (!std::ranges::is_sorted(trace.lanes.all())) container.refuse("its lanes are out of order");
  read_entries(container, "WARN", [&](ByteReader& in) {
    trace.diagnostics.add({std::string(in.text()), in.varint(), std::string(in.text())});
  });
  read_entries(container, "TREE", [&](ByteReader& in) {
    trace.time_tree = TimeTree{in.little<double>(), in.little<double>(), static_cast<int>(in.signed_varint())};
  });
  read_fabric(container, trace);
}

void read_names(const Container& container, Trace& trace) {
  read_entries(container, "SITE", [&](ByteReader& in) {
    const Site site{in.text(), in.varint(), in.text()};
    const std::uint32_t before = trace.sites.size();
    expect_last(trace.sites.intern(site.file, site.line, site.detail), before);
  });
  read_entries(container, "FUNC", [&](ByteReader& in) {
    const std::uint32_t before = trace.functions.size();
    expect_last(trace.functions.intern(in.text()), before);
    Function& function = trace.functions.edit(FunctionId{before});
    function.role.category = in.below<Category>(category_count);
    function.role.collective = in.below<Collective>(raw(Collective::loose) + 1);
    if (const std::uint64_t colour = in.varint(); colour > 0) function.colour = static_cast<std::uint32_t>(colour - 1);
    function.defined_at = in.below<SiteId>(trace.sites.size());
    function.gpu_work = in.below<GpuWork>(raw(GpuWork::copy) + 1);
  });
  read_entries(container, "PATH", [&](ByteReader& in) {
    const std::uint32_t before = trace.contexts.size();
    const ContextId parent{before - 1 - in.below<std::uint32_t>(before)};
    expect_last(trace.contexts.child(parent, in.below<FunctionId>(trace.functions.size())), before);
  });
  read_entries(container, "HEAP", [&](ByteReader& in) { trace.heaps.push_back(read_heap(in, trace.sites)); });
  read_recorded(container, trace);
}

}  // namespace ranksight
