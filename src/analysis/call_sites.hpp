// Time, count and bytes for each call that communicates or does I/O, by the place that it is made from.
#pragma once

#include <vector>

#include "analysis/spread.hpp"
#include "model/ids.hpp"

namespace ranksight {

struct CallSiteRow {
  FunctionId function = FunctionId::idle;
  SiteId site = SiteId::none;
  FunctionId caller = FunctionId::idle;  // the recorded function that makes most of the calls' time, if there is one
  std::uint64_t calls = 0;
  Spread time{};
  Int128 bytes = 0;  // that the calls send, put, get, write or read; or else that they receive

  // All that moves while the calls last: what they send, receive or complete, and the puts and gets that they end. A
  // collective and a file access count as one message.
  std::uint64_t messages = 0;
  Int128 carried = 0;

  // Of `bytes`, for each call: the least and the greatest mean of a rank that makes such calls.
  double least_mean_bytes = 0;
  double most_mean_bytes = 0;
};

struct CallSites {
  std::vector<CallSiteRow> rows;  // by falling time
};

}  // namespace ranksight
