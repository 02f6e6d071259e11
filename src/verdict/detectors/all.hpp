#pragma once

#include <variant>
#include "verdict/detectors/imbalance.hpp"
#include "verdict/detectors/serial_phase.hpp"
#include "verdict/detectors/slow_rank.hpp"
#include "verdict/detectors/start_up.hpp"
#include "verdict/detectors/tiny_messages.hpp"
#include "verdict/detectors/traffic_hub.hpp"
#include "verdict/detectors/unfinished.hpp"
#include "verdict/detectors/wandering_delay.hpp"

namespace ranksight {

// Every detector. Each is the type of its findings' facts, with their `kind` and a function `find` that reads the
// evidence and changes nothing. Findings that cost the same stay in this order.
using Facts = std::variant<  //
    Unfinished,              //
    SlowRank,                //
    Imbalance,               //
    WanderingDelay,          //
    SerialPhase,             //
    StartUp,                 //
    TinyMessages,            //
    TrafficHub>;

using Finding = Found<Facts>;

// What all of them find.
std::vector<Finding> detect(const Evidence& evidence);

}  // namespace ranksight
