#pragma once

#include "fabric/diagnosis.hpp"
#include "views/words/wording.hpp"

namespace ranksight {

Wording wording_of(const FabricFinding& finding);
std::vector<std::string> notes_on(const FabricDiagnosis& diagnosis);

// What a fabric test says of the host of a trace's slow rank. `hosts` has that, if it is known.
std::string fabric_sentence(const std::vector<std::string>& hosts, const FabricDiagnosis& diagnosis);

}  // namespace ranksight
