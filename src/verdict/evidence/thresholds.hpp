// Every figure that decides whether the verdict speaks, each with its reason.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ranksight::threshold {

// ---- Steps

constexpr std::uint64_t least_steps = 3;  // fewer give no measure of the noise between them
constexpr std::size_t most_loops = 4;     // each costs a pass over all events

// ---- The table of work

// A function without a column still counts in the rank's total, which is compared too.
constexpr std::size_t most_functions = 24;                 // the table grows with each
constexpr double least_function_share = 0.004;             // of the run; less cannot cost what a finding must
constexpr std::size_t most_stops = 63;                     // a bit for each, and one for the rest
constexpr std::size_t most_cells = std::size_t{8} << 20U;  // 32 MB; past that, steps share a bin
constexpr std::size_t least_even_bins = 12;                // to tell that most steps hold little work
constexpr std::size_t longest_period = 64;                 // of the steps of one iteration; each is tried
constexpr double most_periodic_change = 0.3;               // of the work, from one iteration to the next
constexpr std::size_t iterations_in_a_bin = 8;             // without a period, so that ranks out of phase look alike
constexpr double next_to_no_work = 0.05;                   // of another rank's

// ---- An excess of work, against the median of the other ranks

constexpr double least_steady_ratio = 0.07;  // like processors differ by a few percent for good
constexpr double least_steady_errors = 4.5;  // standard errors: chance gets there once in 300,000 comparisons
constexpr double least_spike_ratio = 0.12;   // a single step varies more than a mean
constexpr double least_spike_deviations = 5;
constexpr double least_lone_ratio = 0.1;          // without steps to learn the noise from
constexpr double least_lone_ratio_of_few = 0.25;  // nor enough peers
constexpr std::size_t few_peers = 3;
constexpr double most_drift = 0.35;  // cores of a shared machine differ so for seconds, which few ranks cannot show
constexpr double least_share_in_total = 0.3;           // else the time has only moved from one function to another
constexpr double least_errors_in_total = 4;            // the same, for an excess with no run of steps to confirm it
constexpr double least_lasting_errors_in_total = 1.5;  // the total has the noise of all functions
constexpr double least_typical_errors = 3.6;           // of the median step, which a few spikes cannot raise
constexpr std::size_t most_steps_per_slow_one = 20;    // a shorter run of slow steps counts as spikes
constexpr double least_usual_work_share = 0.5;         // a rank that does less of the others' work has a job of its own
constexpr double least_share_in_functions = 0.6;       // of the excess in the total; else it is spread over many
constexpr double least_share_alone = 0.7;              // of an excess, for it to be a job that the others wait out
constexpr double leading_share = 0.4;                  // of extra work, for one function to be named for it

// ---- Samples

constexpr double sample_ns = 4e6;  // the work that one stands for
constexpr double least_samples = 10;
constexpr double least_sampled_errors = 3;    // the excess itself is exact, so only its place is in doubt
constexpr double least_starved_share = 0.08;  // of the run, on one rank; any machine takes a core away now and then

// ---- What a delay must cost, as a share of the run: the weaker the evidence, the more

constexpr double certain_errors = 6;  // chance never gets there
constexpr double least_certain_cost = 0.003;
constexpr double least_steady_cost = 0.015;
constexpr double least_lone_cost = 0.03;
constexpr double least_wandering_cost = 0.12;  // every system has some noise
constexpr double least_serial_cost = 0.1;      // it is mostly by design
constexpr double least_one_off_cost = 0.1;     // any machine stalls a rank now and then
constexpr double least_start_up_cost = 0.05;
constexpr double start_up_worth_a_finding = 0.25;  // it is paid once, so a longer run makes it vanish

constexpr double shortest_slice_ns = 1e6;  // that the system gives a core away for
constexpr double chance_slices_ns = 50e6;  // that one rank may lose more than the others
constexpr double least_slices_cost = 0.05;

// ---- Whom to accuse

