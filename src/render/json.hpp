#pragma once

#include <string>
#include <vector>

#include "render/fields.hpp"
#include "render/output.hpp"

namespace ranksight {

// Streams one JSON object, with a line for each of its members and for each row of a table. Integers are exact.
class JsonWriter final : public Fields {
 public:
  explicit JsonWriter(Output& output);

  void field(std::string_view name, const Value& value) override;
  void begin_group(std::string_view name) override { open(name, '{', '}'); }
  void end_group() override { close(); }

  // Its items are fields without a name, and `end_group` ends it.
  void begin_list(std::string_view name) { open(name, '[', ']'); }

  // A list of objects.
  void table(std::string_view name, const Table& table);

  void finish();

 private:
  struct Level {
    char closer;
    bool spread_out;  // a line for each member
    bool empty = true;
  };

  void begin_member(std::string_view name);
  void open(std::string_view name, char opener, char closer);
  void close();
  void new_line();

  Output& output_;
  std::vector<Level> levels_;
};

}  // namespace ranksight
