#pragma once

#include "gpu/job.hpp"

namespace ranksight {

GpuTables tables_of(const GpuJob& job, const Scope& scope);

}  // namespace ranksight
