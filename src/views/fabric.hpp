// A fabric test in the terminal and as data.
#pragma once

#include "fabric/diff.hpp"
#include "fabric/summary.hpp"
#include "render/answer.hpp"

namespace ranksight {

// Of `matrix`.
Answer fabric_answer(const FabricSummary& fabric, const Top& top);

// For `report`.
void print_fabric(const FabricSummary& fabric, const Top& top, Page& page);
void write_fabric_summary(const FabricSummary& fabric, std::size_t most, JsonWriter& json);
Table host_bandwidth_table(const FabricSummary& fabric, std::size_t most);

Answer fabric_diff_answer(const FabricDiff& diff, const Top& top);

// "AFTER has 12.3% less bandwidth: ..."
std::string fabric_change_sentence(const FabricDiff& diff);

// "send" or "recv".
std::string_view name_of(Direction direction);

// MiB/s without the unit; empty if unknown.
std::string bandwidth_number(double mebibytes_per_second);

void describe_figures(Fields& fields, const BandwidthFigures& figures);

}  // namespace ranksight
