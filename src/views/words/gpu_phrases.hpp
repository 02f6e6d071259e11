// Parts of sentences on GPUs.
#pragma once

#include <string>

#include "verdict/evidence/gpu_excess.hpp"
#include "verdict/verdict.hpp"

namespace ranksight {

// "`aten::item` in `train` (train.py:12)"
std::string activity_text(const NamedActivity& activity);

// Such as "The GPU is", by how many there are.
std::string gpus_are(const Judged& judged);

// "12 ms a step" or else "96 ms", of a sum over all GPUs, for one of them.
std::string time_on_a_gpu(Int128 time, const Judged& judged);

// What the GPUs are busy with; empty unless they are.
std::string busy_sentence(const Verdict& verdict);

}  // namespace ranksight
