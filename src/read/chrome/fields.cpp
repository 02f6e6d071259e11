#include "read/chrome/fields.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "read/chrome/times.hpp"

namespace ranksight::chrome {
namespace {

// By the categories of PyTorch's profiler, old and new.
Purpose purpose_of_category(std::string_view category) {
  const auto is = [&](auto... lower) {
    return (std::ranges::equal(category, std::string_view(lower), {}, to_lower) || ...);
  };
  if (category.size() < 6) return Purpose::none;
  switch (category[0]) {
    case 'k':
    case 'K':
      return is("kernel") ? Purpose::kernel : Purpose::none;
    case 'g':
    case 'M':
      if (is("gpu_memcpy", "gpu_memset", "memcpy", "memset")) return Purpose::copy;
      return is("gpu_user_annotation") ? Purpose::on_gpu : Purpose::none;
    case 'c':
    case 'x':
    case 'R':
      if (is("cuda_runtime", "cuda_driver", "xpu_runtime", "xpu_driver", "runtime")) return Purpose::runtime;
      if (is("cuda_sync")) return Purpose::on_gpu;
      return is("cpu_op") ? Purpose::on_host : Purpose::none;
    case 'p':
    case 'u':
    case 'O':
      return is("python_function", "user_annotation", "operator") ? Purpose::on_host : Purpose::none;
    default:
      return Purpose::none;
  }
}

Purpose purpose_of_metadata(std::string_view name) {
  if (name == "thread_name") return Purpose::thread_name;
  return name == "process_name" || name == "process_labels" ? Purpose::process_label : Purpose::none;
}

std::uint64_t word_of(std::string_view token) {
  return token.empty() ? 0 : load_little<std::uint64_t>(token.data()) << (64 - 8 * token.size());
}

[[gnu::noinline]] std::uint32_t look_up_thread(const Fields& fields, EventBatch::Known& known) {
  return known.thread_by_spelling.get(std::string(fields.pid).append("\n").append(fields.tid), [&] {
    known.threads.push_back({std::string(unquoted(fields.pid)), std::string(unquoted(fields.tid))});
    return static_cast<std::uint32_t>(known.threads.size() - 1);
  });
}

}  // namespace

[[gnu::flatten]] void read_phase_and_times(const Fields& fields, Event& event) {
  if (fields.ph.size() != 3 || fields.ph.front() != '"') return;
  const char phase = fields.ph[1];
  if (phase == 'M') {
    event.phase = phase;
    event.purpose = purpose_of_metadata(unquoted(fields.name));
    return;
  }
  const std::optional<FineTime> begin = parse_microseconds(fields.ts);
  if (!begin) return;
  event.begin = event.end = begin->rounded();
  if (phase == 'X' && !fields.dur.empty()) {
    const std::optional<FineTime> length = parse_microseconds(fields.dur);
    if (!length) return;
    event.end = (*begin + *length).rounded();
  }
  event.phase = phase;
  event.purpose = purpose_of_category(unquoted(fields.cat));
}

std::uint32_t thread_of(const Fields& fields, EventBatch::Known& known) {
  if (fields.pid.size() > 8 || fields.tid.size() > 8) return look_up_thread(fields, known);
  const std::uint64_t pid = word_of(fields.pid);
  const std::uint64_t tid = word_of(fields.tid);
  const std::size_t slot = mix_bits(mix_bits(pid) + tid) & (known.recent_threads.size() - 1);
  EventBatch::RecentThread& recent = known.recent_threads[slot];
  if (recent.pid != pid || recent.tid != tid) recent = {pid, tid, look_up_thread(fields, known)};
  return recent.index;
}

}  // namespace ranksight::chrome
