// The sums of a GPU job.
#pragma once

#include "gpu/job.hpp"

namespace ranksight {

GpuFacts facts_of(const GpuJob& job, const Scope& scope);

// Where ranks pass messages along, the waiting that even loads would leave is `serialisation`.
Ledger ledger_of(const GpuJob& job, const GpuFacts& facts, const GpuPricer& pricer, const Scope& scope);

// Back from the GPU that ends last, and over to each rank that one waits for.
CriticalPath critical_path_of(const GpuJob& job, const Scope& scope);

}  // namespace ranksight
