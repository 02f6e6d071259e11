// Numbers a process's stacks and the calls that are made from them, and defines each in the journal once.
#pragma once

#include <map>
#include <unordered_map>

#include "probe/journal/file_journal.hpp"
#include "probe/stacks/code_map.hpp"
#include "probe/stacks/python.hpp"

namespace ranksight::probe {

// Any thread may call, and a signal handler on one that is not Busy.
class StackTable {
 public:
  explicit StackTable(FileJournal& journal) : journal_(journal) {}

  FileJournal& journal() const { return journal_; }

  const CodeRange* code_at(Address address, SafeMemory& memory);

  // Changes when a library is unloaded, after which what was learnt of addresses no longer holds.
  std::uint32_t generation() const { return generation_; }
  void note_unloading();

  // A spot is an address, or a line of a script.
  std::uint32_t spot_of(const CodePlace& place);
  std::uint32_t spot_of(const ScriptLine& line);

  // Once there are very many, a new one has no known caller.
  std::uint32_t frame_of(std::uint32_t caller, std::uint32_t spot);

  std::uint32_t call_of(const char* name, Address return_address, std::uint32_t frame, std::uint32_t file,
                        SafeMemory& memory);
  std::uint32_t file_of(std::string_view path);

 private:
  using Numbers = std::unordered_map<std::string, std::uint32_t>;

  std::uint32_t number_of(layout::Definition kind, std::string_view payload, Numbers& known, std::uint32_t first);

  FileJournal& journal_;
  CodeMap code_;
  std::atomic<std::uint32_t> generation_ = 0;
  Numbers spots_;
  Numbers files_;
  std::unordered_map<std::uint64_t, std::uint32_t> frames_;
  std::map<std::tuple<const char*, Address, std::uint32_t, std::uint32_t>, std::uint32_t> calls_;
};

}  // namespace ranksight::probe
