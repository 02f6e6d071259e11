// Gets, puts, sends, barriers, copies and allocations per source line, or per call path where there are no lines.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "base/hash_map.hpp"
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

  struct KeyHash {
    std::size_t operator()(const Key& key) const;
  };

  struct alignas(64) Entry {
    Key key;
    Tally tally;
  };

  Tally& tally_of(const Key& key);
  SiteSums selected() const;
  Sites transfer_rows() const;
  void add_allocations(Sites& sites) const;

  const Trace& trace_;
  const SitesQuestion& question_;
  std::vector<Entry> entries_;
  tsl::robin_map<Key, std::uint32_t, KeyHash> positions_;
};

}  // namespace ranksight
