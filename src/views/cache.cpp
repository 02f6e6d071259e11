#include "views/cache.hpp"

#include <fmt/format.h>

#include <array>
#include <ctime>

#include "base/units.hpp"
#include "render/text_table.hpp"

namespace ranksight {
namespace {

std::string date_text(std::int64_t nanoseconds) {
  const std::time_t seconds = nanoseconds / 1'000'000'000;
  std::tm parts{};
  std::array<char, 32> text{};
  return {text.data(), std::strftime(text.data(), text.size(), "%F %R", ::localtime_r(&seconds, &parts))};
}

}  // namespace

Answer cache_answer(const std::string& folder, const std::vector<CacheEntry>& entries, bool cleared, const Top& top) {
  std::uint64_t bytes = 0;
  for (const CacheEntry& entry : entries) bytes += entry.bytes;
  const auto text = [&, cleared, bytes](Page& page) {
    const std::string amount = fmt::format("{} in {}", size_text(bytes), counted(entries.size(), "file"));
    page.facts({{"Folder", folder}, {cleared ? "Freed" : "Used", amount}, {"Limit", size_text(Cache::limit())}});
    if (cleared || entries.empty()) return;
    page.raw_line("");
    TextTable table({{"Size"}, {"Last used", ColumnKind::word}, {"Of", ColumnKind::path}});
    const std::size_t shown = std::min(entries.size(), top.in_text(40));
    for (const CacheEntry& entry : std::span(entries).first(shown))
      table.add({size_text(entry.bytes), date_text(entry.last_used), entry.about});
    table.print(page);
    page.note_rows_left_out(shown, entries.size(), "file");
  };
  const Table table = table_of(entries, top.in_data(), [](Fields& fields, const CacheEntry& entry) {
    fields.field("file", entry.path);
    fields.field("bytes", entry.bytes);
    fields.field("last_used_ns", entry.last_used);
    fields.field("source", entry.about);
  });
  return {text,
          [&, bytes, table](JsonWriter& json) {
            json.field("folder", folder);
            json.field("bytes", bytes);
            json.table("entries", table);
          },
          table};
}

Answer index_answer(const std::string& path, std::uint64_t bytes, const std::string& summary) {
  const auto describe = [&, bytes](Fields& fields) {
    fields.field("file", path);
    fields.field("bytes", bytes);
  };
  return {[&, bytes](Page& page) { page.facts({{"Index", path}, {"Size", size_text(bytes)}, {"Run", summary}}); },
          describe,
          {1, [describe](Fields& fields, std::size_t /*row*/) { describe(fields); }}};
}

}  // namespace ranksight
