#pragma once

#include <functional>
#include <optional>

#include "engine/report.hpp"
#include "read/job.hpp"
#include "store/cache.hpp"

namespace ranksight {

// The files of a stand-in for an old program, which knows one format and reads it by that program's rules.
class OneFormat {
 public:
  using Read = std::function<void(Reading&)>;

  OneFormat(std::span<const std::string> arguments, const Format& format) : job_(find_job(arguments, {&format, 1})) {}

  const std::vector<Input>& inputs() const { return job_.inputs; }

  // Throws Error if a file changes meanwhile.
  void read(Trace& trace, Consumer& consumer, const Read& rules) const;

  // Of a fabric test, which is left in `trace`.
  Report fabric_report(Trace& trace, bool by_host) const;

  // The index of what `rules` read from `files`. It is kept in the cache apart from that of `ranksight`.
  File cached_index(const std::vector<std::string>& files, const std::string& about, const Read& rules) const;

 private:
  Job job_;
  Workspace workspace_;
};

}  // namespace ranksight
