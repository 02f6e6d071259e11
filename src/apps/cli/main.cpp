#include "apps/cli/program.hpp"

int main(int argc, char** argv) {
  using namespace ranksight;
  return tell(run_program("ranksight", {argv, static_cast<std::size_t>(argc)}, all_commands(), Team::alone()));
}
