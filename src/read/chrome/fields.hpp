// The fields of one event, as they are spelled.
#pragma once

#include <string_view>

#include "base/bytes.hpp"
#include "read/chrome/events.hpp"

namespace ranksight::chrome {

// A name and its closing quote as one word.
struct Key {
  consteval Key(const char* name) {
    for (unsigned shift = 0; *name != '\0'; ++name, shift += 8) {
      bytes |= static_cast<std::uint64_t>(*name) << shift;
      mask |= std::uint64_t{0xFF} << shift;
    }
  }

  std::uint64_t bytes = 0;
  std::uint64_t mask = 0;
};

// Each is a JSON value, or empty. Eight bytes after each can be read.
struct Fields {
  std::string_view ph;
  std::string_view name;
  std::string_view cat;
  std::string_view pid;
  std::string_view tid;
  std::string_view ts;
  std::string_view dur;
  std::string_view id;  // or id2
  std::string_view args;

  // `key` points after a key's opening quote. Null for a key that is not read.
  std::string_view* find(const char* key) {
    switch (key[0]) {
      case 'p':
        return is(key, "ph\"") ? &ph : if_is(key, "pid\"", pid);
      case 't':
        return is(key, "ts\"") ? &ts : if_is(key, "tid\"", tid);
      case 'n':
        return if_is(key, "name\"", name);
      case 'c':
        return if_is(key, "cat\"", cat);
      case 'd':
        return if_is(key, "dur\"", dur);
      case 'a':
        return if_is(key, "args\"", args);
      case 'i':
        return is(key, "id\"") ? &id : if_is(key, "id2\"", id);
      default:
        return nullptr;
    }
  }

 private:
  static bool is(const char* key, Key wanted) {
    return (load_little<std::uint64_t>(key) & wanted.mask) == wanted.bytes;
  }
  static std::string_view* if_is(const char* key, Key wanted, std::string_view& field) {
    return is(key, wanted) ? &field : nullptr;
  }
};

// Sets the event's phase, purpose and times. It is left `unusable` if they make no sense.
void read_phase_and_times(const Fields& fields, Event& event);

// The number of the event's thread in `known`.
std::uint32_t thread_of(const Fields& fields, EventBatch::Known& known);

}  // namespace ranksight::chrome
