// From the arguments to the files that may be the job's.
#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/unpack.hpp"
#include "read/candidates.hpp"
#include "read/listing.hpp"

namespace ranksight {
namespace {

// What a folder's own files are.
struct Holdings {
  std::string folder;
  std::vector<Candidate> candidates{};
  std::vector<Stray> strays{};
  std::vector<std::string> packed_folders{};
};

// Of an archive's folders, the one with the weightiest file is the job's.
enum class Weight : std::uint8_t { none, fabric_test, derived, trace };

Weight weight_of(const Candidate& candidate) {
  if (candidate.standing == Standing::blank) return Weight::none;
  if (is_fabric_test(candidate)) return Weight::fabric_test;
  return candidate.format->is_derived || candidate.standing == Standing::own_export ? Weight::derived : Weight::trace;
}

Weight weight_of_folder(const Holdings& found) {
  Weight most = Weight::none;
  for (const Candidate& candidate : found.candidates) most = std::max(most, weight_of(candidate));
  return most;
}

Stray stray_of(const Input& input) {
  if (!input.head_damage().empty())
    return {input.name(), Stray::Kind::sealed, "cannot be decompressed: " + input.head_damage()};
  if (input.head().empty()) return {input.name(), Stray::Kind::vacant, "is empty"};
  const std::optional<Unreadable> known = identify_unreadable(input);
  return {input.name(), Stray::Kind::foreign, known ? "is " + known->what : "is not a recognised trace", known};
}

// Names the file that comes nearest to a trace, if any is known. `advice` goes before its next step.
void refuse_known(std::span<const Stray> strays, std::string_view advice = {}) {
  const auto nearness = [](const Stray& stray) { return stray.known ? 1 + int{stray.known->is_convertible} : 0; };
  const auto nearest = std::ranges::max_element(strays, {}, nearness);
  if (nearest == strays.end() || !nearest->known) return;
  const bool has_more = nearest->known->is_convertible && std::ranges::count(strays, nearest->why, &Stray::why) > 1;
  throw Error(fmt::format("{}: it {}. {}{}{}", nearest->path, nearest->why, advice, nearest->known->next_step,
                          has_more ? " Do the same for the other reports, and name their folder." : ""));
}

// Drops each folder whose traces are all the targets of links in a folder before it.
void drop_link_targets(std::vector<Holdings>& folders) {
  std::set<std::string> seen;
  std::vector<Holdings> kept;
  for (Holdings& folder : folders) {
    const std::size_t before = seen.size();
    std::error_code ignored;
    for (const Candidate& one : folder.candidates) seen.insert(std::filesystem::canonical(one.input.path(), ignored));
    if (seen.size() > before) kept.push_back(std::move(folder));
  }
  folders = std::move(kept);
}

class JobFinder {
 public:
  JobFinder(std::span<const Format> formats, const Unpack& unpack) : formats_(formats), unpack_(unpack) {}

  void add_argument(const std::string& argument) {
    std::error_code ignored;
    if (argument != "-" && std::filesystem::is_directory(argument, ignored)) {
      add_folder(look_into(argument, Listing(argument)));
    } else if (contains(argument, "%") && !std::filesystem::exists(argument, ignored)) {
      for (const std::string& path : files_of_pattern(argument)) add_argument(path);
    } else if (const Input input(argument); is_packed_folder(input)) {
      add_packed_folder(input);
    } else if (std::optional<Candidate> candidate = recognised(input)) {
      add(std::move(*candidate));
    } else {
      refuse(input);
    }
  }

  Job take() { return choose_job(candidates_, std::move(strays_)); }

 private:
  std::optional<Candidate> recognised(Input input) const {
    const auto format = std::ranges::find_if(formats_, [&](const Format& one) { return one.recognises(input); });
    if (format == formats_.end()) return std::nullopt;
    const Standing standing = format->standing ? format->standing(input) : Standing::trace;
    input.forget_head();
    return Candidate{std::move(input), &*format, standing};
  }

  Holdings look_into(const std::string& folder, const Listing& listing) const {
    Holdings found{folder};
    for (const std::string& path : listing.files) {
      if (::access(path.c_str(), R_OK) != 0) {
        found.strays.push_back({path, Stray::Kind::sealed, "cannot be opened: " + last_system_error()});
      } else if (const Input input(path); is_packed_folder(input)) {
        found.packed_folders.push_back(path);
      } else if (std::optional<Candidate> candidate = recognised(input)) {
        found.candidates.push_back(std::move(*candidate));
      } else {
        found.strays.push_back(stray_of(input));
      }
    }
    for (const std::string& path : listing.dead_links)
      found.strays.push_back({path, Stray::Kind::vacant, "is a link to a file that is not there"});
    if (std::ranges::any_of(found.candidates, [](const Candidate& one) {
          return !one.format->is_derived && one.standing == Standing::trace;
        })) {
      std::erase_if(found.candidates, [](const Candidate& one) { return one.format->is_derived; });
    }
    return found;
  }

