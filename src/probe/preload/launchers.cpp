#include "probe/preload/launchers.hpp"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <string>
#include <vector>

#include "probe/journal/gauges.hpp"
#include "probe/journal/launch.hpp"
#include "probe/journal/modules.hpp"
#include "probe/preload/launcher_options.hpp"
#include "probe/preload/node_preloads.hpp"
#include "probe/preload/option_files.hpp"

namespace ranksight::probe {
namespace {

constexpr std::string_view preload_setting = "LD_PRELOAD=";

bool lists(std::string_view list, std::string_view item) {
  return ("," + std::string(list) + ",").find("," + std::string(item) + ",") != std::string::npos;
}

// One of Open MPI's parameters, as the user or the site has set it.
std::string parameter(const char* variable, const char* otherwise) {
  if (const char* const value = std::getenv(variable)) return value;
  const std::string name = variable + std::strlen("OMPI_MCA_");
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
  return otherwise;
}

// The daemons read these files too, so no copy can take their place.
void tell_of_tuning_files(const std::string& paths) {
  for (std::size_t begin = 0, end = 0; begin < paths.size(); begin = end + 1) {
    end = std::min(paths.find(',', begin), paths.size());
    const std::string path = paths.substr(begin, end - begin);
    struct stat status{};
    if (::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) &&
        text_of(path).find(preload_setting) != std::string::npos) {
      tell_user(path +
                " sets LD_PRELOAD, which may leave ranks unrecorded. Put `ranksight record` inside the launcher.");
    }
  }
}

std::string_view started_path() {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel gives it as a number
  const auto* const started = reinterpret_cast<const char*>(::getauxval(AT_EXECFN));
  return started ? started : "";
}

std::string_view name_in(std::string_view path) { return path.substr(path.rfind('/') + 1); }

bool is_mpiexec(std::string_view name) {
  return is_among(name.substr(0, name.find_first_of(".-_")), {"mpiexec", "mpirun", "orterun", "prterun", "oshrun"});
}

// MPICH's launcher, under whatever name it is installed.
bool is_hydra() { return text_of("/proc/self/exe").find("HYDRA_") != std::string::npos; }

class Amender {
 public:
  Amender() {
    for (char** entry = environ; *entry; ++entry) {
      if (const std::string_view text = *entry; text.starts_with("RANKSIGHT_"))
        settings_.emplace_back(text.substr(0, text.find('=')));
    }
    std::ranges::sort(settings_);
  }

  void amend_srun(Words words) const {
    bool has_export = false;
    for (const Words option : options_in(words, true)) {
      if (!is_among(option_name(option[0]), {"export", "expor", "expo", "exp"})) continue;
      has_export = true;
      const std::string word = option.back();
      const std::size_t value = value_at(option);
      replace(option.back(), word.substr(0, value) + exporting_recorder(word.substr(value)));
    }
    const char* const variable = std::getenv("SRUN_EXPORT_ENV") ? "SRUN_EXPORT_ENV" : "SLURM_EXPORT_ENV";
    if (const char* const list = std::getenv(variable); list && !has_export)
      ::setenv(variable, exporting_recorder(list).c_str(), 1);
  }

  void amend_hydra(Words words) {
    add_setting(launch_mark_variable, std::to_string(since_1970()) + "." + std::to_string(::getpid()));
    add_setting(node_preloads_variable, "0");
    amend_options(words);
    if (const char* const file = std::getenv("HYDRA_CONFIG_FILE"))
      ::setenv("HYDRA_CONFIG_FILE", amended_file(file).c_str(), 1);
    if (setting("HYDRA_ENV") == "none")
      tell_user("HYDRA_ENV=none leaves the ranks of other nodes unrecorded. Use -genvnone in its place.");
    if (!sets_preloads_ && (withholds_preloads_ || setting("LD_PRELOAD") == path_))
      ::setenv(node_preloads_variable, "1", 1);
    if (sets_preloads_ && withholds_preloads_) keep_only_recorder();
    // MPICH 4.0 never finds the environment's last variable when a list names it.
    constexpr const char* padding = "RANKSIGHT_PADDING";
    ::unsetenv(padding);
    ::setenv(padding, "", 1);
  }

  void amend_mpiexec(Words words) {
    amend_options(words);
    if (withholds_preloads_) keep_only_recorder();
    // Open MPI's remote ranks have the environment of their node's daemon. Its own ways to export a variable are left
    // to the user, since it refuses to mix them.
    for (const auto& [variable, daemon] :
         {std::pair("OMPI_MCA_orte_launch_agent", "orted"), std::pair("PRTE_MCA_prte_launch_agent", "prted")})
      ::setenv(variable, preloading(parameter(variable, daemon)).c_str(), 1);
    constexpr const char* exports = "OMPI_MCA_mca_base_env_list";
    if (const std::string list = parameter(exports, ""); with_recorder(list) != list)
      ::setenv(exports, with_recorder(list).c_str(), 1);
    for (const std::string& name : settings_)
      ::setenv((forwarded_prefix + name).c_str(), setting(name.c_str()).c_str(), 1);
  }

