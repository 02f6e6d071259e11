#include "engine/one_format.hpp"
#include "base/file_watch.hpp"
#include "base/hash_map.hpp"
#include "store/index_writer.hpp"

namespace ranksight {

void OneFormat::read(Trace& trace, Consumer& consumer, const Read& rules) const {
  Progress unseen;
  Reading reading{trace, consumer, workspace_, unseen};
  const FileWatch watch(paths_of(job_.inputs));
  rules(reading);
}

Report OneFormat::fabric_report(Trace& trace, bool by_host) const {
  Consumers nobody({});
  read(trace, nobody, [this](Reading& reading) { job_.read(reading); });
  Report report{.census = take_census(trace, Clocks(trace.lanes), {}, {}, true), .is_of_fabric_alone = true};
  report.add_fabric(trace.fabric, by_host);
  return report;
}

File OneFormat::cached_index(const std::vector<std::string>& files, const std::string& about, const Read& rules) const {
  CacheKey key = CacheKey::of_files(files, about);
  key.name = mix_bits(key.name + 1);
  const Cache cache(workspace_);
  if (std::optional<File> entry = cache.find(key)) return std::move(*entry);
  Progress unseen;
  const auto read_all = [&](Trace& trace, Consumer& consumer) {
    Reading reading{trace, consumer, workspace_, unseen};
    rules(reading);
  };
  return cache.add(key, [&](ContainerWriter& writer) { write_index(read_all, workspace_, unseen, writer); });
}

}  // namespace ranksight
