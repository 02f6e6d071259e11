#include "symbols/module.hpp"

namespace ranksight::symbols {

bool can_open_modules() { return false; }

std::unique_ptr<Module> open_kept_names(const std::string& /*path*/, std::vector<FileState>& /*consulted*/) {
  return nullptr;
}

std::unique_ptr<Module> open_module(const std::string& /*path*/, const std::string& /*build_id*/,
                                    std::vector<FileState>& /*consulted*/, const std::string& /*debug_root*/) {
  return nullptr;
}

}  // namespace ranksight::symbols
