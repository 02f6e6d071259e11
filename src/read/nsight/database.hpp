// The only door to SQLite. The file is not trusted: nothing in it is run, and nothing is written beside it.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "base/file.hpp"
#include "base/hash_map.hpp"

struct sqlite3;       // NOLINT(readability-identifier-naming): SQLite's
struct sqlite3_stmt;  // NOLINT(readability-identifier-naming)

namespace ranksight::nsight {

// Empty if the column holds anything but an integer.
using Cell = std::optional<std::int64_t>;

class Database;

// Columns are counted in the order in which they were asked for.
class Rows {
 public:
  Rows(const Database& database, const std::string& query);

  // Throws Error if the file is damaged.
  bool next();

  // Of the current row, from 1.
  std::uint64_t position() const { return position_; }

  // Of the first columns.
  template <std::size_t Count>
  std::array<Cell, Count> numbers() const {
    std::array<Cell, Count> cells;
    read_numbers(cells);
    return cells;
  }

  // Of a text or a blob, until the next row; empty for NULL.
  std::string_view bytes(int column) const;

  // Starts again, with this for the query's parameter.
  void ask_for(std::int64_t key);

 private:
  void read_numbers(std::span<Cell> cells) const;

  const Database& database_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> statement_;
  std::uint64_t position_ = 0;
};

class Database {
 public:
  // `name` is for messages. Throws Error if the file is cut or damaged.
  Database(File file, std::string name);

  // A view is no table.
  bool has_table(std::string_view table) const { return tables_.contains(table); }

  // Versions differ in what they write, so a table that is not there has no rows, and such a column is NULL.
  Rows rows(std::string_view table, std::initializer_list<std::string_view> columns) const;

  // From the table of strings, until the next call. Most of them, such as the job's output, are never looked at.
  std::optional<std::string_view> string(Cell id);

 private:
  friend class Rows;

  void check_length() const;
  void check(int status) const;
  std::string query_for(std::string_view table, std::initializer_list<std::string_view> columns) const;
  bool seek_string(std::int64_t row, std::int64_t id);

  File file_;
  std::string name_;
  std::uint64_t most_rows_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> connection_;
  std::set<std::string, std::less<>> tables_;
  std::optional<Rows> string_;
  std::optional<IntegerMap<std::int64_t>> rows_of_strings_;  // made only if ids are not the rows' own
};

}  // namespace ranksight::nsight
