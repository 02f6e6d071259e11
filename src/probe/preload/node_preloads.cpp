#include "probe/preload/node_preloads.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <cstdlib>

#include "probe/journal/launch.hpp"
#include "probe/journal/modules.hpp"
#include "probe/preload/loaded.hpp"

namespace ranksight::probe {
namespace {

constexpr std::string_view env_program = "/usr/bin/env";

std::string with_recorder_first(const std::string& libraries) {
  if (libraries.starts_with(preload_path())) return libraries;
  return preload_path() + (libraries.empty() ? "" : ":") + libraries;
}

// The launcher's LD_PRELOAD has replaced the one that this rank would have had from its node's proxy.
void restart_with_preloads_of_proxy(std::span<char*> arguments) {
  const std::string parent = "/proc/" + std::to_string(::getppid());
  const std::string command = text_of(parent + "/cmdline");
  if (!command.substr(0, command.find('\0')).ends_with("pmi_proxy")) return;
  ::unsetenv(node_preloads_variable);
  const std::string entry = '\0' + std::string("LD_PRELOAD=");
  const std::string entries = '\0' + text_of(parent + "/environ");
  const std::size_t at = entries.find(entry);
  const std::string wanted = with_recorder_first(at == std::string::npos ? "" : entries.c_str() + at + entry.size());
  if (wanted == setting("LD_PRELOAD")) return;
  ::setenv("LD_PRELOAD", wanted.c_str(), 1);
  ::execv(real_path("/proc/self/exe").c_str(), arguments.data());
}

}  // namespace

std::string preload_path() { return file_of(reinterpret_cast<void*>(file_of)); }

std::string preloading_prefix() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number
  const std::string loader = file_of(reinterpret_cast<void*>(::getauxval(AT_BASE)));
  const bool is_plain = (loader + preload_path()).find_first_of("\"'`$\\&|;<>(){}[]*?!# ") == std::string::npos;
  if (!is_plain || text_of(loader).find("--preload") == std::string::npos) return {};
  return loader + " --preload " + preload_path() + " " + std::string(env_program) + " ";
}

void join_node_preloads(std::span<char*> arguments) {
  if (arguments.empty()) return;
  if (const char* const asked = std::getenv(node_preloads_variable); asked && *asked == '1')
    restart_with_preloads_of_proxy(arguments);
  if (arguments[0] == env_program && setting("LD_PRELOAD").find(preload_path()) == std::string::npos)
    ::setenv("LD_PRELOAD", with_recorder_first(setting("LD_PRELOAD")).c_str(), 1);
}

}  // namespace ranksight::probe
