// What is recorded of a process besides its MPI calls: stacks, files and cores.
#pragma once

#include <memory>

#include "probe/stacks/stack_walker.hpp"

namespace ranksight::probe {

// Keeps one kind of work within a hundredth of a thread's time.
class Allowance {
 public:
  bool has_some(Nanoseconds now);
  void spend(Nanoseconds time) { left_ -= time; }

 private:
  static constexpr Nanoseconds most = 40'000'000;

  Nanoseconds left_ = most;
  Nanoseconds counted_ = 0;
};

// Made when a thread first needs it.
struct ThreadTools {
  explicit ThreadTools(StackTable& table) : walker(table) {}

  StackWalker walker;
  CallCache file_calls;
  Allowance for_mpi;
  Allowance for_files;
  Allowance for_samples;
  ThreadTools* next_spare = nullptr;
};

struct ThreadWatch {
  static ThreadWatch& own();

  // Whether what it does now is MPI's doing.
  bool is_in_mpi() const;

  ThreadTools& tools(StackTable& table);
  void drop_tools();

  bool is_main = false;
  bool is_mpis_own = false;  // it was started within an MPI call
  ThreadTools* made_tools = nullptr;
};

class Watch final : public Insight {
 public:
  static Watch& of_process();

  // At the start of a process, and anew in a child.
  void start();
  void stop() { is_on_ = false; }
  bool is_on() const { return is_on_.load(std::memory_order_relaxed); }

  // Not so in a child that shares its parent's memory until it runs another program.
  bool is_of_this_process() const;

  // Null while the process has no journal, which enough work gets it.
  StackTable* table(Nanoseconds seen_at_work = 0);

  // Not from a signal handler.
  void look_for_python();
  const Python* python() const { return has_scripts ? &*python_ : nullptr; }

  // With the journal's lock. The report repeats it.
  void remark(const std::string& text);

  DescribedCall describe(const CallOrigin& origin, bool must) override;
  std::uint64_t script_fingerprint() const override;
  std::uint32_t number_of_file(std::string_view path) override;

 private:
  StackTable& table_of_rank();

  std::atomic<bool> is_on_ = false;
  pid_t process_ = 0;
  std::atomic<StackTable*> table_ = nullptr;
  std::atomic<Nanoseconds> seen_at_work_ = 0;
  std::optional<Python> python_;
  std::vector<std::string> remarks_;
};

}  // namespace ranksight::probe
