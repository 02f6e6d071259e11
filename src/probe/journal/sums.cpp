#include "probe/journal/sums.hpp"

#include <memory>
#include <span>

namespace ranksight::probe {

template <bool Adds>
class Sums::Scan {
 public:
  Scan(Sums& sums, const Position& before) : sums_(sums), at_(before), hole_{.begin = before.now} {}

  [[gnu::flatten]] Hole run(std::string_view records) {
    for (next_ = records.data(); next_ < records.data() + records.size();) take(static_cast<Event>(*next_++));
    hole_.after = at_;
    return std::move(hole_);
  }

 private:
  using Event = layout::Event;

  struct Tallies {
    Amounts* amounts = nullptr;
    std::uint64_t* in_series = nullptr;
  };

  std::uint64_t number() {
    std::uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
      const auto byte = static_cast<unsigned char>(*next_++);
      value |= std::uint64_t{byte & 0x7FU} << (shift % 64);
      if (byte < 0x80) return value;
    }
  }

  void spend(std::uint32_t path, Ticks until) {
    if (until <= at_.now) return;
    if (Adds && at_.now > 0) (path == 0 ? hole_.outside : sums_.paths_[path].inside) += until - at_.now;
    if (hole_.begin == 0) hole_.begin = until;
    at_.now = until;
  }

  void take(Event kind) {
    using enum layout::Event;
    if (kind == polls) {
      take_polls();
    } else if (kind == last_poll) {
      spend(at_.poll, at_.counted + number());
      number();
      at_.path = std::exchange(at_.poll, 0);
    } else if (kind == enter || kind == leave || kind == note || kind == sample) {
      at_.poll = 0;
      spend(at_.path, at_.counted += number());
      take_timed(kind);
    } else if (kind == found_nothing) {
      at_.has_found_nothing = true;
    } else if (kind != failed) {
      take_transfer(kind);
    }
  }

  void take_timed(Event kind) {
    if (kind == Event::enter) {
      at_.path = sums_.path_of(at_.path, number());
      sums_.paths_[at_.path].calls += Adds ? 1 : 0;
    } else if (kind == Event::leave) {
      if (std::exchange(at_.has_found_nothing, false)) at_.poll = at_.path;
      at_.path = sums_.paths_[at_.path].parent;
    } else if (kind == Event::note) {
      const std::uint64_t size = number();
      next_ += size;
    } else if (const Sample sample{at_.now, {number(), number(), number(), number()}}; Adds) {
      hole_.samples.push_back(sample);
    }
  }

  void take_polls() {
    const layout::PollSum sum{number(), number(), number(), number(), number(),
                              number(), number(), number(), number(), number()};
    const Ticks end = at_.counted + sum.begin + sum.length;
    const bool has_work = sum.sleeps == 0 && 4 * sum.long_ticks > sum.length;
    if (has_work) spend(at_.path, end - std::min(sum.inside, sum.length));
    spend(at_.poll, end);
  }

  void take_transfer(Event kind) {
    using enum layout::Event;
    const bool has_peer = kind != volume && kind != file;
    const bool is_end = kind == sent || kind == receive || kind == withdrawn || kind == collective_end;
    const bool is_signal = kind == signal || kind == signalled;
    const std::uint64_t communicator = has_peer ? number() : 0;
    const std::uint64_t peer = has_peer ? number() : 0;
    const bool has_tag = is_end || is_signal || kind == send || kind == ask || kind == collective_start;
    const std::uint64_t tag = has_tag ? number() : 0;
    const std::uint64_t bytes = is_signal || kind == ask || kind == post ? 0 : number();
    if (is_end) number();
    if (!Adds || kind == ask || kind == post || kind == withdrawn || kind == collective_end) return;
    const bool is_collective = kind == collective || kind == collective_start;
    count({std::uint64_t{at_.path} << 8U | static_cast<std::uint64_t>(kind), communicator, is_collective ? 0 : peer,
           is_collective ? 0 : tag},
          bytes);
  }

  void count(const Key& key, std::uint64_t bytes) {
    const auto [amounts, in_series] = recent_->get(key, [&] { return look_up(key); });
    *amounts = {amounts->count + 1, amounts->total + bytes, std::min(amounts->least, bytes),
                std::max(amounts->most, bytes)};
    if (in_series) ++*in_series;
  }

