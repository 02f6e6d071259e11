#include "read/recording/call_rows.hpp"

namespace ranksight::recording {
Operation operation_of(layout::Event kind) {
  switch (kind) {
    case layout::Event::put:
      return Operation::put;
    case layout::Event::get:
      return Operation::get;
    case layout::Event::sent:
      return Operation::send_complete;
    case layout::Event::receive:
      return Operation::receive;
    case layout::Event::signal:
      return Operation::signal;
    case layout::Event::signalled:
      return Operation::signalled;
    default:
      return Operation::send;
  }
}

void CallRows::add(const Event& event, const OpenCall& open, Time now) {
  using enum layout::Event;
  if (event.kind == post || event.kind == withdrawn) return;
  if (event.kind == volume) {
    if (completions_.size() > open.first_completion) completions_[open.first_completion].bytes = event.bytes;
    return;
  }
  Transfer row{
      .time = now, .began = open.entered, .bytes = event.bytes, .site = open.call->site, .operation = Operation::file};
  if (event.kind == file) {
    hold(row);
    return;
  }
  const Communicator& communicator = member_.communicators.at(event.communicator);
  if (event.ago != 0) row.began = std::min(open.entered, member_.process.clock.time_of(open.tick - event.ago));
  row.tag = event.tag;
  row.peer = communicator.world_rank(event.peer);
  row.communicator = series_.communicator_of(event, communicator.id);
  row.operation = operation_of(event.kind);
  if (event.kind == collective || event.kind == collective_start) {
    add_collective(event, open, row);
  } else if (event.kind == collective_end) {
    end_collective(event, row);
  } else if ((event.kind != signal && event.kind != signalled) || row.peer != member_.process.rank) {
    hold(row);
  }
}

void CallRows::add_collective(const Event& event, const OpenCall& open, Transfer row) {
  const Communicator& communicator = member_.communicators[event.communicator];
  const Pattern pattern = communicator.pattern_in(*open.call);
  const bool blocks = event.kind == layout::Event::collective;
  row.operation = pattern.kind == Collective::barrier ? Operation::barrier : Operation::collective;
  row.collective = communicator.is_inter ? Collective::other : pattern.kind;
  if (!blocks) {
    row.operation = Operation::collective_start;
    row.began = row.time;
  }
  hold(row);
  if (pattern.is_among_neighbours) add_signals(communicator, Operation::signal, row);
  if (pattern.is_among_neighbours && blocks) add_signals(communicator, Operation::signalled, row);
}

// If another thread has started it, only that start knows its kind.
void CallRows::end_collective(const Event& event, Transfer row) {
  const Communicator& communicator = member_.communicators[event.communicator];
  if (const auto start = started_.extract(row.tag)) {
    row.began = start.mapped().time;
    row.communicator = start.mapped().communicator;
    row.collective = start.mapped().collective;
  }
  row.operation = Operation::collective_complete;
  row.bytes = 0;
  if (layout::is_among_neighbours(event.tag)) {
    add_signals(communicator, Operation::signalled, row);
  } else {
    hold(row);
  }
}

void CallRows::add_signals(const Communicator& communicator, Operation operation, Transfer row) {
  row.operation = operation;
  row.collective = Collective::none;
  row.bytes = row.tag = 0;
  for (const std::uint64_t peer : operation == Operation::signal ? communicator.destinations : communicator.sources) {
    row.peer = communicator.world_rank(peer);
    if (row.peer != member_.process.rank) hold(row);
  }
}

void CallRows::fail(const OpenCall& open, Time now) {
  starts_.resize(open.first_start);
  unmatch_collective(open, now);
}

// Its record may be missing too, and the call would then be matched by its name.
void CallRows::unmatch_collective(const OpenCall& open, Time now) {
  const Collective kind = trace_.functions[open.call->function].role.collective;
  if (open.first_completion == completions_.size() && kind != Collective::none) {
    completions_.push_back({.time = now,
                            .began = now,
                            .site = open.call->site,
                            .operation = kind == Collective::barrier ? Operation::barrier : Operation::collective,
                            .collective = kind});
  }
  const std::span own = std::span(completions_).subspan(open.first_completion);
  for (Transfer& row : own) {
    if (row.collective != Collective::none) row.collective = Collective::other;
  }
  const auto signals = std::ranges::remove(own, Operation::signalled, &Transfer::operation);
  completions_.resize(completions_.size() - signals.size());
}

void CallRows::interrupt(OpenCall open, Time now) {
  open.is_cut = true;
  if (completions_.size() > open.first_completion) unmatch_collective(open, now);
  for (Transfer& row : std::span(completions_).subspan(open.first_completion)) row.tag = Event::any_tag;
  close(open, now, now);
  started_.clear();
}

// The starts of a call that held others come after them, since a lane's records are in order.
void CallRows::close(const OpenCall& open, Time now, Time end) {
  const bool has_rows = starts_.size() > open.first_start || completions_.size() > open.first_completion;
  const bool is_given_row = !open.is_cut && trace_.functions[open.call->function].role.collective != Collective::none;
  if (!open.call->is_timer() && !has_rows && !is_given_row)
    hold({.time = end, .began = open.entered, .site = open.call->site, .operation = Operation::visit});
  for (Transfer& row : std::span(starts_).subspan(open.first_start)) {
    unknown_peers_ += row.peer == no_rank && row.operation != Operation::collective_start ? 1 : 0;
    row.time = std::max(row.time, now);
    if (row.operation == Operation::collective_start) started_.insert_or_assign(row.tag, row);
    writer_.transfer(row);
  }
  starts_.resize(open.first_start);
  for (Transfer& row : std::span(completions_).subspan(open.first_completion)) {
    row.time = std::max(row.time, end);
    writer_.transfer(row);
  }
  completions_.resize(open.first_completion);
}

}  // namespace ranksight::recording
