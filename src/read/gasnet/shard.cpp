#include "read/gasnet/shard.hpp"

#include "base/bytes.hpp"

namespace ranksight::gasnet {
namespace {

// A shard's threads in the order in which they come, from 1, each with all its times.
struct ThreadList {
  explicit ThreadList(std::span<const Shard::Turn> turns) {
    for (const Shard::Turn& turn : turns) {
      if (!turn.thread) continue;
      const auto [place, is_new] = numbers.try_emplace(raw(turn.thread->lane), threads.size() + 1);
      if (is_new) threads.emplace_back(turn.thread, Extent{});
      threads[place->second - 1].second.cover(turn.extent);
    }
  }

  std::size_t number_of(const Thread* thread) const { return thread ? numbers.at(raw(thread->lane)) : 0; }

  void write(ByteWriter& out) const {
    out.varint(threads.size());
    for (const auto& [thread, extent] : threads) {
      out.text(thread->id);
      out.little(extent);
    }
  }

  std::vector<std::pair<const Thread*, Extent>> threads;
  IntegerMap<std::size_t> numbers;
};

// Ids differ between processes.
void write_sites(std::span<const Transfer> transfers, const SiteTable& sites, ByteWriter& out) {
  IntegerMap<bool> written;
  for (const Transfer& transfer : transfers) {
    if (transfer.site == SiteId::none || !written.try_emplace(raw(transfer.site)).second) continue;
    out.varints(raw(transfer.site), sites[transfer.site].line);
    out.text(sites[transfer.site].file);
  }
  out.varint(raw(SiteId::none));
}

std::span<const Transfer> wanted_by(std::size_t process, std::uint32_t reader, std::span<const Transfer> transfers) {
  return transfers.first(reader == no_reader || reader == process ? transfers.size() : 0);
}

void write_turn(std::size_t thread, std::span<const Transfer> transfers, const Shard::Mark* mark, std::string& part) {
  ByteWriter out(part);
  out.varints(thread, mark ? mark->number + 1 : 0);
  out.text({reinterpret_cast<const char*>(transfers.data()), transfers.size_bytes()});
  if (mark) out.text(mark->text);
}

IntegerMap<SiteId> read_sites(ByteReader& in, SiteTable& sites) {
  IntegerMap<SiteId> ours = {{raw(SiteId::none), SiteId::none}};
  while (const std::uint64_t theirs = in.varint()) {
    const std::uint64_t line = in.varint();
    ours[theirs] = sites.intern(in.text(), line);
  }
  return ours;
}

}  // namespace

void Shard::clear() {
  turns.clear();
  marks.clear();
  transfers.clear();
  counts = {};
}

void Shard::write_parts(std::span<std::string> parts, const TraceFile& file, const SiteTable& sites,
                        bool transfers_too) const {
  const ThreadList threads(turns);
  std::string common;
  ByteWriter start(common);
  start.little(counts);
  threads.write(start);
  write_sites(transfers_too ? transfers : std::span<const Transfer>(), sites, start);
  for (std::string& part : parts) part += common;

  auto mark = marks.begin();
  for (std::size_t first = 0; const Turn& turn : turns) {
    const auto own = std::span(transfers).subspan(first, transfers_too ? turn.end - first : 0);
    const std::uint32_t reader = turn.thread ? turn.thread->reader : no_reader;
    const Mark* const last = turn.ends_in_mark ? &*mark++ : nullptr;
    const auto send = [&](std::size_t process) {
      if (process == file.readers().index()) return;
      write_turn(threads.number_of(turn.thread), wanted_by(process, reader, own), last, parts[process]);
    };
    if (turn.ends_in_mark || (reader == no_reader && !own.empty())) {
      for (std::size_t process = 0; process < parts.size(); ++process) send(process);
    } else if (!own.empty()) {
      send(reader);
    }

    first = turn.end;
  }
}

void Shard::adopt(std::string_view part, TraceFile& file, SiteTable& sites) {
  clear();
  ByteReader in(part);
  counts = in.little<Counts>();
  std::vector<Thread*> threads = {nullptr};
  for (std::uint64_t left = in.varint(); left > 0; --left)
    turns.push_back({threads.emplace_back(&file.thread(in.text())), in.little<Extent>()});
  const IntegerMap<SiteId> our_sites = read_sites(in, sites);
  while (!in.at_end()) {
    Thread* const thread = threads.at(in.varint());
    const std::uint64_t line = in.varint();
    for (ByteReader rows(in.text()); !rows.at_end();) {
      Transfer& transfer = transfers.emplace_back(rows.little<Transfer>());
      transfer.lane = thread->lane;
      transfer.site = our_sites.at(raw(transfer.site));
    }
    turns.push_back({thread, {}, transfers.size(), line != 0});
    if (line == 0) continue;
    const std::string_view text = in.text();
    marks.push_back({parse_line(text), text, line - 1});
  }
}

}  // namespace ranksight::gasnet
