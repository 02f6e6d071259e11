// The rows that tie calls to kernels and copies, which no command shows.
#include <fmt/format.h>
#include <gtest/gtest.h>
#include <sqlite3.h>

#include "recording.hpp"

namespace ranksight::testing {
namespace {

using Lines = std::vector<std::string>;

// Each with its function and that function's work, its correlation and its size.
Lines launches_in(const TemporaryFile& file, const Setup& setup = {}) {
  const Recording run(setup, std::vector{file.path()});
  Lines lines;
  for (const auto& [lane, events] : run.lanes) {
    for (const Transfer& row : events.transfers) {
      const Function& function = run.trace.innermost(row.context);
      lines.push_back(fmt::format("{} {} work {} on GPU {} #{} size {}", name_of(row.operation), function.name,
                                  raw(function.gpu_work), run.trace.lanes[lane].device, row.tag, row.bytes));
    }
  }
  std::ranges::sort(lines);
  return lines;
}

TEST(GpuProfilers, NsightTiesCallsToTheWorkOfTheirOwnProcess) {
  const TemporaryFile file("");
  sqlite3* database = nullptr;
  ::sqlite3_open(file.path().c_str(), &database);
  const char* const script = R"(
    CREATE TABLE StringIds (id INTEGER PRIMARY KEY, value);
    INSERT INTO StringIds VALUES (1, 'cudaLaunchKernel_v7000'), (2, 'cudaMemcpy_v3020'), (3, 'cudaFree'), (4, 'gemm');
    CREATE TABLE CUPTI_ACTIVITY_KIND_RUNTIME (start, end, globalTid, correlationId, nameId);
    INSERT INTO CUPTI_ACTIVITY_KIND_RUNTIME VALUES
      (0, 5, 1 << 24, 7, 3), (0, 5, 2 << 24, 7, 1), (5, 9, 2 << 24, 8, 2), (9, 12, 2 << 24, 9, 3);
    CREATE TABLE CUPTI_ACTIVITY_KIND_KERNEL
      (start, end, globalPid, deviceId, correlationId, demangledName, gridX, gridY, gridZ, blockX, blockY, blockZ);
    INSERT INTO CUPTI_ACTIVITY_KIND_KERNEL VALUES (10, 20, 2 << 24, 3, 7, 4, 4, 2, 1, 32, 1, 1);
    CREATE TABLE CUPTI_ACTIVITY_KIND_MEMCPY (start, end, globalPid, deviceId, correlationId, bytes, copyKind);
    INSERT INTO CUPTI_ACTIVITY_KIND_MEMCPY VALUES (20, 30, 2 << 24, 3, 8, 4096, 2);)";
  EXPECT_EQ(::sqlite3_exec(database, script, nullptr, nullptr, nullptr), SQLITE_OK);
  ::sqlite3_close(database);
  EXPECT_EQ(launches_in(file),
            (Lines{"launch cudaLaunchKernel work 0 on GPU 0 #7 size 0", "launch cudaMemcpy work 0 on GPU 0 #8 size 0",
                   "launched Memcpy DtoH work 2 on GPU 3 #8 size 4096", "launched gemm work 1 on GPU 3 #7 size 256"}));
}

TEST(GpuProfilers, RocprofTiesCallsToTheirWorkWhereverThePiecesEnd) {
  const TemporaryFile file(R"({"rocprofiler-sdk-tool": [{
    "metadata": {"command": ["\\", "\"]}", "\\\"[\\\\"]},
    "agents": [{"id": {"handle": 1}, "type": 1}, {"id": {"handle": 2}, "type": 2, "gpu_index": 3}],
    "strings": {"buffer_records": [{"operations": ["hipLaunchKernel", "hipMemcpy", "hipFree"]}]},
    "kernel_symbols": [{"kernel_id": 1, "kernel_name": "_Z4gemmv.kd"},
                       {"kernel_id": 2, "kernel_name": "__amd_rocclr_fillBufferAligned.kd"}],
    "buffer_records": {
      "kernel_dispatch": [
        {"size": 1, "correlation_id": {"internal": 7}, "start_timestamp": 10, "end_timestamp": 20,
         "dispatch_info": {"size": 1, "agent_id": {"handle": 2}, "kernel_id": 1, "grid_size": {"x": 128, "y": 2}}},
        {"size": 1, "correlation_id": {"internal": 6}, "start_timestamp": 20, "end_timestamp": 25,
         "dispatch_info": {"size": 1, "agent_id": {"handle": 2}, "kernel_id": 2, "grid_size": {"x": 64}}}],
      "hip_api": [
        {"size": 1, "operation": 0, "correlation_id": {"internal": 7}, "start_timestamp": 1, "end_timestamp": 5},
        {"size": 1, "operation": 1, "correlation_id": {"internal": 8}, "start_timestamp": 5, "end_timestamp": 9,
         "args": [{"size": 1}, {"size": 2}]},
        {"size": 1, "operation": 2, "correlation_id": {"internal": 9}, "start_timestamp": 9, "end_timestamp": 12}],
      "memory_copy": [
        {"size": 1, "correlation_id": {"internal": 8}, "start_timestamp": 20, "end_timestamp": 30, "bytes": 4096,
         "src_agent_id": {"handle": 2}, "dst_agent_id": {"handle": 1}}]}}]})");
  const Lines expected = {"launch hipLaunchKernel work 0 on GPU 0 #7 size 0",
                          "launch hipMemcpy work 0 on GPU 0 #8 size 0",
                          "launched Memcpy DtoH work 2 on GPU 3 #8 size 4096",
                          "launched __amd_rocclr_fillBufferAligned work 2 on GPU 3 #6 size 0",
                          "launched gemm() work 1 on GPU 3 #7 size 256"};
  for (std::size_t shard_bytes = 4; shard_bytes < 4000; shard_bytes += 4)
    ASSERT_EQ(launches_in(file, {.shard_bytes = shard_bytes}), expected) << shard_bytes;
}

}  // namespace
}  // namespace ranksight::testing
