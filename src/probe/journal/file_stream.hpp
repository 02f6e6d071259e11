#pragma once

#include <vector>

#include "probe/journal/block_file.hpp"
#include "probe/journal/journal.hpp"

namespace ranksight::probe {

class FileJournal;

class FileStream final : public Stream {
 public:
  static constexpr std::size_t room_for_last_words = 160;  // kept free among the definitions, to say why they end

  FileStream(FileJournal& journal, std::uint32_t stream) : journal_(journal) { number = stream; }

  // Without taking a new block.
  void write_last_words(std::string_view payload);

  void drop_from_now_on();

  // A stream that seems full sends its next writer to `refill`.
  void hold(void (*write_first)(Stream&)) override;

  // With the journal's lock. The stream's own thread may go on writing meanwhile.
  void seal();

  FileStream* samples = nullptr;  // of the same thread

 private:
  void refill(std::size_t bytes) override;
  std::size_t usual_size();

  FileJournal& journal_;
  Block block_;
  const char* used_ = nullptr;  // the end of its records when it was last sealed
  std::uint64_t blocks_ = 0;
  std::size_t usual_size_ = 0;
  Nanoseconds refilled_ = 0;
  std::vector<char> waste_;
  void (*write_first_)(Stream&) = nullptr;
  char* held_end_ = nullptr;
};

}  // namespace ranksight::probe
