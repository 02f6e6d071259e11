// Shares the events of a batch out among the processes that read a file together.
#pragma once

#include <span>

#include "base/bytes.hpp"
#include "read/chrome/trace_file.hpp"

namespace ranksight::chrome {

// Appends each process's events to its part, with their names and threads: those of the threads that it has or may
// get, and those that concern all.
void write_batch_parts(EventBatch& batch, TraceFile& file, std::span<std::string> parts);

// Replaces what `batch` holds and knows.
void read_batch_part(ByteReader& in, EventBatch& batch);

}  // namespace ranksight::chrome
