#pragma once

#include "verdict/verdict.hpp"
#include "views/words/wording.hpp"

namespace ranksight {

// One for each detector. `wording` comes with the finding's kind, focus and costs.
void put_in_words(const Unfinished& facts, const Judged& judged, Wording& wording);
void put_in_words(const SlowRank& facts, const Judged& judged, Wording& wording);
void put_in_words(const Imbalance& facts, const Judged& judged, Wording& wording);
void put_in_words(const WanderingDelay& facts, const Judged& judged, Wording& wording);
void put_in_words(const SerialPhase& facts, const Judged& judged, Wording& wording);
void put_in_words(const StartUp& facts, const Judged& judged, Wording& wording);
void put_in_words(const TinyMessages& facts, const Judged& judged, Wording& wording);
void put_in_words(const Serialisation& facts, const Judged& judged, Wording& wording);
void put_in_words(const ThreadImbalance& facts, const Judged& judged, Wording& wording);
void put_in_words(const SerialThread& facts, const Judged& judged, Wording& wording);
void put_in_words(const BandwidthBound& facts, const Judged& judged, Wording& wording);
void put_in_words(const SharedCore& facts, const Judged& judged, Wording& wording);
void put_in_words(const IoBound& facts, const Judged& judged, Wording& wording);
void put_in_words(const SlowNetwork& facts, const Judged& judged, Wording& wording);
void put_in_words(const SlowGpu& facts, const Judged& judged, Wording& wording);
void put_in_words(const UnevenGpus& facts, const Judged& judged, Wording& wording);
void put_in_words(const InputBound& facts, const Judged& judged, Wording& wording);
void put_in_words(const GpusAwaitFiles& facts, const Judged& judged, Wording& wording);
void put_in_words(const ExposedCopies& facts, const Judged& judged, Wording& wording);
void put_in_words(const LaunchBound& facts, const Judged& judged, Wording& wording);
void put_in_words(const ExposedCommunication& facts, const Judged& judged, Wording& wording);
void put_in_words(const LostTime& facts, const Judged& judged, Wording& wording);
void put_in_words(const TrafficHub& facts, const Judged& judged, Wording& wording);

}  // namespace ranksight
