// Gets, puts, sends, barriers, copies and allocations per source line, or per call path where there are no lines.
#pragma once

#include <bit>
#include <optional>
#include <span>
#include <vector>

#include "base/large_pages.hpp"
#include "model/id_map.hpp"
#include "model/selection.hpp"
#include "model/sink.hpp"
#include "model/tally.hpp"
#include "model/trace.hpp"

namespace ranksight {

struct SitesQuestion {
  Selection selection{};
  bool internal = false;  // count the runtime's own events too
  bool by_thread = false;
  bool by_peer = false;
  bool barriers_by_thread = false;  // even without `by_thread`
};

struct SiteRow {
  Operation operation = Operation::get;
  TransferType type = TransferType::none;
  SiteId site = SiteId::none;
  ContextId context = ContextId::idle;  // only where there is no site
  Rank rank = no_rank;                  // only by thread
  std::optional<LaneId> lane{};         // only by thread, and never for an allocation
  Rank peer = no_rank;                  // only by peer
  Tally tally{};
};

struct Sites {
  std::vector<SiteRow> rows;  // in no particular order
  std::uint64_t internal_left_out = 0;
  std::vector<HeapFigure> heap;  // over the selected ranks' allocation reports
};

// By operation, then falling total; ties by place in the source.
void sort_heaviest_first(std::vector<SiteRow>& rows, const Trace& trace);

class SiteSums final : public Sink {
 public:
  static constexpr Needs needs{.transfers = true};

  SiteSums(const Trace& trace, const SitesQuestion& question) : trace_(trace), question_(question) {}

  void add(const Batch& batch) override;
  void merge(const SiteSums& other);
  void renumber(const IdMap& ids);
  static auto members(auto& self) { return std::tie(self.entries_, self.used_, self.salt_); }

  // Once the whole input is read.
  Sites result() const;

 private:
  struct Key {
    std::uint32_t place;  // a site, or a context if `by_context`
    std::uint32_t lane;
    Rank peer;
    Operation operation;
    TransferType type;
    bool by_context;
    bool left_out;

    bool operator==(const Key&) const = default;
  };

  struct alignas(64) Entry {
    Key key{};
    Tally tally{};  // a count of 0 marks a free slot
  };

  using Entries = std::vector<Entry, LargePages<Entry>>;

  Key key_of(const Transfer& transfer, bool by_lane) const;
  std::size_t home_of(const Key& key) const;
  void make_room(std::size_t keys);

  // Needs room. The caller adds to it at once.
  Tally& tally_of(const Key& key, std::size_t home);
  void add_entry(const Entry& entry);
  SiteSums selected() const;
  Sites transfer_rows() const;
  void add_allocations(Sites& sites) const;

  const Trace& trace_;
  const SitesQuestion& question_;
  Entries entries_;  // a hash table with linear probing, so that a sum is one cache line to prefetch
  std::size_t used_ = 0;
  std::uint64_t salt_ = std::bit_cast<std::uintptr_t>(this);  // keys taken from another table must not come in runs
};

}  // namespace ranksight
