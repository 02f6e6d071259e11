#include "probe/preload/launcher_options.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

// Names, each followed by a blank. One whose value is optional takes it only after "=", and so counts as a flag.
constexpr std::string_view srun_valued =
    "accel-bind account acctg-freq autocomplete bb bbf bcast-exclude begin chdir cluster cluster-constraint "
    "clusters comment constraint container container-id context core-spec cores-per-socket cpu-bind cpu-freq "
    "cpu_bind cpus-per-gpu cpus-per-task deadline delay-boot dependency distribution epilog error exclude export "
    "extra extra-node-info gpu-bind gpu-freq gpus gpus-per-node gpus-per-socket gpus-per-task gres gres-flags "
    "het-group hint ignore-signals input job-name jobid licenses mail-type mail-user mcs-label mem mem-bind "
    "mem-per-cpu mem-per-gpu mem-update mem_bind mincpus mpi msg-timeout network nodefile nodelist nodes ntasks "
    "ntasks-per-core ntasks-per-gpu ntasks-per-node ntasks-per-socket ntasks-per-tres open-mode output pack-group "
    "partition prefer priority profile prolog qos relative reservation resources runtime segment signal "
    "slurmd-debug sockets-per-node switches task-epilog task-prolog tasks-per-node thread-spec threads "
    "threads-per-core time time-min tmp treewidth tres-bind tres-per-task wait wckey ";
constexpr std::string_view srun_flags =
    "async bcast compress consolidate-segments contiguous debugger-test disable-status exact exclusive "
    "external-launcher help hold immediate interactive kill-on-bad-exit label multi-prog nice no-allocate no-kill "
    "oom-kill-step overcommit overlap oversubscribe parsable preserve-env propagate pty quiet quit-on-interrupt "
    "reboot resv-ports send-libs spread-job spread-segments stepmgr test-only unbuffered usage use-min-nodes "
    "verbose version wait-for-children whole x11 ";
constexpr std::string_view srun_valued_letters = "ABCDFGJLMNSTWbcdeimnopqrtwx";
constexpr std::string_view srun_optional_letters = "IKk";

// Of Open MPI and of MPICH.
constexpr std::string_view mpiexec_valued =
    "am app bind-to binding bootstrap bootstrap-exec c cartofile cf configfile cpu-list cpu-set cpus-per-proc "
    "cpus-per-rank debugger default-hostfile demux display envlist errfile errfile-pattern f genvlist gpus-per-proc "
    "H hnp host hostfile hostlist hosts iface launch-agent launcher launcher-exec localhost machine machinefile "
    "machinelist machines map-by max-vm-size membind n N nameserver np npernode npersocket ompi-server order-nodes "
    "outfile outfile-pattern output output-filename output-from path perhost personality ppn ppr prefix "
    "preload-files prepend-pattern rank-by rankfile report-events report-pid report-uri rf rmk runtime-options "
    "stdin stream-buffering timeout topolib tune usize wd wdir x xml-file xterm ";
constexpr std::string_view mpiexec_flags =
    "allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot disable-auto-cleanup disable-x "
    "display-allocation display-map enable-x envall envnone genvall genvnone l merge-stderr-to-stdout nolocal "
    "nooversubscribe noprefix oversubscribe pernode pmi-port preload-binary prepend-rank print-all-exitcodes q "
    "quiet report-bindings skip-launch-node tag-output timestamp-output use-hwthread-cpus v verbose ";

bool has_name_starting(std::string_view names, const std::string& start) {
  return names.starts_with(start) || names.find(" " + start) != std::string_view::npos;
}

bool has_name(std::string_view names, const std::string& name) { return has_name_starting(names, name + " "); }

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

// For an option of a plug-in or of another launcher. A word that may be the program is taken for the program, whose own
// arguments must not be changed.
std::size_t guessed_values(const char* next) { return *next == '-' || may_be_program(next) ? 0 : 1; }

// Letters may be joined, as in -lN2, and names may be cut short.
std::size_t srun_values(Words rest) {
  const std::string name(option_name(rest[0]));
  if (rest[0][1] != '-') {
    const std::size_t letter = name.find_first_of(srun_valued_letters);
    return letter == name.size() - 1 && letter < name.find_first_of(srun_optional_letters) ? 1 : 0;
  }
  if (has_name(srun_valued, name)) return 1;
  if (has_name_starting(srun_flags, name)) return 0;
  return has_name_starting(srun_valued, name) ? 1 : guessed_values(rest[1]);
}

std::size_t mpiexec_values(Words rest) {
  const std::string name(option_name(rest[0]));
  if (is_among(name, {"mca", "gmca", "omca", "gomca", "prtemca", "pmixmca", "gpmixmca"})) return 2;
  if (is_among(name, {"env", "genv"})) return std::strchr(rest[1], '=') ? 1 : 2;
  if (has_name(mpiexec_valued, name)) return 1;
  return has_name(mpiexec_flags, name) ? 0 : guessed_values(rest[1]);
}

// How many of the words after an option belong to it.
std::size_t values_of(Words rest, bool is_slurm) {
  if (rest.size() < 2 || std::strchr(rest[0], '=')) return 0;
  return is_slurm ? srun_values(rest) : mpiexec_values(rest);
}

}  // namespace

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, word) > 0;
}

std::string_view option_name(std::string_view word) {
  if (!word.starts_with('-')) return {};
  word.remove_prefix(word.starts_with("--") ? 2 : 1);
  return word.substr(0, word.find('='));
}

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

}  // namespace ranksight::probe
