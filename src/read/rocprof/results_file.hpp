// The layout of a file of results.
#pragma once

#include "read/gpu_job/feed.hpp"
#include "read/rocprof/records.hpp"

namespace ranksight::rocprof {

constexpr std::string_view root_key = "rocprofiler-sdk-tool";

// Of its first process, as far as its head tells. It leaves a pipe unread.
Metadata peek_at_metadata(const Input& input);

// `number` is its place among the inputs, and `shift` is added to all its times.
void read_results(gpu_job::ProfiledFile& file, std::uint64_t number, Time shift, Reading& reading, LaneSorter& sorter);

}  // namespace ranksight::rocprof
