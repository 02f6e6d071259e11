#include "store/stored_fabric.hpp"

#include "fabric/test.hpp"

namespace ranksight {
namespace {

constexpr std::string_view fabric_tag = "FABR";

void write_endpoint(const Endpoint& endpoint, ByteWriter& out) {
  out.text(endpoint.host);
  out.varint(static_cast<std::uint64_t>(endpoint.rank));
}

Endpoint read_endpoint(ByteReader& in) {
  return {std::string(in.text()), in.below<Rank>(std::uint64_t{std::numeric_limits<Rank>::max()} + 1)};
}

FabricTest read_test(ByteReader in) {
  FabricTest test{{std::string(in.text()), std::string(in.text()), std::string(in.text())}, in.varint(), {}, {}, {}};
  for (std::uint64_t left = in.varint(); left > 0; --left) test.endpoints.push_back(read_endpoint(in));
  for (BandwidthTable& table : test.tables) {
    table.rows.resize(test.size());
    for (std::vector<BandwidthTable::Cell>& row : table.rows) {
      const auto count = in.below<std::size_t>(test.size() + 1);
      const std::string_view bytes = in.bytes(count * sizeof(BandwidthTable::Cell));
      row.resize(count);
      bytes.copy(reinterpret_cast<char*>(row.data()), bytes.size());
    }
  }
  while (!in.at_end()) {
    test.extras.push_back({in.below<FabricExtra::Kind>(raw(FabricExtra::Kind::corrupt) + 1), read_endpoint(in),
                           read_endpoint(in), in.little<double>(), in.little<double>()});
  }
  return test;
}

}  // namespace

void write_fabric(const Trace& trace, ContainerWriter& writer) {
  if (!trace.fabric) return;
  const FabricTest& test = *trace.fabric;
  std::string bytes;
  ByteWriter out(bytes);
  out.text(test.parameters.message_size);
  out.text(test.parameters.times);
  out.text(test.parameters.window);
  out.varint(test.runs);
  out.varint(test.size());
  for (const Endpoint& endpoint : test.endpoints) write_endpoint(endpoint, out);
  for (const BandwidthTable& table : test.tables) {
    for (const std::vector<BandwidthTable::Cell>& row : table.rows) {
      out.varint(row.size());
      bytes += std::string_view(reinterpret_cast<const char*>(row.data()), row.size() * sizeof(BandwidthTable::Cell));
    }
  }
  for (const FabricExtra& extra : test.extras) {
    out.varint(raw(extra.kind));
    write_endpoint(extra.from, out);
    write_endpoint(extra.to, out);
    out.little(extra.first);
    out.little(extra.second);
  }
  writer.add_section(fabric_tag, bytes);
}

void read_fabric(const Container& container, Trace& trace) {
  const std::optional<std::string_view> bytes = container.section(fabric_tag);
  if (!bytes) return;
  trace.fabric = std::make_shared<FabricTest>(container.decoding([&] { return read_test(ByteReader(*bytes)); }));
}

}  // namespace ranksight
