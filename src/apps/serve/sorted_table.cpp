#include "apps/serve/sorted_table.hpp"

#include "base/text.hpp"

namespace ranksight {
namespace {

struct RowKey {
  std::size_t row = 0;
  std::string unit{};
  std::string text{};
  long double number = -std::numeric_limits<long double>::infinity();
  bool is_found = false;
};

class KeyFinder final : public Fields {
 public:
  KeyFinder(std::string sort, std::string wanted) : sort_(std::move(sort)), wanted_(std::move(wanted)) {}

  RowKey key_of(const Table& table, std::size_t row) {
    key_ = {.row = row, .is_found = wanted_.empty()};
    if (!sort_.empty() || !wanted_.empty()) table.describe(*this, row);
    return std::move(key_);
  }

  void field(std::string_view name, const Value& value) override {
    const auto* const text = std::get_if<std::string_view>(&value.data);
    const auto* const integer = std::get_if<Int128>(&value.data);
    const auto* const real = std::get_if<double>(&value.data);
    if (!key_.is_found && text != nullptr && name != "category") key_.is_found = contains(lower_case(*text), wanted_);
    if (!key_.is_found && integer != nullptr && (name == "from" || name == "to"))
      key_.is_found = std::to_string(static_cast<std::int64_t>(*integer)) == wanted_;
    if (name == "unit" && text != nullptr) key_.unit = *text;
    if (!sort_.starts_with(prefix_) || std::string_view(sort_).substr(prefix_.size()) != name) return;
    if (text != nullptr) key_.text = *text;
    if (integer != nullptr) key_.number = static_cast<long double>(*integer);
    if (real != nullptr) key_.number = *real;
  }
  void begin_group(std::string_view name) override { prefix_ = std::string(name) + "_"; }
  void end_group() override { prefix_.clear(); }

 private:
  std::string sort_;
  std::string wanted_;
  std::string prefix_;
  RowKey key_;
};

}  // namespace

void write_sorted(std::string_view name, const Table& table, const Query& query, JsonWriter& json) {
  const std::string sort = query.text("sort");
  const bool rises = query.number("rising", 0, 1, 0) == 1;
  KeyFinder finder(sort, lower_case(query.text("find")));
  std::vector<RowKey> keys;
  for (std::size_t row = 0; row < table.size; ++row) {
    if (RowKey key = finder.key_of(table, row); key.is_found) keys.push_back(std::move(key));
  }
  const bool has_unit = sort == "total" || sort == "min" || sort == "mean" || sort == "max";
  std::ranges::stable_sort(keys, [&](const RowKey& one, const RowKey& other) {
    if (has_unit && one.unit != other.unit) return one.unit < other.unit;
    const auto& [low, high] = rises ? std::tie(one, other) : std::tie(other, one);
    return low.number == high.number ? natural_less(low.text, high.text) : low.number < high.number;
  });
  const auto most = static_cast<std::size_t>(query.number("top", 1, 10'000, 500));
  json.field("count", keys.size());
  json.field("total", table.size);
  json.table(name, {std::min(most, keys.size()),
                    [&](Fields& fields, std::size_t at) { table.describe(fields, keys[at].row); }});
}

}  // namespace ranksight
