#include "store/stash.hpp"

#include "model/limits.hpp"
#include "store/step_block.hpp"

namespace ranksight {
namespace {

constexpr std::size_t piece_size = std::size_t{256} * 1024;

}  // namespace

void Stash::put_steps(std::span<const Step> steps) {
  block_.clear();
  encode_steps(steps, block_);
  ByteWriter out(step_blocks_);
  out.text(block_);
  out.varint(steps.size());
  out.little(steps.front().time);
  if (step_blocks_.size() < piece_size) return;
  put_piece(Column::steps, step_blocks_);
  step_blocks_.clear();
}

template <class Row>
void Stash::put_rows(RowEncoder<Row>& encoder, Column column) {
  put_piece(column, encoder.bytes());
  encoder.clear();
}

template <class Row>
void Stash::add_rows(std::span<const Row> rows, RowEncoder<Row>& encoder, Column column) {
  for (const Row& row : rows) {
    encoder.add(row);
    if (encoder.is_full()) put_rows(encoder, column);
  }
}

void Stash::add(const Batch& batch) {
  for (std::span<const Step> rest = batch.steps; !rest.empty();) {
    const std::span<const Step> part = rest.first(std::min(rest.size(), block_steps - steps_.size()));
    rest = rest.subspan(part.size());
    if (part.size() == block_steps) {
      put_steps(part);
      continue;
    }
    steps_.insert(steps_.end(), part.begin(), part.end());
    if (steps_.size() < block_steps) break;
    put_steps(steps_);
    steps_.clear();
  }
  add_rows(batch.overlaps, overlaps_, Column::overlaps);
  add_rows(batch.transfers, transfers_, Column::transfers);
  add_rows(batch.annotations, annotations_, Column::annotations);
}

void Stash::end_lane() {
  if (!steps_.empty()) put_steps(steps_);
  steps_.clear();
  put_rows(overlaps_, Column::overlaps);
  put_rows(transfers_, Column::transfers);
  put_rows(annotations_, Column::annotations);
  put_piece(Column::steps, step_blocks_);
  step_blocks_.clear();
}

void Stash::put_piece(Column column, std::string_view bytes) {
  if (!bytes.empty()) current_->push_back({column, {file_.append(bytes), bytes.size()}});
}

void Stash::replay(LaneId lane, Column column, const std::function<void(const Batch&)>& visit) const {
  const auto pieces = pieces_.find(lane);
  if (pieces == pieces_.end()) return;
  std::string bytes;
  std::vector<Step> steps;
  std::vector<Overlap> overlaps;
  std::vector<Transfer> transfers;
  std::vector<Annotation> annotations;
  for (const Piece& piece : pieces->second) {
    if (piece.column != column) continue;
    bytes.resize(piece.bytes.size);
    file_.read(piece.bytes.offset, bytes);
    if (column == Column::overlaps) decode_rows(bytes, overlaps);
    if (column == Column::transfers) decode_rows(bytes, transfers);
    if (column == Column::annotations) decode_rows(bytes, annotations);
    if (column != Column::steps) {
      visit({.overlaps = overlaps, .transfers = transfers, .annotations = annotations});
      continue;
    }
    for (ByteReader in(bytes); !in.at_end();) {
      const std::string_view block = in.text();
      steps.resize(in.varint());
      decode_steps(block, in.little<Time>(), context_limit.most + 1, steps);
      visit({.steps = steps});
    }
  }
}

}  // namespace ranksight
