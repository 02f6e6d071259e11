#pragma once

#include <string>

#include "base/hash_map.hpp"
#include "read/perfetto/events/rocm.hpp"
#include "read/perfetto/events/trace_clocks.hpp"

namespace ranksight::perfetto {

struct EventName {
  std::string text{};
  FunctionId on_host = FunctionId::idle;  // once it is known
  FunctionId on_gpu = FunctionId::idle;
};

struct EventCategory {
  RocmRole role = RocmRole::none;
  bool is_private = false;
};

struct ArgumentName {
  std::string text{};
  std::string in_json{};
  RocmArgument meaning = RocmArgument::none;
  bool is_private = false;
  bool is_variable = false;  // it is spelled like one of the environment
};

EventCategory category_named(std::string_view name);
ArgumentName argument_named(std::string_view name);

// What packets say once, for the later ones of their writer. The writer may clear it and begin again.
struct IncrementalState {
  void add_interned(std::string_view interned);
  void set_defaults(std::string_view defaults);

  IntegerMap<EventName> names{};
  IntegerMap<EventCategory> categories{};
  IntegerMap<ArgumentName> argument_names{};
  IntegerMap<std::string> texts{};
  IntegerMap<double> counter_totals{};  // by track
  std::uint32_t clock = 0;
  std::optional<std::uint64_t> track{};

  // Before there were tracks, a sequence was a thread, and its events had times of their own.
  std::optional<std::uint64_t> thread_track{};
  std::uint64_t time_us = 0;
};

// The packets of one writer.
struct Sequence {
  IncrementalState state{};
  OwnClocks clocks{};
  bool has_begun = false;
  bool has_lost_state = false;
};

}  // namespace ranksight::perfetto