  void add_folder(Holdings found) {
    if (found.candidates.empty()) refuse(found);
    for (Candidate& candidate : found.candidates) add(std::move(candidate));
    std::ranges::move(found.strays, std::back_inserter(strays_));
  }

  // Nobody can name a folder within it, so the one with the traces is looked for.
  void add_packed_folder(const Input& input) {
    if (!unpack_) throw Error(fmt::format("{}: it is a tar or zip file. Unpack it, and name its files.", input.name()));
    std::vector<std::string> folders = {unpack_(input)};
    std::vector<Holdings> with_traces;
    std::vector<Stray> strays;
    for (std::size_t at = 0; at < folders.size(); ++at) {
      const Listing listing(folders[at]);
      Holdings found = look_into(folders[at], listing);
      folders.insert(folders.end(), listing.folders.begin(), listing.folders.end());
      std::ranges::copy_if(found.strays, std::back_inserter(strays),
                           [](const Stray& one) { return one.known.has_value(); });
      if (weight_of_folder(found) != Weight::none) with_traces.push_back(std::move(found));
    }
    drop_link_targets(with_traces);
    std::ranges::stable_sort(with_traces, std::greater(), weight_of_folder);
    if (with_traces.size() > 1 && weight_of_folder(with_traces[0]) == weight_of_folder(with_traces[1])) {
      throw Error(fmt::format("{} and {} both hold traces. Unpack {}, and name the folders of one run.",
                              with_traces[0].folder, with_traces[1].folder, input.name()));
    }
    if (with_traces.empty()) {
      refuse_known(strays, "Unpack the archive first. ");
      throw Error(fmt::format("{}: none of its files is a trace ({}). If they are tar or zip files, unpack it first.",
                              input.name(), known_formats()));
    }
    add_folder(std::move(with_traces.front()));
    for (Holdings& other : std::span(with_traces).subspan(1)) {
      for (Candidate& candidate : other.candidates) {
        if (is_fabric_test(candidate) || candidate.standing == Standing::own_export) add(std::move(candidate));
      }
    }
  }

  void add(Candidate candidate) {
    std::error_code ignored;
    if (candidate.input.is_pipe() || seen_.insert(std::filesystem::canonical(candidate.input.path(), ignored)).second)
      candidates_.push_back(std::move(candidate));
  }

  [[noreturn]] void refuse(const Input& input) const {
    const Stray stray = stray_of(input);
    refuse_known({&stray, 1});
    if (stray.kind == Stray::Kind::foreign) {
      throw Error(
          fmt::format("{}: its content is not a recognised trace ({}). Check the file; if it is compressed other than "
                      "by gzip, zstd, xz or bzip2, unpack it into a pipe and name -.",
                      input.name(), known_formats()));
    }
    throw Error(fmt::format("{}: it {}. Check that the job ran with tracing on and that the copy is whole.",
                            input.name(), stray.why));
  }

  [[noreturn]] void refuse(const Holdings& found) const {
    if (found.packed_folders.empty()) refuse_known(found.strays);
    std::string advice = "Name the folder that holds the files themselves.";
    if (!found.packed_folders.empty())
      advice = fmt::format("If the trace is in {}, name that.", found.packed_folders.front());
    if (const auto sealed = std::ranges::find(found.strays, Stray::Kind::sealed, &Stray::kind);
        sealed != found.strays.end()) {
      advice = fmt::format("Check {}, which {}.", sealed->path, sealed->why);
    }
    throw Error(fmt::format("{}: this folder holds no trace ({}). {}", found.folder, known_formats(), advice));
  }

  std::string known_formats() const {
    std::vector<std::string> names;
    for (const Format& format : formats_) names.emplace_back(format.name);
    return "known: " + joined(names, ", ");
  }

  std::span<const Format> formats_;
  const Unpack& unpack_;
  std::set<std::string> seen_;  // a file named twice counts once
  std::vector<Candidate> candidates_;
  std::vector<Stray> strays_;
};

}  // namespace

Job find_job(std::span<const std::string> arguments, std::span<const Format> formats, const Unpack& unpack) {
  JobFinder finder(formats, unpack);
  for (const std::string& argument : arguments) finder.add_argument(argument);
  return finder.take();
}

}  // namespace ranksight
