#pragma once

#include "engine/request.hpp"
#include "render/answer.hpp"

namespace ranksight {

// Its text and its JSON then say what is left out, if anything is. It refers to `filter`.
Answer with_filter(Answer answer, const Filter& filter);

}  // namespace ranksight
