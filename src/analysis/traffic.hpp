// Who sends how much to whom.
#pragma once

#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "model/id_map.hpp"
#include "model/selection.hpp"
#include "model/sink.hpp"
#include "model/trace.hpp"

namespace ranksight {

struct TrafficQuestion {
  Selection selection{};  // of the ranks that make the calls
  bool internal = false;
};

struct Flow {
  Rank from = 0;
  Rank to = 0;
  std::uint64_t messages = 0;
  Int128 bytes = 0;

  bool operator==(const Flow&) const = default;
};

// The collectives of one name. Each rank's call counts, with the bytes that the rank gave.
struct CollectiveVolume {
  std::string name;
  std::uint64_t calls = 0;
  Int128 bytes = 0;
};

struct Traffic {
  std::vector<Flow> flows;  // by sender, then receiver
  std::uint64_t messages = 0;
  Int128 bytes = 0;
  std::uint64_t without_peer = 0;               // transfers that the input gives no peer for
  std::vector<CollectiveVolume> collectives{};  // by falling bytes, then calls
  Int128 collective_bytes = 0;
};

// The `count` flows with the most bytes, heaviest first.
std::vector<Flow> heaviest_flows(const Traffic& traffic, std::size_t count);

// Sends and puts flow from the caller to the peer, gets the other way.
class TrafficSums final : public Sink {
 public:
  static constexpr Needs needs{.transfers = true};

  TrafficSums(const Trace& trace, const TrafficQuestion& question) : trace_(trace), question_(question) {}

  void add(const Batch& batch) override;
  void merge(const TrafficSums& other);
  void renumber(const IdMap& ids);
  static auto members(auto& self) { return std::tie(self.volumes_, self.listed_, self.collectives_); }

  // Once, when the whole input is read.
  Traffic result();

 private:
  struct Volume {
    std::uint64_t messages = 0;
    Int128 bytes = 0;

    void merge(const Volume& other) {
      messages += other.messages;
      bytes += other.bytes;
    }
  };

  struct Listed {
    std::uint64_t key;
    std::uint64_t messages;
    Int128 bytes;
  };

  void list_volumes();
  void add(const Transfer& transfer, const Volume& volume);
  void add_collective(const Transfer& transfer, const Volume& volume);
  void list_collectives(Traffic& traffic) const;

  const Trace& trace_;
  const TrafficQuestion& question_;
  IntegerMap<Volume> volumes_;  // by lane, direction and peer, since a lane's rank may be known only at the end
  std::vector<Listed> listed_;  // what that had when it outgrew the processor's cache. A key may recur
  std::size_t listed_when_joined_ = 0;
  IntegerMap<Volume> collectives_;  // by lane, whether it is a barrier, and function
};

}  // namespace ranksight
