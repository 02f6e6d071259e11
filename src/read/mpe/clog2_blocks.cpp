#include "read/mpe/clog2_blocks.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "model/limits.hpp"

namespace ranksight::mpe {
namespace {

class PreambleTokens {
 public:
  PreambleTokens(std::string_view bytes, const std::string& name) : tokens_(split(bytes, '\0')), name_(name) {}

  std::string_view version() const { return trimmed(tokens_.front()); }

  // Empty if there is none.
  std::string_view value(std::string_view key, std::ptrdiff_t position = 0) const {
    const auto found = std::ranges::find(tokens_, key, trimmed);
    return tokens_.end() - found > position + 1 ? trimmed(found[position + 1]) : "";
  }

  std::int32_t integer(std::string_view key, std::int32_t least, std::int32_t most) const {
    const std::optional<std::int32_t> number = parse_integer<std::int32_t>(value(key));
    if (!number || *number < least || *number > most) {
      throw Error(
          fmt::format("{} has a damaged CLOG-2 preamble: {} needs a number from {} to {}. Copy or record it again.",
                      name_, key, least, most));
    }
    return *number;
  }

  std::uint64_t table_offset() const {
    const auto term = [this](std::ptrdiff_t position) -> std::uint64_t {
      return parse_integer<std::uint32_t>(value("commtable_fptr=", position)).value_or(0);
    };
    return term(0) * term(1) + term(2);
  }

 private:
  std::vector<std::string_view> tokens_;
  const std::string& name_;
};

}  // namespace

Preamble read_preamble(const File& file, const std::string& name) {
  std::array<char, Preamble::stored_size> bytes{};
  const std::size_t size = file.read_at(0, bytes);
  const PreambleTokens tokens({bytes.data(), bytes.size()}, name);
  if (size > 10 && tokens.version() != "CLOG-02.44") {
    throw Error(fmt::format("{} is {}, but only CLOG-02.44 can be read. Convert it with its own MPE's clog2TOslog2.",
                            name, printable(tokens.version().substr(0, 12))));
  }
  if (size < bytes.size()) throw Error(fmt::format("{} ends within its CLOG-2 preamble. Copy it again.", name));
  if (lower_case(tokens.value("is_big_endian=")) == "false") {
    throw Error(fmt::format(
        "{} is a little-endian CLOG-2 file: one process's log before merging. Name the log that MPE writes at the end.",
        name));
  }
  constexpr std::int32_t most = std::numeric_limits<std::int32_t>::max();
  Preamble preamble{.block_size = tokens.integer("block_size=", 256, 1 << 26),
                    .world_size = tokens.integer("max_comm_world_size=", 1, static_cast<std::int32_t>(lane_limit.most)),
                    .first_known_event = tokens.integer("known_eventID_start=", -most, most),
                    .first_user_event = tokens.integer("user_eventID_start=", -most, most),
                    .first_user_solo_event = tokens.integer("user_solo_eventID_start=", -most, most)};
  preamble.thread_count = tokens.integer("max_thread_count=", 1, most / preamble.world_size);
  const std::uint64_t end = tokens.table_offset();
  if (end > bytes.size() && (end - bytes.size()) % static_cast<std::uint64_t>(preamble.block_size) == 0) {
    preamble.blocks_end = end;
  }
  return preamble;
}

Blocks::Blocks(const File& file, const Preamble& preamble)
    : file_(file),
      block_size_(static_cast<std::uint64_t>(preamble.block_size)),
      is_whole_(preamble.blocks_end != 0 && preamble.blocks_end <= file.size()),
      end_(is_whole_ ? preamble.blocks_end : std::max<std::uint64_t>(file.size(), Preamble::stored_size)),
      buffer_(std::min(block_size_, end_)) {}

std::string_view Blocks::load(std::uint64_t block) {
  return {buffer_.data(), file_.read_at(offset_of(block), buffer_)};
}

}  // namespace ranksight::mpe
