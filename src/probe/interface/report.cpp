#include "probe/interface/report.hpp"

#include "probe/journal/launch.hpp"
#include "probe/tables/tables.hpp"
#include "probe/tables/team.hpp"
#include "probe/tables/timers_page.hpp"

namespace ranksight::probe {

void write_report(std::optional<int> communicator) {
  timers().off_the_clock([&] {
    const std::unique_ptr<Team> team = Team::of(communicator);
    const Summary summary = team->merged_summary();
    timers().start_thread();  // waiting for the others is no part of any routine's CPU time
    if (team->rank() != 0) return;
    const Journal& journal = ProcessTimers::get().journal();
    std::string stem = std::string(journal.folder()) + "/" + journal.run() + "-timers";
    if (team->world_rank() != 0) stem += "-rank" + std::to_string(team->world_rank());
    const TableStyle style{setting("RANKSIGHT_DOCUMENTATION_URL")};
    save_file(stem + ".html", timers_page(summary, style, std::nullopt));
    save_file(stem + ".csv", csv_tables(summary, style));
  });
}

}  // namespace ranksight::probe
