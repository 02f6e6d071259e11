// Prints nanoseconds for an enter and an exit of each kind, beside two bare reads of the cycle counter.
#include <ranksight/ranksight.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

namespace {

constexpr int pairs = 2'000'000;

template <class Work>
void measure(const char* label, std::size_t names, Work work) {
  const auto start = std::chrono::steady_clock::now();
  for (int done = 0; done < pairs; done += static_cast<int>(names)) {
    for (std::size_t name = 0; name < names; ++name) work(name);
  }
  const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
  std::printf("%s %zu %f\n", label, names, took.count() / pairs);
}

}  // namespace

int main() {
  std::vector<std::string> names;
  names.reserve(1000);
  for (int number = 0; number < 1000; ++number) names.push_back("da_routine_" + std::to_string(number));
  for (int round = 0; round < 5; ++round) {
    for (const std::size_t count : {2U, 1000U}) {
      measure("counter", count, [](std::size_t /*name*/) {
        [[maybe_unused]] const volatile auto ticks = __builtin_ia32_rdtsc() - __builtin_ia32_rdtsc();
      });
      // What RANKSIGHT_SCOPE makes of a literal, without writing out a thousand of them.
      measure("scope", count, [&](std::size_t name) { const ranksight::TimedScope scope(names[name].c_str(), true); });
      measure("string", count, [&](std::size_t name) {
        ranksight_enter(names[name].c_str());
        ranksight_exit(names[name].c_str());
      });
    }
  }
}
