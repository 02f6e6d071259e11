#include "probe/stacks/stack_table.hpp"

#include "probe/journal/exclusion.hpp"

namespace ranksight::probe {

using layout::Definition;

const CodeRange* StackTable::code_at(Address address, SafeMemory& memory) {
  const JournalLock lock;
  return code_.find(address, memory);
}

void StackTable::note_unloading() {
  const JournalLock lock;
  code_.forget();
  ++generation_;
}

std::uint32_t StackTable::number_of(Definition kind, std::string_view payload, Numbers& known, std::uint32_t first) {
  const auto [entry, is_new] = known.try_emplace(static_cast<char>(kind) + std::string(payload), first + known.size());
  if (is_new) journal_.define(kind, payload);
  return entry->second;
}

std::uint32_t StackTable::spot_of(const CodePlace& place) {
  const JournalLock lock;
  return number_of(Definition::code, Payload(journal_.number_of_module(place), place.address), spots_, 0);
}

// A program can make code without end.
std::uint32_t StackTable::spot_of(const ScriptLine& line) {
  const JournalLock lock;
  const Payload payload(line.function, line.file, line.line);
  const bool is_known = spots_.contains(static_cast<char>(Definition::script) + std::string(payload));
  return !is_known && journal_.has_many_definitions() ? spot_of(CodePlace{})
                                                      : number_of(Definition::script, payload, spots_, 0);
}

std::uint32_t StackTable::frame_of(std::uint32_t caller, std::uint32_t spot) {
  const JournalLock lock;
  const auto key = [&] { return std::uint64_t{caller} << 32U | spot; };
  if (journal_.has_many_definitions() && !frames_.contains(key())) caller = layout::unknown_caller;
  const auto [entry, is_new] = frames_.try_emplace(key(), layout::first_frame + frames_.size());
  if (is_new) journal_.define(Definition::frame, Payload(caller, spot));
  return entry->second;
}

std::uint32_t StackTable::call_of(const char* name, Address return_address, std::uint32_t frame, std::uint32_t file,
                                  SafeMemory& memory) {
  const JournalLock lock;
  if (journal_.has_many_definitions() && !calls_.contains({name, return_address, frame, file})) {
    frame = 0;
    file = file == 0 ? 0 : file_of("");
  }
  const auto [entry, is_new] = calls_.try_emplace({name, return_address, frame, file});
  if (!is_new) return entry->second;
  const CodeRange* const code = code_.find(return_address, memory);
  const bool is_in_file = code != nullptr && !code->path.empty();
  return entry->second = journal_.define_call(
             name, is_in_file ? code->place_of(return_address) : CodePlace{{}, {}, return_address}, frame, file);
}

std::uint32_t StackTable::file_of(std::string_view path) {
  constexpr std::size_t most_files = 2000;
  const JournalLock lock;
  if (path.ends_with(".pyc") || path.ends_with(".py")) path = "(Python modules)";
  const bool is_known = files_.contains(static_cast<char>(Definition::file) + std::string(Payload(path)));
  if (path.empty() || (!is_known && files_.size() >= most_files)) path = "(other files)";
  return number_of(Definition::file, Payload(path), files_, 1);
}

}  // namespace ranksight::probe
