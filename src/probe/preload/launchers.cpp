#include "probe/preload/launchers.hpp"

#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "probe/journal/launch.hpp"
#include "probe/journal/modules.hpp"
#include "probe/preload/launcher_options.hpp"
#include "probe/preload/loaded.hpp"

namespace ranksight::probe {
namespace {

constexpr std::string_view preload_setting = "LD_PRELOAD=";

bool lists(std::string_view list, std::string_view item) {
  return ("," + std::string(list) + ",").find("," + std::string(item) + ",") != std::string::npos;
}

// The command that starts Open MPI's daemon on a node, as the user or the site has set it. `name` is the parameter's.
std::string launch_agent(const char* variable, const std::string& name, const char* daemon) {
  if (const char* const agent = std::getenv(variable)) return agent;
  const std::string home = setting("HOME");
  const std::string program = real_path("/proc/self/exe");
  const std::string site = program.substr(0, program.rfind("/bin/")) + "/etc/";
  for (const std::string& file :
       {home + "/.openmpi/mca-params.conf", home + "/.prte/mca-params.conf", site + "openmpi-mca-params.conf",
        site + "prte-mca-params.conf", std::string("/etc/openmpi/openmpi-mca-params.conf")}) {
    const std::string text = "\n" + text_of(file);
    for (std::size_t line = 0; line != std::string::npos; line = text.find('\n', line + 1)) {
      std::array<char, 4096> value{};
      if (std::sscanf(text.c_str() + line, (" " + name + " = %4095[^\r\n]").c_str(), value.data()) == 1)
        return value.data();
    }
  }
  return daemon;
}

class Amender {
 public:
  Amender() {
    for (char** entry = environ; *entry; ++entry) {
      if (const std::string_view text = *entry; text.starts_with("RANKSIGHT_"))
        settings_.emplace_back(text.substr(0, text.find('=')));
    }
  }

  void amend_srun(Words words) const {
    bool has_export = false;
    for (const Words option : options_in(words, true)) {
      if (option_name(option[0]) != "export") continue;
      has_export = true;
      const std::string word = option.back();
      const std::size_t value = option.size() == 1 ? word.find('=') + 1 : 0;
      replace(option.back(), word.substr(0, value) + exporting_recorder(word.substr(value)));
    }
    const char* const variable = std::getenv("SRUN_EXPORT_ENV") ? "SRUN_EXPORT_ENV" : "SLURM_EXPORT_ENV";
    if (const char* const list = std::getenv(variable); list && !has_export)
      ::setenv(variable, exporting_recorder(list).c_str(), 1);
  }

  void amend_mpiexec(Words words) const {
    for (const Words option : options_in(words, false)) {
      const std::string_view name = option_name(option[0]);
      if (is_among(name, {"genvnone", "envnone"})) {
        replace(option[0], "-" + std::string(name.substr(0, name.find("none"))) + "list=" + names_after(""));
        keep_only_recorder();
      } else if (is_among(name, {"genvlist", "envlist"})) {
        if (!lists(option.back(), "LD_PRELOAD")) keep_only_recorder();
        replace(option.back(), names_after(option.back()));
      } else if (option.size() == 3 && std::string_view(option[1]) == "LD_PRELOAD") {
        replace(option[2], with_recorder(std::string(preload_setting) + option[2]).substr(preload_setting.size()));
      } else if (option.size() > 1 &&
                 (name == "launch-agent" || std::string_view(option[1]).ends_with("_launch_agent"))) {
        replace(option.back(), preloading(option.back()));
      } else {
        replace(option.back(), with_recorder(option.back()));
      }
    }
    // Open MPI's remote ranks have the environment of their node's daemon. Its own ways to export a variable are left
    // to the user, since it refuses to mix them.
    for (const auto& [variable, daemon] :
         {std::pair("OMPI_MCA_orte_launch_agent", "orted"), std::pair("PRTE_MCA_prte_launch_agent", "prted")}) {
      const char* const name = variable + std::strlen("OMPI_MCA_");
      ::setenv(variable, preloading(launch_agent(variable, name, daemon)).c_str(), 1);
    }
    for (const std::string& name : settings_)
      ::setenv((forwarded_prefix + name).c_str(), setting(name.c_str()).c_str(), 1);
  }

 private:
  // The new word lives as long as the process.
  static void replace(char*& word, const std::string& text) {
    if (text != word) word = ::strdup(text.c_str());
  }

  // Where the text sets LD_PRELOAD.
  std::string with_recorder(std::string text) const {
    for (std::size_t at = 0; (at = text.find(preload_setting, at)) != std::string::npos; ++at) {
      const std::size_t value = at + preload_setting.size();
      if ((at == 0 || std::strchr(",;=", text[at - 1])) && text.compare(value, path_.size(), path_) != 0)
        text.insert(value, path_ + ":");
    }
    return text;
  }

  // A remote shell reads the command.
  std::string preloading(const std::string& command) const {
    if (command.find(path_) != std::string::npos || path_.find_first_of("\"'`$\\&|;<>(){}[]*?!#") != std::string::npos)
      return command;
    return "env " + std::string(preload_setting) + path_ + " " + command;
  }

  std::string names_after(std::string list) const {
    if (!lists(list, "LD_PRELOAD") && list.find(preload_setting) == std::string::npos)
      list += list.empty() ? "LD_PRELOAD" : ",LD_PRELOAD";
    for (const std::string& name : settings_) list += lists(list, name) ? "" : "," + name;
    return list;
  }

  // The user's other libraries were not to reach the ranks.
  void keep_only_recorder() const { ::setenv("LD_PRELOAD", path_.c_str(), 1); }

  std::string exporting_recorder(const std::string& list) const {
    std::string upper = list;
    std::ranges::transform(upper, upper.begin(), [](unsigned char c) { return static_cast<char>(std::toupper(c)); });
    if (lists(upper, "ALL")) return with_recorder(list);
    if (!lists(list, "LD_PRELOAD")) keep_only_recorder();
    return names_after(upper == "NONE" || upper == "NIL" ? "" : with_recorder(list));
  }

  std::string path_ = file_of(reinterpret_cast<void*>(file_of));
  std::vector<std::string> settings_;  // the names of ranksight's variables
};

}  // namespace

void amend_launcher(std::span<char*> arguments) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number
  const auto* const started = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  if (!started || arguments.empty()) return;
  const std::string_view path = started;
  const std::string_view name = path.substr(path.rfind('/') + 1);
  // A script's path comes after its interpreter and at most one option.
  const Words leading = arguments.first(std::min<std::size_t>(arguments.size(), 3));
  const auto script = std::ranges::find(leading, path);
  const Words words =
      arguments.subspan(script == leading.end() ? 1 : static_cast<std::size_t>(script - leading.begin()) + 1);
  if (name == "srun") Amender().amend_srun(words);
  if (is_among(name.substr(0, name.find_first_of(".-_")), {"mpiexec", "mpirun", "orterun", "prterun", "oshrun"}))
    Amender().amend_mpiexec(words);
}

}  // namespace ranksight::probe
