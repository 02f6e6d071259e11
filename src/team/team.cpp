#include "team/team.hpp"

#include <bit>

namespace ranksight {

Team& Team::alone() {
  static Team team;
  return team;
}

void Team::disband() {
  if (!leads()) throw Dismissed();
  if (!is_alone()) size_ = 1;
}

void Team::send_up(const std::function<std::string()>& make, const std::function<void(std::string_view)>& take) {
  for (std::size_t step = 1; step < size_; step *= 2) {
    if ((index_ & step) != 0) {
      pass(index_, index_ - step, make, take);
      return;
    }
    if (index_ + step < size_) pass(index_ + step, index_, make, take);
  }
}

void Team::send_down(const std::function<std::string()>& make, const std::function<void(std::string_view)>& take,
                     std::size_t from) {
  if (is_alone()) return;
  const std::size_t place = (index_ + size_ - from) % size_;
  const std::size_t reach = place == 0 ? std::bit_ceil(size_) : std::size_t{1} << std::countr_zero(place);
  const std::string bytes = place == 0 ? make() : transport_->receive((from + place - reach) % size_);
  for (std::size_t step = reach / 2; step > 0; step /= 2) {
    if (place + step >= size_) continue;
    transport_->send((index_ + step) % size_, bytes);
    transport_->finish_sends();
  }
  if (place != 0) take(bytes);
}

void Team::exchange(const std::function<std::string(std::size_t)>& make,
                    const std::function<void(std::size_t, std::string_view)>& take) {
  if (is_alone()) return;
  for (std::size_t step = 1; step < size_; ++step) {
    const std::size_t to = (index_ + step) % size_;
    transport_->send(to, make(to));
  }
  for (std::size_t step = 1; step < size_; ++step) {
    const std::size_t from = (index_ + size_ - step) % size_;
    take(from, transport_->receive(from));
  }
  transport_->finish_sends();
}

void Team::pass(std::size_t from, std::size_t to, const std::function<std::string()>& make,
                const std::function<void(std::string_view)>& take) {
  if (index_ == to) {
    take(transport_->receive(from));
  } else {
    transport_->send(to, make());
    transport_->finish_sends();
  }
}

}  // namespace ranksight
