#include "probe/fabric/extras.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace ranksight::fabric {
namespace {

struct Flow {
  int from = 0;
  int to = 0;
  double value = 0;
};

// This rank's flows to its peers, by rising value.
std::vector<Flow> sorted_flows(const World& world, const std::vector<double>& values) {
  std::vector<Flow> flows;
  for (const int peer : world.peers()) flows.push_back({world.rank(), peer, values[static_cast<std::size_t>(peer)]});
  std::ranges::stable_sort(flows, {}, &Flow::value);
  return flows;
}

void print_extra(const World& world, const std::string& word, int from, int to, const std::string& first,
                 const std::string& second) {
  world.print(word + "\t" + world.label(from) + "\t" + world.label(to) + "\t" + first + "\t" + second + "\n");
}

// While all other ranks are silent.
void measure_alone(const std::string& word, int from, int to, const World& world, const Settings& settings,
                   const Row& row, Meter& meter) {
  const Measured measured =
      meter.exchange(settings, world.rank() == from ? to : MPI_PROC_NULL, world.rank() == to ? from : MPI_PROC_NULL);
  struct Speeds {
    double loaded;
    double alone;
  };
  const std::vector<Speeds> all = of_every_rank(
      Speeds{row.send[static_cast<std::size_t>(to)], world.rank() == from ? measured.send : measured.recv});
  const Speeds& sender = all[static_cast<std::size_t>(from)];
  print_extra(world, word, from, to, fixed(sender.loaded),
              fixed(std::min(sender.alone, all[static_cast<std::size_t>(to)].alone)));
}

}  // namespace

void print_latencies(const World& world, const Row& row) {
  struct Latencies {
    double median;
    Flow worst;
  };
  const std::vector<Flow> own = sorted_flows(world, row.latency);
  for (const auto& [median, worst] : of_every_rank(Latencies{own[own.size() / 2].value, own.back()}))
    print_extra(world, "Latency", worst.from, worst.to, fixed(median), fixed(worst.value));
}

void sweep_sizes(const World& world, const Settings& settings, Meter& meter) {
  constexpr int most_times = 10;
  const int distance = world.size() / 2;
  for (const int size : {8, 64, 512, 4096, 32768, 262144, 1048576}) {
    const Settings load{size, std::min(settings.times, most_times),
                        std::min(settings.window, static_cast<int>(sweep_bytes) / size)};
    double reciprocals = 0;
    for (const double speed : of_every_rank(meter.exchange(load, world.right(distance), world.left(distance)).send))
      reciprocals += 1 / speed;
    world.print("Sweep\t" + std::to_string(size) + "\t" + fixed(world.size() / reciprocals) + "\n");
  }
}

void retest_suspects(const World& world, const Settings& settings, const Row& row, Meter& meter) {
  constexpr std::size_t most_suspects = 32;
  constexpr int most_per_host = 2;  // or one slow host would fill the list
  constexpr std::size_t most_controls = 5;
  constexpr double suspect_share = 0.8;
  const std::vector<Flow> own = sorted_flows(world, row.send);
  std::vector<Flow> typical = of_every_rank(own[own.size() / 2]);
  std::vector<Flow> worst = of_every_rank(own.front());
  std::ranges::stable_sort(typical, {}, &Flow::value);
  std::ranges::stable_sort(worst, {}, &Flow::value);

  std::set<std::pair<int, int>> suspects;
  std::map<std::string, int> of_host;
  for (const Flow& flow : worst) {
    if (suspects.size() == most_suspects || flow.value >= suspect_share * typical[typical.size() / 2].value) break;
    if (std::max(of_host[world.host(flow.from)], of_host[world.host(flow.to)]) == most_per_host) continue;
    if (!suspects.insert(std::minmax(flow.from, flow.to)).second) continue;
    ++of_host[world.host(flow.from)];
    if (world.host(flow.to) != world.host(flow.from)) ++of_host[world.host(flow.to)];
  }
  if (suspects.empty()) return;
  const std::size_t controls = std::min(most_controls, typical.size());
  for (std::size_t at = 0; at < controls; ++at) {
    const Flow& flow = typical[(typical.size() - controls) / 2 + at];
    measure_alone("Control", flow.from, flow.to, world, settings, row, meter);
  }
  for (const auto& [one, other] : suspects) {
    measure_alone("Retest", one, other, world, settings, row, meter);
    measure_alone("Retest", other, one, world, settings, row, meter);
  }
}

bool print_corruption(const World& world, const Row& row) {
  struct Changes {
    int from;
    int to;
    Measured messages;
  };
  bool any = false;
  for (const auto& [from, to, messages] : of_every_rank(Changes{row.changed_from, world.rank(), row.changed})) {
    if (messages.changed == 0) continue;
    print_extra(world, "Corrupt", from, to, std::to_string(messages.changed), std::to_string(messages.checked));
    any = true;
  }
  return any;
}

}  // namespace ranksight::fabric
