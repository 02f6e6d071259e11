// Trace events after parsing, before the model knows of them.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/hash_map.hpp"
#include "model/functions.hpp"
#include "model/ids.hpp"
#include "read/chrome/arguments.hpp"

namespace ranksight::chrome {

struct Thread;

// What an event's category or, for metadata, its name tells.
enum class Purpose : std::uint8_t {
  none,
  kernel,
  copy,
  on_gpu,   // and neither of those
  runtime,  // a call of CUDA or HIP
  on_host,
  thread_name,
  process_label,
};

// In place of the phase of an event that lacks a phase or a usable time.
constexpr char unusable = '\0';

struct Event {
  Time begin = 0;  // without the file's base time
  Time end = 0;
  std::uint32_t thread = 0;  // in its batch's lists
  std::uint32_t name = 0;    // of metadata, the name that it gives
  std::uint32_t link = 0;    // 1 more than its place in its batch's links, if it has one
  char phase = unusable;
  Purpose purpose = Purpose::none;
};

// What only annotations need of an event.
struct Extras {
  std::uint64_t id = 0;  // a hash of all that joins the parts of a flow or an async span
  std::size_t values_at = 0;
  std::size_t values_size = 0;
};

// Parsing may start from a wrong guess, so it leaves the model alone: names and threads are numbered here, and get
// their ids once an event that has them is accepted. They are kept from one use of the batch to the next.
struct EventBatch {
  struct Name {
    std::string text;
    FunctionId function = FunctionId::idle;  // until it is interned
    GpuWork gpu_work = GpuWork::none;        // these two as far as the summary has been told
    bool is_collective = false;
  };

  struct ThreadIds {
    std::string pid;
    std::string tid;
    Thread* thread = nullptr;
  };

  // The spellings of a pid and a tid of up to eight bytes each.
  struct RecentThread {
    std::uint64_t pid = ~std::uint64_t{0};
    std::uint64_t tid = 0;
    std::uint32_t index = 0;
  };

  struct Known {
    std::vector<Name> names;
    std::vector<ThreadIds> threads;
    TextMap<std::uint32_t> name_by_spelling;
    TextMap<std::uint32_t> thread_by_spelling;
    std::vector<RecentThread> recent_threads = std::vector<RecentThread>(1024);
  };

  static constexpr std::size_t most_known = 16'384;

  void clear() {
    events.clear();
    extras.clear();
    links.clear();
    values.clear();
    if (known->names.size() + known->threads.size() > most_known) known = std::make_unique<Known>();
  }

  std::vector<Event> events;
  std::vector<Extras> extras;  // one per event, if annotations are needed
  std::vector<GpuLink> links;
  std::string values;
  std::unique_ptr<Known> known = std::make_unique<Known>();
};

}  // namespace ranksight::chrome
