#include "read/job.hpp"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <filesystem>
#include <set>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

namespace fs = std::filesystem;

std::string with_number(std::string_view pattern, std::string_view number) {
  std::string path;
  for (const char c : pattern) path += c == '%' ? number : std::string_view(&c, 1);
  return path;
}

// Every file that the pattern names for some rank, whatever gaps the ranks have.
std::vector<std::string> files_of_pattern(const std::string& pattern) {
  std::string escaped;
  for (const char c : pattern) escaped += contains("*?[\\", {&c, 1}) ? std::string{'\\', c} : std::string{c};
  glob_t found{};
  ::glob(with_number(escaped, "[0-9]*").c_str(), GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  ::globfree(&found);

  const auto blanks = static_cast<std::size_t>(std::ranges::count(pattern, '%'));
  std::erase_if(paths, [&](const std::string& path) {
    const std::string number = path.substr(pattern.find('%'), (path.size() - pattern.size()) / blanks + 1);
    return !std::ranges::all_of(number, is_digit) || with_number(pattern, number) != path;
  });
  if (paths.empty()) {
    throw Error(fmt::format("{}: no file matches this pattern. Each % stands for the rank's number.", pattern));
  }
  std::ranges::sort(paths, natural_less);
  return paths;
}

std::vector<std::string> files_of_folder(const std::string& folder) {
  std::vector<std::string> paths;
  std::error_code failure;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, failure)) {
    std::error_code ignored;
    const bool hidden = entry.path().filename().string().starts_with('.');
    if (!hidden && entry.is_regular_file(ignored)) paths.push_back(entry.path());
  }
  if (failure) throw Error(fmt::format("{}: cannot be listed: {}. Check its permissions.", folder, failure.message()));
  std::ranges::sort(paths, natural_less);
  return paths;
}

class JobFinder {
 public:
  explicit JobFinder(std::span<const Format> formats) : formats_(formats) {}

  void add_argument(const std::string& argument) {
    std::error_code ignored;
    if (argument != "-" && fs::is_directory(argument, ignored)) {
      add_folder(argument);
    } else if (contains(argument, "%") && !fs::exists(argument, ignored)) {
      for (const std::string& path : files_of_pattern(argument)) add_argument(path);
    } else {
      Input input(argument);
      const Format* const format = format_of(input);
      if (!format) refuse(input);
      add(input, *format);
    }
  }

  Job take() {
    if (!job_.format) return {job_.test_format, std::move(job_.tests), nullptr, {}};
    return std::move(job_);
  }

 private:
  void add_folder(const std::string& folder) {
    std::vector<Input> derived;
    bool any = false;
    for (const std::string& path : files_of_folder(folder)) {
      Input input(path);
      const Format* const format = format_of(input);
      if (format && format->is_derived) {
        derived.push_back(std::move(input));
      } else if (format) {
        add(input, *format);
        any = true;
      }
    }
    if (any) return;
    for (Input& input : derived) add(input, *format_of(input));
    if (!derived.empty()) return;
    throw Error(fmt::format("{}: this folder holds no trace ({}). Name the folder that holds the files themselves.",
                            folder, known_formats()));
  }

  const Format* format_of(const Input& input) const {
    const auto format = std::ranges::find_if(formats_, [&](const Format& one) { return one.recognises(input); });
    return format == formats_.end() ? nullptr : &*format;
  }

  void add(Input& input, const Format& format) {
    const bool is_test = format.name == fabric_format;
    if (!is_test && job_.format && job_.format != &format) {
      throw Error(fmt::format("{} is {} but {} is {}, so they are not one job. Name the files of one run.",
                              job_.inputs.front().name(), job_.format->name, input.name(), format.name));
    }
    (is_test ? job_.test_format : job_.format) = &format;
    std::error_code ignored;
    if (input.is_pipe() || seen_.insert(fs::canonical(input.path(), ignored)).second) {
      input.forget_head();
      (is_test ? job_.tests : job_.inputs).push_back(std::move(input));
    }
  }

  [[noreturn]] void refuse(const Input& input) const {
    if (input.head().empty()) {
      throw Error(
          fmt::format("{}: {}. Check that the job ran with tracing on and that the copy is whole.", input.name(),
                      input.is_plain() || input.is_pipe() ? "it is empty" : "it is empty or cannot be gunzipped"));
    }
    throw Error(fmt::format(
        "{}: its content is not a recognised trace ({}). Check the file; if it is compressed other than by gzip, "
        "unpack it into a pipe and name -.",
        input.name(), known_formats()));
  }

  std::string known_formats() const {
    std::vector<std::string> names;
    for (const Format& format : formats_) names.emplace_back(format.name);
    return "known: " + joined(names, ", ");
  }

  std::span<const Format> formats_;
  std::set<std::string> seen_;  // a file named twice counts once
  Job job_;
};

}  // namespace

IdMap Job::read(Reading& reading) const {
  std::uint64_t bytes = 0;
  for (const Input& input : inputs) bytes += input.stored_size();
  for (const Input& input : tests) bytes += input.stored_size();
  reading.progress.start(bytes);
  reading.trace.format = format->name;
  reading.trace.diagnostics.ignore(!reading.team().leads());
  if (test_format && reading.team().leads()) test_format->read(tests, reading);
  format->read(inputs, reading);
  return pool_trace(reading.trace, reading.team());
}

Job find_job(std::span<const std::string> arguments, std::span<const Format> formats) {
  JobFinder finder(formats);
  for (const std::string& argument : arguments) finder.add_argument(argument);
  return finder.take();
}

}  // namespace ranksight
