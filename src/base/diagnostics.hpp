#pragma once

#include <compare>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace ranksight {

// A kind of flaw that the user has to hear of. Define each as a constant beside the code that finds it.
struct Flaw {
  std::string_view code;  // stable, for programs
  std::string_view noun;  // what is counted, in the singular: "damaged line"
  std::string_view rest;  // what follows the noun: "skipped". Without a noun, the whole text.
};

// Where in the input a flaw is. Of many, the warning cites the least.
struct Place {
  std::uint64_t part = 0;    // the file's or the lane's number
  std::uint64_t offset = 0;  // any rising position within it
  std::string text{};        // "trace-0:17"; may be empty

  auto operator<=>(const Place&) const = default;

  static auto members(auto& self) { return std::tie(self.part, self.offset, self.text); }
};

struct Warning {
  std::string code;
  std::uint64_t count = 0;
  std::string text;

  bool operator==(const Warning&) const = default;

  static auto members(auto& self) { return std::tie(self.code, self.count, self.text); }
};

// Counts flaws by kind, from any thread. The result does not depend on the order of the calls.
class Diagnostics {
 public:
  void note(const Flaw& flaw, Place place = {}, std::uint64_t count = 1);

  // A warning with a text of its own.
  void add(Warning warning);

  // Ordered by code, then text.
  std::vector<Warning> warnings() const;

  // These are not for while other threads note.
  void ignore(bool ignores) { ignores_ = ignores; }
  void merge(const Diagnostics& other);
  void clear();
  void reword(const std::function<std::string(std::string_view)>& change);  // the texts that may cite a file
  static auto members(auto& self) { return std::tie(self.tallies_, self.worded_); }

 private:
  struct Tally {
    std::string noun;
    std::string rest;
    Place first;
    std::uint64_t count = 0;

    static auto members(auto& self) { return std::tie(self.noun, self.rest, self.first, self.count); }
  };

  mutable std::mutex mutex_;
  bool ignores_ = false;
  std::map<std::string, Tally, std::less<>> tallies_;
  std::vector<Warning> worded_;
};

}  // namespace ranksight
