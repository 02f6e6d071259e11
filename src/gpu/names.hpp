// What the names in a GPU job tell.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ranksight {

// As PyTorch's profiler names it, "train.py(12): step", or JAX's, "$train.py:12 step".
struct PythonFrame {
  std::string_view file;
  std::string_view line;
  std::string_view function;

  // Of Python itself or of PyTorch, and so not the user's to change.
  bool is_of_library() const;
};

std::optional<PythonFrame> python_frame(std::string_view name);

// "train.py:12"; empty for any other name.
std::string place_of_frame(std::string_view name);

// A built-in function or a module, as the Python tracer shows them.
bool is_python_helper(std::string_view name);

bool is_runtime_call(std::string_view name);
bool launches_a_kernel(std::string_view name);
bool waits_for_gpu(std::string_view name);
bool loads_input(std::string_view name);
bool saves_state(std::string_view name);
bool flushes_gpu_trace(std::string_view name);

// Such as "matrix products".
std::string_view class_of_kernel(std::string_view name);

}  // namespace ranksight
