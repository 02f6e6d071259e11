#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include <tuple>
#include "base/append_only.hpp"
#include "base/hash_map.hpp"
#include "model/ids.hpp"
#include "model/role.hpp"

namespace ranksight {

// Any name but a mangled one of C++ stays as it is.
std::string demangled(std::string name);

// In a trace of calls, how a function is known.
enum class Sampled : std::uint8_t {
  no,
  minor,  // from samples alone, and a library's or a small helper, so its caller answers for its time
  major,
};

// What a function is on a GPU's stream. Whatever else is there only labels these.
enum class GpuWork : std::uint8_t { none, kernel, copy };

struct Function {
  std::string name;
  Role role{};
  std::optional<std::uint32_t> colour{};  // 0xRRGGBB, where the input has one
  SiteId defined_at = SiteId::none;
  GpuWork gpu_work = GpuWork::none;
  Sampled sampled = Sampled::no;

  bool is_kernel() const { return gpu_work == GpuWork::kernel; }
  bool is_sampled() const { return sampled != Sampled::no; }

  static auto members(auto& self) {
    return std::tie(self.name, self.role, self.colour, self.defined_at, self.gpu_work, self.sampled);
  }
};

// One function per name. Any thread may intern.
class FunctionTable {
 public:
  FunctionTable();

  // Demangles C++ names. Takes a lock: on a hot path, keep a TextMap in front.
  FunctionId intern(std::string_view name);

  std::optional<FunctionId> find(std::string_view name) const;
  std::uint32_t size() const { return functions_.size(); }
  const Function& operator[](FunctionId id) const { return functions_[raw(id)]; }

  // For a reader that knows more than the name tells: from one thread, before it writes lanes.
  Function& edit(FunctionId id) { return functions_[raw(id)]; }

 private:
  mutable std::mutex mutex_;
  AppendOnly<Function> functions_;
  TextMap<FunctionId> by_name_;
};

}  // namespace ranksight
