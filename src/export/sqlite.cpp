#include <fmt/format.h>
#include <sqlite3.h>

#include <filesystem>

#include "export/exports.hpp"
#include "render/fields.hpp"

namespace ranksight {
namespace {

constexpr const char* sqlite_schema = R"(
PRAGMA journal_mode = OFF;
BEGIN;
CREATE TABLE lanes (id INTEGER PRIMARY KEY, rank INTEGER, thread INTEGER, name TEXT, kind TEXT, host TEXT);
CREATE TABLE functions (id INTEGER PRIMARY KEY, name TEXT, category TEXT, estimated INTEGER);
CREATE TABLE calls (lane INTEGER REFERENCES lanes, function INTEGER REFERENCES functions, depth INTEGER,
                    begin_ns INTEGER, end_ns INTEGER, exclusive_ns INTEGER);
CREATE TABLE transfers (lane INTEGER REFERENCES lanes, operation TEXT, function INTEGER REFERENCES functions,
                        peer INTEGER, bytes INTEGER, begin_ns INTEGER, end_ns INTEGER, file TEXT, line INTEGER);
)";

// It takes its name only when it is whole.
class SqliteFile {
 public:
  explicit SqliteFile(const std::string& path) : pending_(path, path) {
    sqlite3* opened = nullptr;
    const int status = ::sqlite3_open(std::filesystem::absolute(pending_.interim_path()).c_str(), &opened);
    database_.reset(opened);
    check(status);
  }

  void execute(const char* sql) const { check(::sqlite3_exec(database_.get(), sql, nullptr, nullptr, nullptr)); }

  void insert(std::string_view table, std::initializer_list<Value> values) {
    auto& statement = inserts_.try_emplace(table, nullptr, ::sqlite3_finalize).first->second;
    if (!statement) {
      std::string sql = fmt::format("INSERT INTO {} VALUES (?", table);
      for (std::size_t more = 1; more < values.size(); ++more) sql += ",?";
      sqlite3_stmt* prepared = nullptr;
      check(::sqlite3_prepare_v2(database_.get(), (sql + ")").c_str(), -1, &prepared, nullptr));
      statement.reset(prepared);
    }
    for (int column = 1; const Value& value : values) bind(statement.get(), column++, value);
    ::sqlite3_step(statement.get());
    check(::sqlite3_reset(statement.get()));
  }

  void commit() {
    execute("COMMIT");
    inserts_.clear();
    database_.reset();
    pending_.commit();
  }

 private:
  static void bind(sqlite3_stmt* statement, int column, const Value& value) {
    if (const auto* const number = std::get_if<Int128>(&value.data)) {
      ::sqlite3_bind_int64(statement, column, static_cast<std::int64_t>(*number));
    } else if (const auto* const text = std::get_if<std::string_view>(&value.data)) {
      ::sqlite3_bind_text(statement, column, text->data(), static_cast<int>(text->size()), nullptr);
    } else {
      ::sqlite3_bind_null(statement, column);
    }
  }

  void check(int status) const {
    if (status == SQLITE_OK) return;
    throw Error(
        fmt::format("cannot write {}: {}. Name another file.", pending_.file().label(), ::sqlite3_errstr(status)));
  }

  PendingFile pending_;
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> database_{nullptr, ::sqlite3_close};
  std::map<std::string_view, std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)>> inserts_;
};

class SqliteLane final : public CallListener {
 public:
  SqliteLane(SqliteFile& file, const Trace& trace, std::uint32_t lane) : file_(file), trace_(trace), lane_(lane) {}

  void end(std::span<const WholeCall> calls) override {
    for (const auto& [function, depth, begin, end, exclusive] : calls)
      file_.insert("calls", {lane_, raw(function), depth, begin, end, exclusive});
  }

  void transfer(const Transfer& one) override {
    if (one.operation == Operation::visit || one.operation >= Operation::launch) return;
    const Site& site = trace_.sites[one.site];
    const bool is_stretch = one.operation == Operation::flush || one.operation == Operation::untraced;
    const Int128 end = is_stretch ? Int128{one.began} + one.bytes : one.time;
    file_.insert("transfers", {lane_, name_of(one.operation),
                               known_if(one.context != ContextId::idle, raw(trace_.contexts[one.context].function)),
                               rank_or_null(one.peer), known_if(!is_stretch, one.bytes), one.began, end,
                               unless_empty(site.file), known_if(site.line != 0, site.line)});
  }

 private:
  SqliteFile& file_;
  const Trace& trace_;
  std::uint32_t lane_;
};

}  // namespace

void export_sqlite(const Cut& cut, const std::string& path) {
  const Trace& trace = cut.index.trace();
  SqliteFile file(path);
  file.execute(sqlite_schema);
  for (std::uint32_t id = 1; id < trace.functions.size(); ++id) {
    const Function& function = trace.functions[FunctionId{id}];
    file.insert("functions", {id, function.name, name_of(function.role.category),
                              trace.timeline == Timeline::sampled || function.is_sampled() ? 1 : 0});
  }
  for (const LaneId id : cut.lanes) {
    const Lane& lane = trace.lanes[id];
    file.insert("lanes", {lane.number, lane.rank, lane.thread, unless_empty(lane.name), name_of(lane.kind),
                          unless_empty(lane.host)});
    SqliteLane writer(file, trace, lane.number);
    walk_calls(cut, id, writer);
  }
  file.commit();
}

}  // namespace ranksight
