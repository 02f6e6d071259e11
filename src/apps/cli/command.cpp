#include "apps/cli/command.hpp"

namespace ranksight {

std::vector<Command> all_commands() {
  return {report_command(), view_command(),  record_command(), info_command(),    profile_command(), sites_command(),
          matrix_command(), stack_command(), find_command(),   frame_command(),   diff_command(),    scaling_command(),
          export_command(), index_command(), cache_command(),  windows_command(), replay_command()};
}

}  // namespace ranksight
