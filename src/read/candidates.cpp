#include "read/candidates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

std::filesystem::path bare_path(const std::string& path) { return without_compression_suffix(path); }

// How the files of a job are named. Those of its ranks differ only in numbers, or at least share their extension.
class JobNames {
 public:
  explicit JobNames(std::span<const Input> inputs) {
    for (const Input& input : inputs) {
      const std::filesystem::path path = bare_path(input.path());
      paths_.insert(path);
      shapes_.insert(shape_of(path));
      stems_.insert(stem_of(path));
      stem_shapes_.insert(shape_of(path.stem()));
      if (path.has_extension()) extensions_.insert(path.extension());
    }
  }

  bool has_namesake(const Stray& stray) const { return paths_.contains(bare_path(stray.path)); }

  bool resembles(const Stray& stray) const {
    const std::filesystem::path path = bare_path(stray.path);
    if (std::ranges::none_of(path.filename().string(), is_digit)) return false;
    return shapes_.contains(shape_of(path)) ||
           (stray.kind != Stray::Kind::foreign && extensions_.contains(path.extension()));
  }

  // Whether it is like the files from which the job's were converted, but has not been converted itself.
  bool lacks_conversion_of(const Stray& stray) const {
    const std::filesystem::path path = bare_path(stray.path);
    return stray.known && stray.known->is_convertible && !stems_.contains(stem_of(path)) &&
           stem_shapes_.contains(shape_of(path.stem()));
  }

 private:
  static std::string stem_of(std::filesystem::path path) { return path.replace_extension(); }

  // "rank/.json" of "rank12.json".
  static std::string shape_of(const std::filesystem::path& path) {
    std::string shape;
    for (const char c : path.filename().string()) {
      if (!is_digit(c) || !shape.ends_with('/')) shape += is_digit(c) ? '/' : c;
    }
    return shape;
  }

  std::set<std::string> paths_;
  std::set<std::string> shapes_;
  std::set<std::string> stems_;
  std::set<std::string> stem_shapes_;
  std::set<std::string> extensions_;
};

void pass_over_strays(std::span<const Stray> strays, Job& job) {
  const JobNames names(job.inputs);
  for (const Stray& stray : strays) {
    if (!names.has_namesake(stray) && names.resembles(stray)) {
      job.passed_over.push_back({stray.path, PassedOver::Kind::lost, stray.why});
    } else if (names.lacks_conversion_of(stray)) {
      job.passed_over.push_back({stray.path, PassedOver::Kind::unusable, "has not been exported"});
    } else if (stray.kind == Stray::Kind::sealed) {
      job.passed_over.push_back({stray.path, PassedOver::Kind::unusable, stray.why});
    }
  }
}

// Null unless it is among the candidates.
const Candidate* original_of(const Candidate& converted, std::span<const Candidate> candidates) {
  if (converted.format->converted_from.empty()) return nullptr;
  const auto stem_of = [](const Candidate& one) { return bare_path(one.input.path()).replace_extension(); };
  const auto found = std::ranges::find_if(candidates, [&](const Candidate& other) {
    return other.format->name == converted.format->converted_from && stem_of(other) == stem_of(converted);
  });
  return found == candidates.end() ? nullptr : &*found;
}

void add_to_job(const Candidate& candidate, Job& job) {
  const bool is_test = is_fabric_test(candidate);
  if (!is_test && job.format && job.format != candidate.format) {
    throw Error(fmt::format("{} is {} but {} is {}, so they are not one job. Name the files of one run.",
                            job.inputs.front().name(), job.format->name, candidate.input.name(),
                            candidate.format->name));
  }
  if (candidate.standing == Standing::own_export && !job.inputs.empty()) {
    throw Error(fmt::format("{} and {} are both exports of ranksight, and each is a whole run. Name one of them.",
                            job.inputs.front().name(), candidate.input.name()));
  }
  (is_test ? job.test_format : job.format) = candidate.format;
  (is_test ? job.tests : job.inputs).push_back(candidate.input);
}

}  // namespace

bool is_fabric_test(const Candidate& candidate) { return candidate.format->name == fabric_format; }

Job choose_job(std::span<const Candidate> candidates, std::vector<Stray> strays) {
  const bool has_trace = std::ranges::any_of(
      candidates, [](const Candidate& one) { return one.standing == Standing::trace && !is_fabric_test(one); });
  const bool all_are_blank =
      std::ranges::all_of(candidates, [](const Candidate& one) { return one.standing == Standing::blank; });
  Job job;
  for (const Candidate& candidate : candidates) {
    const std::string name = candidate.input.name();
    if (candidate.standing == Standing::blank && !all_are_blank) {
      strays.push_back({name, Stray::Kind::vacant, "holds no events"});
    } else if (candidate.standing == Standing::own_export && has_trace) {
      job.passed_over.push_back({name, PassedOver::Kind::derived, "is an export of ranksight"});
    } else if (const Candidate* const original = original_of(candidate, candidates)) {
      job.passed_over.push_back({name, PassedOver::Kind::derived,
                                 fmt::format("is taken for the conversion of {}", file_name(original->input.path()))});
    } else {
      add_to_job(candidate, job);
    }
  }
  if (!job.format) {
    job.format = std::exchange(job.test_format, nullptr);
    job.inputs.swap(job.tests);
    // A fabric test is one file, and those named like it are the output of other jobs.
    std::erase_if(strays, [](const Stray& stray) { return stray.kind != Stray::Kind::sealed; });
  }
  pass_over_strays(strays, job);
  return job;
}

}  // namespace ranksight
