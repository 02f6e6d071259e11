// The tables of a GPU job. Each writes nothing, or no rows, for another job.
#pragma once

#include "gpu/figures.hpp"
#include "render/answer.hpp"

namespace ranksight {

void print_gpus(const GpuTables& tables, const Top& top, Page& page);
void write_gpus(const GpuTables& tables, std::size_t most, JsonWriter& json);

Int128 time_of_all(std::span<const KernelShare> rows);

}  // namespace ranksight
