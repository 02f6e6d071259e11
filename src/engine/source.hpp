#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "engine/request.hpp"
#include "fabric/summary.hpp"
#include "graph/graph.hpp"
#include "read/input_paths.hpp"
#include "read/job.hpp"
#include "store/cache.hpp"
#include "store/index.hpp"

namespace ranksight {

// The files that a command was given, and the index that stands for them.
class Source {
 public:
  // Without `needs_details`, an index that is found or made for the cache may lack the annotations.
  explicit Source(const RunRequest& request, bool needs_details = true);

  const std::vector<std::string>& paths() const { return files_; }

  // Those that must not change while they are read.
  std::vector<std::string> paths_to_watch() const;

  // Throws UsageError if `path` is one of the files.
  void refuse_to_overwrite(const std::string& path) const;

  // Not for an input that is itself an index. Returns the way from this process's ids to the leader's.
  IdMap read(Trace& trace, Consumer& consumer, Progress& progress) const;

  bool is_shared_out() const { return job_.format->is_shared_out; }
  bool is_fabric_test() const { return job_.format != nullptr && job_.format->name == fabric_format; }

  // Those of the trace that was read or found, with its files as this command names them.
  std::vector<Warning> warnings(const Trace& trace) const;

  // Null unless both were named.
  SharedFabric fabric_beside_index(Diagnostics& diagnostics, Progress& progress) const;

  // The input if it is an index, else its fresh entry in the cache, if there is one.
  std::optional<File> find_index();

  // Where it is kept: in the cache, unless the input is a pipe.
  File make_index(Progress& progress, bool with_levels);
  void make_index(const std::string& path, Progress& progress);

  // The graph of an index that was just made.
  std::optional<Graph> take_graph() { return std::exchange(graph_, std::nullopt); }

  // Whether it is a recording that this user has made in its present place. An index file cannot vouch for that.
  bool is_made_here(const Index& index) const;

  // Whether an index from here may be removed if it turns out to be damaged.
  bool is_cached() const { return key_.has_value(); }

  bool is_index() const;

 private:
  std::optional<File> find_entry() const;
  bool find_entry_of_archives();
  void find_files();
  void list_files();
  void take_key(std::span<const std::string> files);

  // The cache is shared by all spellings of a path, so its warnings cite a file by the one that lasts.
  enum class Citing { as_named, lasting };
  IdMap read(Trace& trace, Consumer& consumer, Progress& progress, Citing citing) const;
  void write_index(ContainerWriter& writer, Progress& progress, bool with_levels, Citing citing = Citing::as_named);
  bool leaves_out_details() const { return !needs_details_ && job_.format->has_bulky_details; }

  const Workspace& workspace_;
  bool needs_details_;
  bool is_made_here_ = false;
  std::vector<std::string> arguments_;
  InputPaths input_paths_;
  Job job_;                         // without a format while `entry_` spares us the unpacking
  std::vector<std::string> files_;  // all that the answer is made from
  std::optional<File> entry_;
  std::optional<Graph> graph_;
  std::optional<CacheKey> key_;  // taken before reading, so that a change meanwhile makes the entry stale
};

}  // namespace ranksight