constexpr std::size_t most_accused = 3;     // more slow ranks are a pattern, and no accident
constexpr double least_standing_out = 1.5;  // times the excess of the next after those
constexpr double least_deviations = 4;      // of the rest among themselves; the top of a ramp has 2 or 3
constexpr std::size_t most_jobs = 3;        // each costs a replay
constexpr std::size_t least_wandering_ranks = 3;

// A rank with a larger part of the problem has more work in several places, and messages of any size. Of more ranks,
// sharing its work out saves nearly as much as speeding it up.
constexpr std::size_t most_ranks_to_share_out = 8;
constexpr double least_varying_traffic = 0.2;     // of all bytes
constexpr double least_share_of_a_place = 0.005;  // of its extra work; the time between calls in a row is less

constexpr double least_lasting_strikes = 0.75;  // a delay that so often stays for the next step is a load that moves
constexpr double least_spared_steps = 0.25;     // within a run of slow ones, for it to be single delays after all
constexpr double most_luckless = 3;             // times the delays of any other rank, that chance may give to one

// Shares of the greatest suspect's excess, below which another is not worth naming beside it.
constexpr double notable_steady_share = 0.05;
constexpr double notable_spike_share = 0.25;
constexpr double notable_start_up_share = 0.5;

constexpr double least_passed_on = 1.0 / 3;  // of the waiting, for a victim to be named as the way that it takes

// A replay is blind where the others lose this share of an excess in calls that cannot be followed,
constexpr double least_hidden_share = 0.5;
constexpr double most_blind_saving = 0.25;  // and it saves less than this share

// ---- What a part of the ledger must be, as a share of the judged time

constexpr double healthy_useful = 0.8;          // a run with less never gets the all-clear
constexpr double least_when_ailing = 0.08;      // then, several smaller parts are worth telling
constexpr double least_lasting_loss = 0.05;     // the same ranks have more work in every step
constexpr double least_plain_loss = 0.1;        // some ranks, files or threads are to blame
constexpr double least_vague_loss = 0.15;       // every job loses some time to noise and to its messages
constexpr double least_unclaimed = 1.0 / 3;     // of a finding's loss; else a more exact one has told the same story
constexpr double least_beside_the_main = 0.02;  // of the greatest finding's loss, for a slight one to be told too

constexpr double more_than_its_share = 1.03;  // times the mean work
constexpr double idle_share = 0.1;            // of the mean work
constexpr double least_steady_part = 0.5;     // of the imbalance, that shows in whole-run totals; else it moves
constexpr double least_io_of_a_rank = 0.05;   // to be worth a replay

// ---- GPUs

constexpr double least_gpu_ratio = 0.05;    // of the usual load; power limits set like GPUs apart by a few percent
constexpr double least_gpu_cost = 0.03;     // of the run
constexpr double least_steady_steps = 0.7;  // in which a GPU is slow, for it to be no single stall
constexpr double other_work = 1.05;         // times the usual launches or threads, for its work not to be the same
constexpr double least_stalls_share = 0.5;  // of the saving that a fed GPU gives, which must come of not synchronising
constexpr double rare_stalls_a_step = 2;    // so few are by design, and what the host does after them is the news
constexpr double longest_usual_latency = 50'000;  // ns from a launch to its kernel, on a GPU that is free

// ---- The network, from a job's own messages

constexpr double usual_quantile = 0.25;       // of the times for one size; up to three in four may touch a slow host
constexpr double least_slowdown = 4;          // busy hosts and shared links make up to about three
constexpr double most_sound_slowdown = 2;     // a message that arrives within this shows its link to be sound
constexpr std::uint64_t least_exchanges = 3;  // fewer may have been unlucky
constexpr double as_much = 0.9;               // of the slow time, for two suspects to explain the same
constexpr double least_network_loss = 0.05;

// ---- Messages

constexpr double large_bytes = 8192;        // from about here, a message's time is mostly its bytes'
constexpr double frequent_a_second = 1000;  // for each rank; rarer calls gain little from batching
constexpr double frequent_a_rank = 100;
constexpr double most_tiny_ns = 20'000;  // where sizes are unknown, only so short a call is surely small

// Where transfers have no times, as in GASNet's traces.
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

}  // namespace ranksight::threshold
