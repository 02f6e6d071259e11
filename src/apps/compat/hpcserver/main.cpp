// hpcserver: HPCToolkit's old trace server, for the old hpctraceviewer.
#include <fmt/format.h>
#include <getopt.h>

#include <array>

#include "apps/compat/hpcserver/conversation.hpp"
#include "base/error.hpp"
#include "base/file_watch.hpp"
#include "base/parallel.hpp"
#include "base/socket.hpp"
#include "base/text.hpp"
#include "render/output.hpp"

namespace ranksight::hpcserver {
namespace {

constexpr std::string_view help = R"(Usage: hpcserver [OPTIONS]

Serves legacy HPCToolkit databases to one hpctraceviewer, and then exits.

  -p, --port PORT          The main port (default: 21590; 0 for any that is free)
  -x, --xmlport PORT       The port for experiment.xml (default: 0, any; 1 for the main connection)
  -c, --compression BOOL   on (default) or off
  -b, --bind ADDRESS       Where to listen (default: 127.0.0.1). At any address, only your own connections from
                           this host are served, such as those of your ssh tunnel
  -h, --help, -V, --version

Example: hpcserver -p 21590 -x 1, and from your own machine: ssh -N -L 21590:127.0.0.1:21590 HOST
)";

std::uint16_t port_in(std::string_view text) {
  if (const auto port = parse_integer<std::uint16_t>(text)) return *port;
  throw UsageError(fmt::format("'{}' is not a port from 0 to 65535.", text));
}

bool switch_in(std::string_view text) {
  const std::string word = lower_case(text);
  if (word == "on" || word == "true" || word == "t" || word == "yes" || word == "y" || word == "1") return true;
  if (word == "off" || word == "false" || word == "f" || word == "no" || word == "n" || word == "0") return false;
  throw UsageError(fmt::format("'{}' is neither on nor off.", text));
}

void serve(int argc, char** argv) {
  constexpr auto flags = std::to_array<option>({{"port", required_argument, nullptr, 'p'},
                                                {"xmlport", required_argument, nullptr, 'x'},
                                                {"compression", required_argument, nullptr, 'c'},
                                                {"bind", required_argument, nullptr, 'b'},
                                                {"help", no_argument, nullptr, 'h'},
                                                {"version", no_argument, nullptr, 'V'},
                                                {}});
  Options options;
  for (int flag = 0; (flag = ::getopt_long(argc, argv, "p:x:c:b:hV", flags.data(), nullptr)) != -1;) {
    if (flag == 'p') options.port = port_in(optarg);
    if (flag == 'x') options.xml_port = port_in(optarg);
    if (flag == 'c') options.compresses = switch_in(optarg);
    if (flag == 'b') options.address = optarg;
    if (flag == '?') throw UsageError("the options are wrong.");
    if (flag != 'h' && flag != 'V') continue;
    write_file("", flag == 'h' ? help : "hpcserver of ranksight " RANKSIGHT_VERSION "\n");
    return;
  }
  if (optind < argc) throw UsageError("the database is named in the viewer, not here.");
  const File listener = listen_on(options.address, options.port);
  write_file("", fmt::format("Waiting for connection on port {}\n", port_of(listener)));
  with_workers(default_workers(), [&] { converse(listener, options); });
}

}  // namespace
}  // namespace ranksight::hpcserver

int main(int argc, char** argv) {
  try {
    ranksight::hpcserver::serve(argc, argv);
    return 0;
  } catch (const ranksight::UsageError& error) {
    ranksight::hpcserver::tell(std::string(error.what()) + " See hpcserver --help.");
    return 2;
  } catch (const std::exception& error) {
    ranksight::hpcserver::tell(ranksight::cause_of(error));
    return 1;
  }
}
