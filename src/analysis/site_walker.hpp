// Ties the rows of one lane to the calls that communicate or do I/O, and sums those by call path and site.
#pragma once

#include <deque>
#include <vector>

#include "analysis/index_window.hpp"
#include "base/hash_map.hpp"
#include "model/sink.hpp"
#include "model/trace.hpp"

namespace ranksight {

// As in a CallSiteRow.
struct CallSum {
  std::uint64_t calls = 0;
  std::uint64_t messages = 0;
  Int128 time = 0;
  Int128 bytes = 0;
  Int128 carried = 0;

  void merge(const CallSum& other);
};

// Of such calls within each other, the outermost takes the time and the rows of all.
class SiteWalker {
 public:
  SiteWalker(const Trace& trace, const IndexWindow& cut) : trace_(trace), cut_(cut) {}

  void begin(LaneId lane);
  void add(const Batch& batch);

  // By pack(context, site), until the next lane begins.
  const IntegerMap<CallSum>& finish();

 private:
  struct Path {
    ContextId call = ContextId::idle;  // the outermost on it that communicates or does I/O
    bool ends_accesses = false;        // that call completes the puts and gets before it
  };

  struct OpenCall {
    ContextId context = ContextId::idle;
    SiteId site = SiteId::none;
    Time begin = 0;
    bool gives = false;  // it has a row that counts for `bytes`
    Int128 received = 0;
    CallSum sum{};
  };

  const Path& path_of(ContextId context);
  void take(const Step& step);
  void take(const Transfer& row);
  void take_due_rows();
  void close_call();
  SiteId site_of_cut_call() const;

  const Trace& trace_;
  const IndexWindow& cut_;
  std::vector<Path> paths_{Path{}};  // by context

  LaneId lane_{};
  Window window_;
  Time now_ = 0;
  std::uint64_t steps_ = 0;
  std::deque<Transfer> early_;  // they came before the steps that precede them
  OpenCall open_;
  CallSum open_accesses_;
  IntegerMap<std::uint64_t> started_;  // the bytes of non-blocking collectives, by tag
  IntegerMap<CallSum> sums_;
};

}  // namespace ranksight
