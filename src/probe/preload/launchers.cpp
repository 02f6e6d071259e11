#include "probe/preload/launchers.hpp"

#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "probe/journal/launch.hpp"
#include "probe/preload/loaded.hpp"

namespace ranksight::probe {
namespace {

using Words = std::span<char*>;

constexpr std::string_view preload_setting = "LD_PRELOAD=";

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

bool lists(std::string_view list, std::string_view item) {
  return ("," + std::string(list) + ",").find("," + std::string(item) + ",") != std::string::npos;
}

// "--name=value" and "-name" give "name"; a word that is no option gives nothing.
std::string_view option_name(std::string_view word) {
  if (!word.starts_with('-')) return {};
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return word.substr(0, word.find('='));
}

bool is_runnable(const std::string& path) {
  struct stat status{};
  return ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode) && ::access(path.c_str(), X_OK) == 0;
}

bool may_be_program(const std::string& word) {
  if (word.find('/') < word.find('=')) return true;
  const std::string folders = ".:" + setting("PATH") + ":";
  for (std::size_t at = 0; at < folders.size(); at = folders.find(':', at) + 1) {
    if (is_runnable(folders.substr(at, folders.find(':', at) - at) + "/" + word)) return true;
  }
  return false;
}

// How many of the words after an option belong to it. Unless the option is known to take a name or a path, a word that
// may be the program is taken for the program: to stop early only leaves ranks unrecorded.
std::size_t values_of(Words rest, bool is_slurm) {
  const std::string_view name = option_name(rest[0]);
  if (rest.size() < 2 || std::strchr(rest[0], '=')) return 0;
  if (is_slurm && is_among(name, {"J", "job-name", "o", "output", "e", "error", "i", "input", "D", "chdir", "p",
                                  "partition", "A", "account", "w", "nodelist", "F", "nodefile", "export"}))
    return 1;
  if (!is_slurm && is_among(name, {"mca", "gmca", "omca", "prtemca", "pmixmca"})) return 2;
  if (!is_slurm && is_among(name, {"env", "genv"})) return std::strchr(rest[1], '=') ? 1 : 2;
  if (!is_slurm && is_among(name, {"x", "f", "hostfile", "machinefile", "rankfile", "wdir", "wd", "path", "prefix",
                                   "tune", "launcher", "launcher-exec", "bootstrap", "bootstrap-exec", "launch-agent",
                                   "output-filename", "outfile-pattern", "errfile-pattern"}))
    return 1;
  return *rest[1] == '-' || may_be_program(rest[1]) ? 0 : 1;
}

// Each with its values. A colon ends one program's arguments, and the options of the next follow.
std::vector<Words> options_in(Words words, bool is_slurm) {
  std::vector<Words> options;
  while (!words.empty()) {
    std::size_t length = 1;
    if (option_name(words[0]).empty()) {
      while (length <= words.size() && std::string_view(words[length - 1]) != ":") ++length;
    } else {
      length += values_of(words, is_slurm);
      options.push_back(words.first(std::min(length, words.size())));
    }
    words = words.subspan(std::min(length, words.size()));
  }
  return options;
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
      const char* const agent = std::getenv(variable);
      ::setenv(variable, preloading(agent ? agent : daemon).c_str(), 1);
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
