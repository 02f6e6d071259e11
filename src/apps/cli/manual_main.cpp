// Run by the build: writes the man pages and the bash completion, from the same table as --help, into a folder.
#include <fmt/format.h>

#include "apps/cli/command.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

std::vector<Flag> flags_of(const Command& command, Options& options) {
  std::vector<Flag> flags = command.flags;
  if (!command.runs_operands) std::ranges::move(options.flags(), std::back_inserter(flags));
  return flags;
}

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) escaped += c == '-' || c == '\\' ? std::string{'\\', c} : std::string{c};
  return escaped;
}

std::string man_page(const std::string& name, std::string_view summary, std::string_view synopsis,
                     std::string_view body) {
  return fmt::format(".TH {0} 1 \"\" \"ranksight " RANKSIGHT_VERSION
                     "\"\n.SH NAME\n{0} \\- {1}\n.SH SYNOPSIS\n{2}\n{3}"
                     ".SH SEE ALSO\nThe manual is in share/doc/ranksight.\n",
                     name, summary, roff(synopsis), body);
}

void write_manual(const std::string& folder) {
  Options options;
  std::string overview = ".SH COMMANDS\n";
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    std::string body = fmt::format(".SH OPTIONS\n.TP\n{}\n{}\n", command.operand, roff(command.operand_help));
    std::string words = "--help";
    for (const Flag& flag : flags_of(command, options)) {
      body += fmt::format(".TP\n{} {}\n{}\n", roff(flag.names), flag.value_name, roff(flag.help));
      const std::string_view longest = split(flag.names, ',').back();
      words += fmt::format(" {}", longest);
      if (contains(flag.value_name, "|"))
        cases += fmt::format("    \"{} {}\") words='{}' ;;\n", command.name, longest, flag.value_name);
    }
    body += fmt::format(".SH EXAMPLE\n{}\n", roff(fmt::format("ranksight {} {}", command.name, command.example)));
    write_file(fmt::format("{}/ranksight-{}.1", folder, command.name),
               man_page("ranksight-" + command.name, command.summary,
                        fmt::format("ranksight {} [OPTIONS] {}...", command.name, command.operand), body));
    overview += fmt::format(".TP\n.BR ranksight\\-{} (1)\n{}\n", command.name, roff(command.summary));
    names += " " + command.name;
    cases += fmt::format("    \"{} \"*) [[ $2 == -* ]] && words='{}' ;;\n", command.name, words);
  }
  write_file(folder + "/ranksight.1", man_page("ranksight", "tell why a parallel job is slow",
                                               "ranksight COMMAND [OPTIONS] INPUT...", overview));
  write_file(folder + "/ranksight.bash", fmt::format(R"(_ranksight() {{
  local words=
  case "${{COMP_WORDS[1]}} $3" in
{}  esac
  ((COMP_CWORD == 1)) && words='{} --help --version'
  mapfile -t COMPREPLY < <(compgen -W "${{words//|/ }}" -- "$2")
}}
complete -o default -F _ranksight ranksight
)",
                                                     cases, names));
}

}  // namespace
}  // namespace ranksight

int main(int argc, char** argv) {
  try {
    ranksight::write_manual(argc > 1 ? argv[1] : ".");
    return 0;
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
  }
}
