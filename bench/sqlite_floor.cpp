// The least work that a reader of Nsight's exports does: SQLite steps through the same columns, and nothing is kept.
#include <sqlite3.h>

#include <array>
#include <cstdint>
#include <iostream>

namespace {

constexpr auto queries = std::to_array<const char*>({
    "SELECT start, end, eventType, globalTid, endGlobalTid, textId, text FROM NVTX_EVENTS",
    "SELECT start, end, globalPid, deviceId, streamId, correlationId, demangledName, shortName, gridX, gridY, gridZ, "
    "blockX, blockY, blockZ FROM CUPTI_ACTIVITY_KIND_KERNEL",
    "SELECT start, end, eventClass, globalTid, correlationId, nameId FROM CUPTI_ACTIVITY_KIND_RUNTIME",
});

}  // namespace

int main(int count, char** arguments) {
  sqlite3* database = nullptr;
  if (count != 2 ||
      ::sqlite3_open_v2(arguments[1], &database, SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr) != SQLITE_OK) {
    std::cerr << "usage: sqlite_floor EXPORT\n";
    return 1;
  }
  std::uint64_t rows = 0;
  std::uint64_t sum = 0;
  for (const char* const query : queries) {
    sqlite3_stmt* statement = nullptr;
    ::sqlite3_prepare_v2(database, query, -1, &statement, nullptr);
    const int text_column = query == queries.front() ? 6 : -1;
    for (const int columns = ::sqlite3_column_count(statement); ::sqlite3_step(statement) == SQLITE_ROW; ++rows) {
      for (int column = 0; column < columns; ++column) {
        sum += static_cast<std::uint64_t>(column == text_column ? ::sqlite3_column_bytes(statement, column)
                                                                : ::sqlite3_column_int64(statement, column));
      }
    }
    ::sqlite3_finalize(statement);
  }
  ::sqlite3_close(database);
  std::cout << rows << ' ' << sum << '\n';
}
