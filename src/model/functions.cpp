#include "model/functions.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#include "base/unicode.hpp"
#include "model/limits.hpp"

namespace ranksight {

std::string demangled(std::string name) {
  if (!name.starts_with("_Z")) return name;
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  return text ? text.get() : name;
}

FunctionTable::FunctionTable() { functions_.append({"(idle)", {Category::idle}}); }

FunctionId FunctionTable::intern(std::string_view name) {
  name_limit.check(name.size());
  const std::string readable = demangled(valid_utf8(name));
  const std::scoped_lock lock(mutex_);
  return by_name_.get(readable, [&] { return FunctionId{functions_.append({readable, role_by_name(readable)})}; });
}

std::optional<FunctionId> FunctionTable::find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const FunctionId* const found = by_name_.find(demangled(std::string(name)));
  return found ? std::optional(*found) : std::nullopt;
}

}  // namespace ranksight
