#include "read/nsight/cuda.hpp"

#include <fmt/format.h>

#include "base/text.hpp"

namespace ranksight::nsight {
namespace {

// By the numbers of ENUM_CUDA_MEMCPY_OPER and ENUM_CUDA_MEM_KIND. The last three copies move unified memory.
constexpr auto directions = std::to_array<std::string_view>(
    {"", "HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD", "HtoH", "PtoP", "HtoD", "DtoH", "DtoD"});
constexpr auto memories = std::to_array<std::string_view>(
    {"Pageable", "Pinned", "Device", "Array", "Managed", "Device Static", "Managed Static"});

// Rows of ENUM_NSYS_EVENT_CLASS that are no calls: they mark the ends of tracing, or repeat a call for its stack.
constexpr auto bookkeeping_classes = std::to_array<std::int64_t>({10, 11, 31, 32, 67, 68, 69});

std::string_view word_for(Cell number, std::span<const std::string_view> words) {
  return number && unsigned_of(number) < words.size() ? words[unsigned_of(number)] : "";
}

std::string copy_name(std::string_view direction, std::string_view from, std::string_view to) {
  const std::string name = direction.empty() ? "Memcpy" : fmt::format("Memcpy {}", direction);
  return from.empty() || to.empty() ? name : fmt::format("{} ({} -> {})", name, from, to);
}

// "cudaLaunchKernel" of "cudaLaunchKernel_ptsz_v7000".
std::string_view without_version(std::string_view name) {
  for (;;) {
    const std::size_t cut = name.rfind('_');
    const std::string_view suffix = name.substr(std::min(cut, name.size()));
    const bool is_version = suffix.starts_with("_v") && parse_integer<unsigned>(suffix.substr(2));
    if (cut == 0 || !(is_version || suffix == "_ptsz" || suffix == "_ptds")) return name;
    name = name.substr(0, cut);
  }
}

// 0 if a factor is unknown, or the product absurd.
std::uint64_t product_of(std::span<const Cell> factors) {
  std::uint64_t product = 1;
  for (const Cell factor : factors) {
    if (__builtin_mul_overflow(product, size_of(factor), &product)) return 0;
  }
  return product;
}

struct Work {
  std::optional<FunctionId> function;
  std::uint64_t size = 0;
};

// `describe` is given the cells of the table's own columns.
template <class Describe, class... Column>
void read_work(ExportFile& file, NcclLog& nccl, std::string_view table, Describe describe, Column... columns) {
  Rows rows = file.database.rows(
      table, {"start", "end", "globalPid", "deviceId", "streamId", "correlationId", std::string_view(columns)...});
  while (rows.next()) {
    const auto cells = rows.numbers<6 + sizeof...(columns)>();
    const std::optional<Window> time = file.window(cells[0], cells[1]);
    const Work work = time ? describe(std::span(cells).subspan(6)) : Work{};
    if (!work.function) {
      file.note_damage(table, rows);
      continue;
    }
    Process& process = file.process(cells[2]);
    const LaneId lane = process.lane_of_stream(
        {.device = static_cast<std::int32_t>(cells[3].value_or(0)), .number = cells[4].value_or(0)}, file.trace.lanes);
    file.feed.add_gpu_work(process, lane, *time, *work.function, unsigned_of(cells[5]), work.size);
    if (nccl.has_payloads() && file.trace.functions[*work.function].name.starts_with("nccl"))
      nccl.add_kernel(process, unsigned_of(cells[5]), lane, *time);
  }
}

void read_kernels(ExportFile& file, NcclLog& nccl) {
  IntegerMap<FunctionId> known;
  const auto kernel = [&](std::string_view name) { return file.feed.gpu_function(name, GpuWork::kernel); };
  const auto describe_kernel = [&](std::span<const Cell> cells) {
    return Work{file.function(cells[0] ? cells[0] : cells[1], known, kernel), product_of(cells.subspan(2))};
  };
  read_work(file, nccl, "CUPTI_ACTIVITY_KIND_KERNEL", describe_kernel, "demangledName", "shortName", "gridX", "gridY",
            "gridZ", "blockX", "blockY", "blockZ");

  IntegerMap<FunctionId> graphs;
  const auto describe_graph = [&](std::span<const Cell> cells) {
    const auto [found, is_new] = graphs.try_emplace(unsigned_of(cells[0]));
    if (is_new) found.value() = kernel(fmt::format("CUDA graph {}", found->first));
    return Work{found->second};
  };
  read_work(file, nccl, "CUPTI_ACTIVITY_KIND_GRAPH_TRACE", describe_graph, "graphId");
}

void read_copies(ExportFile& file, NcclLog& nccl) {
  std::map<std::array<Cell, 3>, FunctionId> copies;
  const auto describe_copy = [&](std::span<const Cell> cells) {
    const auto [found, is_new] = copies.try_emplace({cells[1], cells[2], cells[3]});
    if (is_new) {
      found->second = file.feed.gpu_function(
          copy_name(word_for(cells[1], directions), word_for(cells[2], memories), word_for(cells[3], memories)),
          GpuWork::copy);
    }
    return Work{found->second, size_of(cells[0])};
  };
  read_work(file, nccl, "CUPTI_ACTIVITY_KIND_MEMCPY", describe_copy, "bytes", "copyKind", "srcKind", "dstKind");

  std::map<std::string_view, FunctionId> memsets;
  const auto describe_memset = [&](std::span<const Cell> cells) {
    const std::string_view memory = word_for(cells[1], memories);
    const auto [found, is_new] = memsets.try_emplace(memory);
    if (is_new) {
      found->second =
          file.feed.gpu_function(memory.empty() ? "Memset" : fmt::format("Memset ({})", memory), GpuWork::copy);
    }
    return Work{found->second, size_of(cells[0])};
  };
  read_work(file, nccl, "CUPTI_ACTIVITY_KIND_MEMSET", describe_memset, "bytes", "memKind");
}

// `take` is given the globalTid, the time, the function and the correlation of each call.
template <class Take>
void read_calls(ExportFile& file, std::string_view table, Take take) {
  IntegerMap<FunctionId> known;
  const auto intern = [&](std::string_view name) { return file.trace.functions.intern(without_version(name)); };
  Rows rows = file.database.rows(table, {"start", "end", "eventClass", "globalTid", "correlationId", "nameId"});
  while (rows.next()) {
    const auto [start, end, event_class, tid, correlation, name] = rows.numbers<6>();
    if (std::ranges::binary_search(bookkeeping_classes, event_class.value_or(0))) continue;
    const std::optional<Window> time = file.window(start, end);
    if (const std::optional<FunctionId> function = file.function(name, known, intern); time && function) {
      take(tid, *time, *function, unsigned_of(correlation));
    } else {
      file.note_damage(table, rows);
    }
  }
}

}  // namespace

void read_cuda(ExportFile& file, NcclLog& nccl) {
  read_kernels(file, nccl);
  read_copies(file, nccl);
  read_calls(file, "CUPTI_ACTIVITY_KIND_RUNTIME",
             [&](Cell tid, const Window& time, FunctionId function, std::uint64_t correlation) {
               const auto [process, lane] = file.thread(tid);
               file.feed.add_call(lane, time, function, Layer::runtime);
               if (file.feed.add_launch(*process, lane, time.begin, correlation) && nccl.has_payloads())
                 nccl.add_launch(*process, correlation, lane, time.begin);
             });
  for (const std::string_view table : {"CUBLAS_EVENTS", "CUDNN_EVENTS"}) {
    read_calls(file, table, [&](Cell tid, const Window& time, FunctionId function, std::uint64_t /*correlation*/) {
      file.feed.add_call(file.thread(tid).lane, time, function, Layer::library);
    });
  }
}

void read_system_calls(ExportFile& file) {
  const bool takes_all =
      std::ranges::none_of(file.file.processes, [](const auto& one) { return one.second.has_lanes(); });
  read_calls(file, "OSRT_API", [&](Cell tid, const Window& time, FunctionId function, std::uint64_t /*correlation*/) {
    if (takes_all || file.has_thread(tid)) file.feed.add_call(file.thread(tid).lane, time, function, Layer::system);
  });
}

}  // namespace ranksight::nsight
