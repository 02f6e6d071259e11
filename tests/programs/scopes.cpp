// Timers in one process. Usage: scopes CASE
#include <ranksight/ranksight.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdlib>
#include <ctime>
#include <string>
#include <thread>
#include <vector>

namespace {

void burn(int milliseconds) {
  for (const std::clock_t start = std::clock(); std::clock() - start < milliseconds * (CLOCKS_PER_SEC / 1000);) {
  }
}

void recurse(int depth) {
  RANKSIGHT_SCOPE("recurse");
  burn(5);
  if (depth > 1) recurse(depth - 1);
}

void measure() {
  RANKSIGHT_SCOPE("main");
  {
    RANKSIGHT_SCOPE("sleep");
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  recurse(4);
  ranksight_enter("hoard");
  void* volatile block = std::malloc(std::size_t{100} << 20U);
  ranksight_note("full");
  std::free(block);
  ranksight_exit("hoard");
  for (int number = 0; number < 1000; ++number) {
    const std::string name = "routine " + std::to_string(number);
    RANKSIGHT_SCOPE(name.c_str());
  }
  RANKSIGHT_SCOPE("=<b>\"x\"</b>");
}

void in_threads() {
  for (int round = 0; round < 3; ++round) {
    std::vector<std::thread> threads;
    threads.reserve(4);
    for (int thread = 0; thread < 4; ++thread) {
      threads.emplace_back([] {
        for (int call = 0; call < 10'000; ++call) {
          RANKSIGHT_SCOPE("work");
        }
      });
    }
    ranksight_report();
    for (std::thread& thread : threads) thread.join();
  }
}

void with_faults() {
  ranksight_enter("main");
  ranksight_enter("outer");
  ranksight_enter("forgotten");
  ranksight_exit("outer");
  ranksight_exit("outer");
  ranksight_enter("right");
  ranksight_exit("rihgt");
  ranksight_enter("after");
  ranksight_exit("after");
}

void with_fork() {
  RANKSIGHT_SCOPE("parent");
  if (::fork() == 0) {
    for (int call = 0; call < 100'000; ++call) {
      RANKSIGHT_SCOPE("child");
    }
    std::exit(0);
  }
  ::wait(nullptr);
}

}  // namespace

int main(int /*argc*/, char** argv) {
  const std::string which = argv[1];
  if (which == "measure") measure();
  if (which == "threads") in_threads();
  if (which == "faults") with_faults();
  if (which == "fork") with_fork();
  if (argv[2]) ranksight_report();
}
