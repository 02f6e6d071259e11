#include "symbols/kept_names.hpp"
#include "symbols/module.hpp"

namespace ranksight::symbols {

bool can_open_modules() { return false; }

void keep_names(const std::string& /*program*/, const std::string& /*folder*/) {}

std::unique_ptr<Module> open_module(const std::string& /*path*/, const std::string& /*build_id*/,
                                    std::vector<FileState>& /*consulted*/, const std::string& /*debug_root*/) {
  return nullptr;
}

}  // namespace ranksight::symbols
