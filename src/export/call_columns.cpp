#include "export/call_columns.hpp"

#include <algorithm>

#include "model/name_order.hpp"
#include "render/columns.hpp"

namespace ranksight {
namespace {

constexpr std::int32_t unwanted = -1;

struct LaneCalls {
  std::vector<std::int32_t> ranks, lanes, names, depths;
  std::vector<Time> begins, ends;
};

class CallCollector final : public CallListener {
 public:
  CallCollector(std::span<const std::int32_t> name_of_function, LaneCalls& calls)
      : name_of_function_(name_of_function), calls_(calls) {}

  void begin(FunctionId function, Time time) override {
    if (name_of_function_[raw(function)] == unwanted) return;
    open_.push_back(calls_.names.size());
    calls_.names.push_back(name_of_function_[raw(function)]);
    calls_.begins.push_back(time);
    calls_.ends.push_back(time);
    calls_.depths.push_back(0);
  }

  void end(std::span<const WholeCall> calls) override {
    for (const WholeCall& call : calls) {
      const std::int32_t name = name_of_function_[raw(call.function)];
      if (name == unwanted) continue;
      const auto row = std::ranges::find_if(open_.rbegin(), open_.rend(), [&](std::size_t one) {
        return calls_.names[one] == name && calls_.begins[one] == call.begin;
      });
      if (row == open_.rend()) continue;
      calls_.ends[*row] = call.end;
      calls_.depths[*row] = static_cast<std::int32_t>(call.depth);
      open_.erase(std::prev(row.base()));
    }
  }

 private:
  std::span<const std::int32_t> name_of_function_;
  LaneCalls& calls_;
  std::vector<std::size_t> open_;
};

}  // namespace

void write_call_columns(const Cut& cut, const std::optional<std::vector<FunctionId>>& only,
                        std::span<const Warning> warnings, Output& output) {
  const Trace& trace = cut.index.trace();
  std::vector<std::string> names;
  std::vector<std::int32_t> name_of_function(trace.functions.size(), unwanted);
  for (const FunctionId function : functions_by_name(trace)) {
    if (function == FunctionId::idle || (only && !std::ranges::binary_search(*only, function))) continue;
    name_of_function[raw(function)] = static_cast<std::int32_t>(names.size());
    names.push_back(trace.functions[function].name);
  }
  std::vector<LaneCalls> all(cut.lanes.size());
  parallel_for(all.size(), [&](std::size_t at) {
    CallCollector collector(name_of_function, all[at]);
    walk_calls(cut, cut.lanes[at], collector);
    const Lane& lane = trace.lanes[cut.lanes[at]];
    all[at].ranks.assign(all[at].names.size(), lane.rank);
    all[at].lanes.assign(all[at].names.size(), static_cast<std::int32_t>(lane.number));
  });
  std::size_t rows = 0;
  for (const LaneCalls& lane : all) rows += lane.names.size();
  const auto column = [&](std::string name, std::string_view type, auto member) {
    ArrayColumn one{std::move(name), type};
    for (const LaneCalls& lane : all) one.pieces.push_back(bytes_of_items(lane.*member));
    return one;
  };
  std::array columns = {column("rank", "i4", &LaneCalls::ranks),      column("lane", "i4", &LaneCalls::lanes),
                        column("name", "i4", &LaneCalls::names),      column("depth", "i4", &LaneCalls::depths),
                        column("begin_ns", "i8", &LaneCalls::begins), column("end_ns", "i8", &LaneCalls::ends)};
  columns[2].categories = std::move(names);
  write_columns(columns, rows, warnings, output);
}

}  // namespace ranksight
