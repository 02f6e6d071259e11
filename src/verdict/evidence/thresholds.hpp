// Every figure that decides whether the verdict speaks, each with its reason.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ranksight::threshold {

// ---- Steps

constexpr std::uint64_t least_steps = 3;  // fewer give no measure of the noise between them
constexpr std::size_t most_loops = 4;     // each costs a pass over all events

// ---- The table of work

constexpr std::size_t most_functions = 24;                 // its size grows with each
constexpr double least_function_share = 0.004;             // of the run; less cannot cost what a finding must
constexpr std::size_t most_cells = std::size_t{8} << 20U;  // 32 MB; past that, steps share a bin
constexpr std::size_t least_even_bins = 12;                // to tell that most steps hold little work
constexpr std::size_t iterations_in_a_bin = 8;             // so that ranks out of phase still look alike

// ---- An excess of work, against the median of the other ranks

constexpr double least_steady_ratio = 0.07;  // like processors differ by a few percent for good
constexpr double least_steady_errors = 4.5;  // standard errors: chance gets there once in 300,000 comparisons
constexpr double least_spike_ratio = 0.12;   // a single step varies more than a mean
constexpr double least_spike_deviations = 5;
constexpr double least_lone_ratio = 0.1;          // without steps to learn the noise from
constexpr double least_lone_ratio_of_few = 0.25;  // nor enough peers
constexpr std::size_t few_peers = 3;
constexpr double least_share_in_total = 0.3;           // else the time has only moved from one function to another
constexpr double least_errors_in_total = 4;            // the same, for an excess with no run of steps to confirm it
constexpr double least_lasting_errors_in_total = 1.5;  // the total has the noise of all functions
constexpr double least_typical_errors = 3.6;           // of the median step, which a few spikes cannot raise
constexpr std::size_t most_steps_per_slow_one = 20;    // a shorter run of slow steps counts as spikes
constexpr double least_usual_work_share = 0.5;         // a rank that does less of the others' work has a job of its own

// ---- What a delay must cost, as a share of the run: the weaker the evidence, the more

constexpr double certain_errors = 6;  // chance never gets there
constexpr double least_certain_cost = 0.003;
constexpr double least_steady_cost = 0.015;
constexpr double least_lone_cost = 0.03;
constexpr double least_wandering_cost = 0.05;  // every system has some noise
constexpr double least_serial_cost = 0.1;      // it is mostly by design
constexpr double least_one_off_cost = 0.1;     // any machine stalls a rank now and then
constexpr double least_start_up_cost = 0.05;
constexpr double start_up_worth_a_finding = 0.25;  // it is paid once, so a longer run makes it vanish

// ---- Whom to accuse

constexpr std::size_t most_accused = 3;     // more slow ranks are a pattern, and no accident
constexpr double least_standing_out = 1.5;  // times the excess of the next after those
constexpr std::size_t most_jobs = 3;        // each costs a replay
constexpr std::size_t least_wandering_ranks = 3;

// Shares of the greatest suspect's excess, below which another is not worth naming beside it.
constexpr double notable_steady_share = 0.05;
constexpr double notable_spike_share = 0.25;
constexpr double notable_start_up_share = 0.5;

constexpr double least_passed_on = 1.0 / 3;  // of the waiting, for a victim to be named as the way that it takes

// A replay is blind where the others lose this share of an excess in calls that cannot be followed,
constexpr double least_hidden_share = 0.5;
constexpr double most_blind_saving = 0.25;  // and it saves less than this share

// ---- Messages

constexpr std::uint64_t tiny_bytes = 128;  // a network sends these as fast as empty ones
constexpr std::uint64_t many_messages = 1000;
constexpr std::uint64_t many_messages_a_rank = 200;
constexpr double many_a_second = 2000;  // for each rank; fewer cost under a hundredth of its time

constexpr std::size_t least_ranks_round_a_hub = 4;                  // of fewer, any may get most by chance
constexpr double hub_share = 0.8;                                   // of all bytes
constexpr double most_ranks = 0.75;                                 // of the others, that a hub or a master talks to
constexpr double master_partners = 2.5;                             // times as many as the usual rank has
constexpr std::uint64_t least_hub_bytes = std::uint64_t{1} << 20U;  // or else messages: a few results do no harm
constexpr std::uint64_t least_hub_messages = 100;

// ---- Losses that are worth a note, though nobody is to blame

constexpr double much_cooperation = 1.0 / 3;
constexpr double much_gpu_loss = 0.2;

}  // namespace ranksight::threshold
