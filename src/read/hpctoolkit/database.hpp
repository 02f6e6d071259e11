// Which files make up a database.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/input.hpp"
#include "model/lanes.hpp"

namespace ranksight::hpctoolkit {

enum class Part : std::uint8_t {
  experiment,    // experiment.xml
  merged_lines,  // experiment.mt
  single_line,   // *.hpctrace
  measurement,   // *.hpcrun, of a folder that is no database yet
  pre_release,
  meta,  // this and the rest are version 4's *.db
  profile,
  trace,
  metrics,  // cct.db, which is not read
};

constexpr std::string_view line_magic = "HPCRUN-trace______";

// By a file's first bytes.
std::optional<Part> part_of(std::string_view head);

// The other files of the database that `input` is a part of. This looks into every file of its folder.
std::vector<std::string> paths_beside(const Input& input);

// Of NAME-rank-thread-host-pid-generation.hpctrace, where NAME may hold dashes. Of any other name, one without a rank.
Lane lane_of_name(std::string_view path);

// As in Format. Two databases may have a part in common, and two lines may be equal.
std::string owner_in_name(const Input& input);

class Database {
 public:
  // The parts that `inputs` lack are looked for beside them. Throws Error if they are of several databases.
  explicit Database(std::span<const Input> inputs);

  bool is_version4() const { return is_version4_; }

  // One of the files that the user gave, for messages.
  const std::string& name() const { return name_; }

  std::span<const Input> all(Part part) const;

  // Of the copies that were passed over beside the given files.
  const Diagnostics& diagnostics() const { return diagnostics_; }

  // Null if there is none.
  const Input* find(Part part) const { return all(part).empty() ? nullptr : all(part).data(); }

 private:
  void add(Part part, Input input);
  void complete(std::span<const Input> inputs);

  std::string name_;
  bool is_version4_ = false;
  std::map<Part, std::vector<Input>> files_;
  Diagnostics diagnostics_;
};

[[noreturn]] void refuse_pre_release(const std::string& name);

// `missing` is what would have held the trace.
[[noreturn]] void refuse_untraced(const std::string& name, std::string_view missing);

}  // namespace ranksight::hpctoolkit
