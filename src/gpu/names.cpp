#include "gpu/names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace ranksight {
namespace {

using Words = std::initializer_list<std::string_view>;

bool has_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return contains(text, word); });
}

bool starts_with_any(std::string_view text, Words words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return text.starts_with(word); });
}

// Each with the words of its kernels, in lower case. The first that fits counts.
constexpr auto kernel_classes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"attention", "flash fmha attention attn sdpa mha_"},
    {"convolutions", "convol conv1d conv2d conv3d conv_ fprop dgrad wgrad winograd scudnn igemm nchwtonhwc nhwctonchw"},
    {"matrix products", "gemm gemv nvjet cijk_ matmul cublas splitk marlin fused_moe triton_tem_"},
    {"optimizer", "multi_tensor_apply adam"},
    {"normalisation and softmax",
     "layer_norm layernorm rms_norm rmsnorm batch_norm batchnorm bn_fw bn_bw group_norm gammabeta softmax"},
    {"indexing and embeddings", "embedding index gather scatter sort permute"},
    {"reductions", "reduce triton_red_ triton_per_ scan pool nll_loss"},
    {"elementwise", "elementwise triton_poi_ catarray dropout act_and_mul rotary fill loop_ transpose"},
});

}  // namespace

bool PythonFrame::is_of_library() const {
  return starts_with_any(file, {"torch/",
                                "<",
                                "multiprocessing/",
                                "logging/",
                                "collections/",
                                "concurrent/",
                                "asyncio/",
                                "importlib/",
                                "threading.py",
                                "contextlib.py",
                                "runpy.py",
                                "typing.py",
                                "enum.py",
                                "functools.py",
                                "queue.py",
                                "selectors.py",
                                "inspect.py",
                                "copy.py",
                                "os.py",
                                "warnings.py",
                                "abc.py",
                                "weakref.py",
                                "dataclasses.py",
                                "_"}) ||
         has_any(file, {"-packages/torch/"});
}

std::optional<PythonFrame> python_frame(std::string_view name) {
  const bool is_of_jax = name.starts_with('$');
  if (is_of_jax) name.remove_prefix(1);
  const std::size_t end = name.find(is_of_jax ? " " : "): ");
  const std::size_t begin = name.rfind(is_of_jax ? ':' : '(', end);
  if (end == std::string_view::npos || begin == std::string_view::npos) return std::nullopt;
  const std::string_view line = name.substr(begin + 1, end - begin - 1);
  if (!parse_integer<std::uint32_t>(line)) return std::nullopt;
  return PythonFrame{name.substr(0, begin), line, name.substr(end + (is_of_jax ? 1 : 3))};
}

std::string place_of_frame(std::string_view name) {
  const std::optional<PythonFrame> frame = python_frame(name);
  return frame ? fmt::format("{}:{}", file_name(frame->file), frame->line) : "";
}

bool is_python_helper(std::string_view name) { return starts_with_any(name, {"<built-in ", "nn.Module: ", "$"}); }

bool is_runtime_call(std::string_view name) {
  const auto goes_on_in_capitals = [&](std::string_view prefix) {
    return name.starts_with(prefix) && name.size() > prefix.size() &&
           name[prefix.size()] != to_lower(name[prefix.size()]);
  };
  return std::ranges::any_of(Words{"cuda", "cu", "hip", "cl", "ze", "ur"}, goes_on_in_capitals) ||
         starts_with_any(name, {"hsa_", "__hip", "Command Buffer Full"});
}

bool launches_a_kernel(std::string_view name) {
  return is_runtime_call(name) &&
         (contains(name, "Kernel") ? has_any(name, {"Launch", "Enqueue"}) : name == "cudaLaunch");
}

bool waits_for_gpu(std::string_view name) {
  if (has_any(name, {"block_until_ready", "BlockHostUntil"})) return true;
  return is_runtime_call(name) && (has_any(name, {"Synchronize", "clFinish", "signal_wait"}) || name == "cudaFree" ||
                                   name == "hipFree" || (contains(name, "Memcpy") && !contains(name, "Async")));
}

// A script's own path may have any word in it, so of a Python frame only the function counts.
bool loads_input(std::string_view name) {
  if (const std::optional<PythonFrame> frame = python_frame(name)) {
    if (contains(frame->file, "torch/utils/data/")) return true;
    name = frame->function;
  }
  std::string plain = lower_case(name.substr(0, 200));
  std::erase_if(plain, [](char c) { return !is_letter(c); });
  return has_any(plain,
                 {"dataload", "loaddata", "getbatch", "nextbatch", "loadbatch", "batchgenerator", "iteratorgetnext"});
}

bool saves_state(std::string_view name) {
  return has_any(name, {"torch/serialization.py", "distributed/checkpoint/", "save_checkpoint", "save_pretrained"});
}

bool flushes_gpu_trace(std::string_view name) {
  return name == "BUFFER FLUSH" || name == "flush_cupti_activity_buffer";
}

std::string_view class_of_kernel(std::string_view name) {
  const std::string lower = lower_case(name);
  // Template arguments name other things, so they count only where the name itself tells nothing.
  for (const std::string_view text : {std::string_view(lower).substr(0, lower.find('<')), std::string_view(lower)}) {
    for (const auto& [kind, words] : kernel_classes) {
      if (std::ranges::any_of(split(words, ' '), [&](std::string_view word) { return contains(text, word); }))
        return kind;
    }
  }
  return "other kernels";
}

}  // namespace ranksight
