#include "apps/cli/flags.hpp"

#include <fmt/format.h>

#include <filesystem>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace ranksight {

Flag switch_flag(std::string names, std::string help, bool& on) {
  return {std::move(names), "", std::move(help), [&on](const std::string&) { on = true; }};
}

Flag text_flag(std::string names, std::string value_name, std::string help, std::string& text) {
  return {std::move(names), std::move(value_name), std::move(help),
          [&text](const std::string& value) { text = value; }};
}

Flag source_flag(std::string& folder) {
  return {"--source", "DIR", "Where the source is, if the recording was copied from elsewhere",
          [&folder](const std::string& path) {
            if (std::error_code ignored; !std::filesystem::is_directory(path, ignored))
              throw UsageError(fmt::format("--source: {} is no folder.", path));
            folder = path;
          }};
}

Flag list_flag(std::string names, std::string value_name, std::string help, std::vector<std::string>& texts) {
  return {std::move(names),
          std::move(value_name),
          std::move(help),
          [&texts](const std::string& value) { texts.push_back(value); },
          false,
          true};
}

Flag time_flag(const std::string& names, std::string help, Time& time) {
  return {names, "T", std::move(help), [names, &time](const std::string& value) {
            const std::optional<Time> parsed = parse_duration(value);
            if (!parsed || !is_valid_time(*parsed)) {
              throw UsageError(fmt::format("{}: '{}' is not a time. Write a number with ns, us, ms or s, as in 1.5ms.",
                                           names, value));
            }
            time = *parsed;
          }};
}

Flag count_flag(const std::string& names, std::string help, std::size_t least, std::size_t most,
                std::function<void(std::size_t)> store) {
  return {names, "N", std::move(help), [names, least, most, store = std::move(store)](const std::string& value) {
            const auto count = parse_integer<std::size_t>(trimmed(value));
            if (!count || *count < least || *count > most) {
              throw UsageError(
                  fmt::format("{}: '{}' is not a whole number from {} to {}.", names, value, least, count_text(most)));
            }
            store(*count);
          }};
}

Flag choice_flag(const std::string& names, std::string help, const std::vector<std::string>& words,
                 std::function<void(std::size_t)> store) {
  return {names, joined(words, "|"), std::move(help),
          [names, words, store = std::move(store)](const std::string& value) {
            const auto word = std::ranges::find(words, lower_case(value));
            if (word == words.end()) {
              throw UsageError(fmt::format("{}: '{}' is not one of {}.", names, value, joined(words, ", ")));
            }
            store(static_cast<std::size_t>(word - words.begin()));
          }};
}

Flag by_host_flag(bool& by_host) {
  return choice_flag("--by", "For a network test: a row for each rank (default) or each host", {"rank", "host"},
                     [&by_host](std::size_t word) { by_host = word == 1; });
}

}  // namespace ranksight