 private:
  // The new word lives as long as the process.
  static void replace(char*& word, const std::string& text) {
    if (text != word) word = ::strdup(text.c_str());
  }

  // Where the value begins in the option's last word.
  static std::size_t value_at(Words option) {
    return option.size() == 1 ? std::string_view(option[0]).find('=') + 1 : 0;
  }

  void add_setting(const char* name, const std::string& value) {
    if (!std::getenv(name)) settings_.emplace_back(name);
    ::setenv(name, value.c_str(), 1);
  }

  void amend_options(Words words, bool are_from_file = false) {
    for (const Words option : options_in(words, false)) {
      const std::string_view name = option_name(option[0]);
      const std::string lead(option.back(), value_at(option));
      const std::string value = option.back() + lead.size();
      if (is_among(name, {"genvnone", "envnone"})) {
        replace(option[0], "-" + std::string(name.substr(0, name.find("none"))) + "list=" + names_after(""));
        withholds_preloads_ = true;
      } else if (is_among(name, {"genvlist", "envlist"})) {
        withholds_preloads_ = withholds_preloads_ || !lists(value, "LD_PRELOAD");
        replace(option.back(), lead + names_after(value));
      } else if (is_among(name, {"app", "configfile"})) {
        if (!are_from_file) replace(option.back(), lead + amended_file(value));
      } else if (is_among(name, {"tune", "am"})) {
        tell_of_tuning_files(value);
      } else if (option.size() == 3 && std::string_view(option[1]) == "LD_PRELOAD") {
        replace(option[2], with_recorder(std::string(preload_setting) + value).substr(preload_setting.size()));
        sets_preloads_ = true;
      } else if (name == "launch-agent" ||
                 (option.size() == 3 && std::string_view(option[1]).ends_with("_launch_agent"))) {
        replace(option.back(), lead + preloading(value));
      } else {
        sets_preloads_ = sets_preloads_ || value.starts_with(preload_setting);
        replace(option.back(), with_recorder(option.back()));
      }
    }
  }

  std::string amended_file(const std::string& path) {
    return amended_option_file(path, [this](Words line) { amend_options(line, true); });
  }

  // Where the text sets LD_PRELOAD.
  std::string with_recorder(std::string text) const {
    for (std::size_t at = 0; (at = text.find(preload_setting, at)) != std::string::npos; ++at) {
      const std::size_t value = at + preload_setting.size();
      const bool starts_name =
          at == 0 || (std::isalnum(static_cast<unsigned char>(text[at - 1])) == 0 && text[at - 1] != '_');
      if (starts_name && text.compare(value, path_.size(), path_) != 0) text.insert(value, path_ + ":");
    }
    return text;
  }

  // For the command that starts Open MPI's daemon on a node.
  std::string preloading(const std::string& command) const {
    const std::string amended = with_recorder(command);
    return amended.find(path_) == std::string::npos ? preloading_prefix() + command : amended;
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

  std::string path_ = preload_path();
  std::vector<std::string> settings_;  // the names of ranksight's variables
  bool withholds_preloads_ = false;    // the options keep the launcher's LD_PRELOAD from the ranks
  bool sets_preloads_ = false;         // the options give the ranks one
};

}  // namespace

bool is_launcher() {
  const std::string_view name = name_in(started_path());
  return is_mpiexec(name) || is_among(name, {"srun", "orted", "prted", "prte", "hydra_pmi_proxy", "ssh", "ranksight"});
}

void amend_launcher(std::span<char*> arguments) {
  const std::string_view path = started_path();
  if (path.empty() || arguments.empty()) return;
  const std::string_view name = name_in(path);
  // A script's path comes after its interpreter and at most one option.
  const Words leading = arguments.first(std::min<std::size_t>(arguments.size(), 3));
  const auto script = std::ranges::find(leading, path);
  const Words words =
      arguments.subspan(script == leading.end() ? 1 : static_cast<std::size_t>(script - leading.begin()) + 1);
  if (name == "srun") Amender().amend_srun(words);
  if (!is_mpiexec(name)) return;
  if (is_hydra()) {
    Amender().amend_hydra(words);
  } else {
    Amender().amend_mpiexec(words);
  }
}

}  // namespace ranksight::probe