  [[gnu::noinline]] Tallies look_up(const Key& key) {
    using enum layout::Event;
    const auto [path_and_kind, communicator, peer, tag] = key;
    const auto kind = static_cast<Event>(path_and_kind);
    Tallies tallies{&sums_.transfers_[{path_and_kind >> 8U, static_cast<std::uint64_t>(kind), communicator, peer}]};
    const Event matched = kind == collective_start ? collective : kind;
    if (matched == send || matched == receive || matched == collective || matched == signal || matched == signalled) {
      tallies.in_series = &hole_.series[{static_cast<std::uint64_t>(matched), communicator, peer,
                                         sums_.has_tag_classes_ ? tag % layout::tag_classes : tag}];
    }
    return tallies;
  }

  Sums& sums_;
  Position at_;
  Hole hole_;
  const char* next_ = nullptr;
  std::unique_ptr<Recent<4, Tallies, 256>> recent_ = std::make_unique<Recent<4, Tallies, 256>>();
};

std::uint32_t Sums::path_of(std::uint32_t parent, std::uint64_t call) {
  return recent_paths_.get({parent, call}, [&] {
    const auto [entry, is_new] = path_numbers_.try_emplace({parent, call}, paths_.size());
    if (is_new) paths_.push_back({parent, static_cast<std::uint32_t>(call)});
    return entry->second;
  });
}

// Of the two neighbours that stand for the least time, one is kept by chance and gets the other's time.
void Sums::Hole::append(const Hole& next) {
  constexpr std::size_t most_samples = 64;
  end = next.end;
  after = next.after;
  outside += next.outside;
  for (const auto& [key, count] : next.series) series[key] += count;
  samples.insert(samples.end(), next.samples.begin(), next.samples.end());
  if (samples.size() <= most_samples) return;
  const auto time_of = [](const Sample& sample) { return sample.fields[1] + sample.fields[2]; };
  std::uint64_t all = 0;
  for (const Sample& sample : samples) all += time_of(sample);
  std::vector<Sample> kept;
  for (const Sample& sample : samples) {
    const std::uint64_t both = kept.empty() ? 0 : time_of(kept.back()) + time_of(sample);
    if (kept.empty() || both > 2 * all / most_samples) {
      kept.push_back(sample);
      continue;
    }
    Sample& last = kept.back();
    const std::uint64_t chance = (sample.tick + both) * 0x9E3779B97F4A7C15 >> 16U;
    const Sample chosen = chance % (both + 1) < time_of(sample) ? sample : last;
    last = {chosen.tick,
            {chosen.fields[0], last.fields[1] + sample.fields[1], last.fields[2] + sample.fields[2], chosen.fields[3]}};
  }
  samples = std::move(kept);
}

Position Sums::pass(std::string_view records, const Position& before) {
  return Scan<false>(*this, before).run(records).after;
}

Position Sums::add(std::uint64_t nth, std::string_view records, const Position& before) {
  Hole own = Scan<true>(*this, before).run(records);
  own.end = nth + 1;
  const auto next = holes_.lower_bound(nth);
  const bool follows_one = next != holes_.begin() && std::prev(next)->second.end == nth;
  Hole& hole = follows_one ? std::prev(next)->second : holes_[nth] = Hole{.begin = own.begin};
  hole.append(own);
  if (next != holes_.end() && next->first == own.end) {
    hole.append(next->second);
    holes_.erase(next);
  }
  return own.after;
}

void Sums::merge_tags() {
  for (auto& [first, hole] : holes_) {
    for (const auto& [key, count] : std::exchange(hole.series, {})) {
      has_tag_classes_ = has_tag_classes_ || key[3] >= layout::tag_classes;
      hole.series[{key[0], key[1], key[2], key[3] % layout::tag_classes}] += count;
    }
  }
}

Payload Sums::encoded() const {
  Payload all(std::uint64_t{has_tag_classes_ ? 1U : 0U}, std::uint64_t{paths_.size() - 1});
  for (const Path& path : std::span(paths_).subspan(1)) all.add_all(path.parent, path.call, path.calls, path.inside);
  all.add(std::uint64_t{transfers_.size()});
  for (const auto& [key, amounts] : transfers_)
    all.add_all(key[0], key[1], key[2], key[3], amounts.count, amounts.total, amounts.least, amounts.most);
  for (const auto& [first, hole] : holes_) {
    const Position& after = hole.after;
    all.add_all(first, hole.end, hole.begin, after.now, after.counted, after.path, after.poll,
                after.has_found_nothing ? 1U : 0U, hole.outside, std::uint64_t{hole.series.size()});
    for (const auto& [key, count] : hole.series) all.add_all(key[0], key[1], key[2], key[3], count);
    all.add(std::uint64_t{hole.samples.size()});
    for (Ticks before = hole.begin; const auto& [tick, fields] : hole.samples)
      all.add_all(tick - std::exchange(before, tick), fields[0], fields[1], fields[2], fields[3]);
  }
  return all;
}

}  // namespace ranksight::probe
