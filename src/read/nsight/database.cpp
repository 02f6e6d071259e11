#include "read/nsight/database.hpp"

#include <fmt/format.h>
#include <sqlite3.h>

#include "base/bytes.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "read/nsight/file_system.hpp"

namespace ranksight::nsight {
namespace {

constexpr std::string_view export_again = "Copy it again, or export the report again.";
constexpr int longest_value = 64 << 20;
constexpr std::uint64_t least_row_bytes = 4;

}  // namespace

Rows::Rows(const Database& database, const std::string& query)
    : database_(database), statement_(nullptr, ::sqlite3_finalize) {
  sqlite3_stmt* prepared = nullptr;
  database.check(::sqlite3_prepare_v2(database.connection_.get(), query.c_str(), -1, &prepared, nullptr));
  statement_.reset(prepared);
}

// Pages that are linked more than once can give any number of rows.
bool Rows::next() {
  const int status = ::sqlite3_step(statement_.get());
  if (status == SQLITE_ROW && ++position_ <= database_.most_rows_) return true;
  if (status != SQLITE_DONE) database_.check(status == SQLITE_ROW ? SQLITE_CORRUPT : status);
  return false;
}

void Rows::read_numbers(std::span<Cell> cells) const {
  for (int column = 0; Cell & cell : cells) {
    sqlite3_value* const value = ::sqlite3_column_value(statement_.get(), column++);
    if (::sqlite3_value_type(value) == SQLITE_INTEGER) cell = ::sqlite3_value_int64(value);
  }
}

std::string_view Rows::bytes(int column) const {
  sqlite3_value* const value = ::sqlite3_column_value(statement_.get(), column);
  const auto* const data = static_cast<const char*>(::sqlite3_value_blob(value));
  return data ? std::string_view(data, static_cast<std::size_t>(::sqlite3_value_bytes(value))) : std::string_view();
}

void Rows::ask_for(std::int64_t key) {
  ::sqlite3_reset(statement_.get());
  database_.check(::sqlite3_bind_int64(statement_.get(), 1, key));
  position_ = 0;
}

Database::Database(File file, std::string name)
    : file_(std::move(file)),
      name_(std::move(name)),
      most_rows_(file_.size() / least_row_bytes),
      connection_(nullptr, ::sqlite3_close) {
  check_length();
  sqlite3* opened = nullptr;
  const int status = ::sqlite3_open_v2(std::to_string(file_.descriptor()).c_str(), &opened,
                                       SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, descriptor_file_system());
  connection_.reset(opened);
  check(status);
  for (const int feature :
       {SQLITE_DBCONFIG_ENABLE_VIEW, SQLITE_DBCONFIG_ENABLE_TRIGGER, SQLITE_DBCONFIG_TRUSTED_SCHEMA})
    check(::sqlite3_db_config(opened, feature, 0, nullptr));
  check(::sqlite3_db_config(opened, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  check(::sqlite3_drop_modules(opened, nullptr));
  ::sqlite3_limit(opened, SQLITE_LIMIT_LENGTH, longest_value);
  Rows(*this, "PRAGMA cell_size_check = ON").next();
  for (Rows schema(*this, "SELECT rootpage, type, name FROM sqlite_master"); schema.next();) {
    if (schema.numbers<1>()[0] > 0 && schema.bytes(1) == "table") tables_.emplace(schema.bytes(2));
  }
}

// SQLite would take the missing part of a last page for zeros.
void Database::check_length() const {
  std::array<char, 100> header{};
  file_.read_at(0, header);
  const std::uint64_t page_size = load_big<std::uint16_t>(&header[16]);
  const bool tells_pages = load_big<std::uint32_t>(&header[24]) == load_big<std::uint32_t>(&header[92]);
  const std::uint64_t pages = tells_pages ? load_big<std::uint32_t>(&header[28]) : 1;
  if (file_.size() < pages * (page_size == 1 ? 65536 : page_size))
    throw Error(fmt::format("{}: this database is cut short. {}", name_, export_again));
}

// The longer message of SQLite may quote the file.
void Database::check(int status) const {
  if (status == SQLITE_OK) return;
  throw Error(fmt::format("{}: this database cannot be read ({}). {}", name_, ::sqlite3_errstr(status), export_again));
}

std::string Database::query_for(std::string_view table, std::initializer_list<std::string_view> columns) const {
  std::set<std::string, std::less<>> stored = {"_rowid_"};
  for (Rows info(*this, fmt::format("PRAGMA table_xinfo({})", table)); info.next();) {
    const bool is_computed = info.numbers<7>().back() != 0;
    if (is_computed || lower_case(info.bytes(1)) == "_rowid_") check(SQLITE_CORRUPT);
    stored.emplace(info.bytes(1));
  }
  std::vector<std::string> selected;
  for (const std::string_view column : columns)
    selected.push_back(stored.contains(column) ? fmt::format("[{}]", column) : "NULL");
  return fmt::format("SELECT {} FROM {} NOT INDEXED", joined(selected, ","), table);
}

Rows Database::rows(std::string_view table, std::initializer_list<std::string_view> columns) const {
  return {*this, has_table(table) ? query_for(table, columns) : "SELECT NULL WHERE 0"};
}

bool Database::seek_string(std::int64_t row, std::int64_t id) {
  string_->ask_for(row);
  return string_->next() && string_->numbers<1>()[0] == id;
}

std::optional<std::string_view> Database::string(Cell id) {
  if (!id) return std::nullopt;
  if (!string_) string_.emplace(*this, query_for("StringIds", {"id", "value"}) + " WHERE _rowid_ = ?");
  if (seek_string(*id, *id)) return string_->bytes(1);
  if (!rows_of_strings_) {
    rows_of_strings_.emplace();
    for (Rows all = rows("StringIds", {"_rowid_", "id"}); all.next();) {
      if (const auto [row, key] = all.numbers<2>(); row && key && row != key)
        rows_of_strings_->emplace(static_cast<std::uint64_t>(*key), *row);
    }
  }
  const auto found = rows_of_strings_->find(static_cast<std::uint64_t>(*id));
  if (found == rows_of_strings_->end() || !seek_string(found->second, *id)) return std::nullopt;
  return string_->bytes(1);
}

}  // namespace ranksight::nsight
