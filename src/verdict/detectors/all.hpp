#pragma once

#include <variant>
#include "verdict/detectors/bandwidth_bound.hpp"
#include "verdict/detectors/exposed_communication.hpp"
#include "verdict/detectors/idle_gpus.hpp"
#include "verdict/detectors/imbalance.hpp"
#include "verdict/detectors/io_bound.hpp"
#include "verdict/detectors/lost_time.hpp"
#include "verdict/detectors/serial_phase.hpp"
#include "verdict/detectors/serialisation.hpp"
#include "verdict/detectors/shared_core.hpp"
#include "verdict/detectors/slow_gpu.hpp"
#include "verdict/detectors/slow_network.hpp"
#include "verdict/detectors/slow_rank.hpp"
#include "verdict/detectors/start_up.hpp"
#include "verdict/detectors/thread_imbalance.hpp"
#include "verdict/detectors/tiny_messages.hpp"
#include "verdict/detectors/traffic_hub.hpp"
#include "verdict/detectors/unfinished.hpp"
#include "verdict/detectors/wandering_delay.hpp"

namespace ranksight {

// Every detector. Each is the type of its findings' facts, with their `kind` and a function `find` that reads the
// evidence and changes nothing. The more exact come first, and have first claim on the lost time.
using Facts = std::variant<  //
    Unfinished,              //
    SharedCore,              //
    SlowNetwork,             //
    SlowGpu,                 //
    InputBound,              //
    GpusAwaitFiles,          //
    LaunchBound,             //
    ExposedCopies,           //
    UnevenGpus,              //
    ExposedCommunication,    //
    IoBound,                 //
    SerialThread,            //
    ThreadImbalance,         //
    StartUp,                 //
    SerialPhase,             //
    SlowRank,                //
    WanderingDelay,          //
    Imbalance,               //
    Serialisation,           //
    BandwidthBound,          //
    TinyMessages,            //
    LostTime,                //
    TrafficHub>;

using Finding = Found<Facts>;

// What all of them find.
std::vector<Finding> detect(const Evidence& evidence);

}  // namespace ranksight
