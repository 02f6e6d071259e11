#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/workspace.hpp"
#include "model/sink.hpp"
#include "store/container.hpp"
#include "store/row_block.hpp"

namespace ranksight {

// Sets lanes aside on disk as they are read. They cannot go straight into an index, whose ids are known only at the
// end.
class Stash final : public Sink {
 public:
  static constexpr Needs needs{.timeline = true, .transfers = true, .annotations = true};

  enum class Column : std::uint8_t { steps, overlaps, transfers, annotations };

  explicit Stash(SpillFile* file) : file_(*file) {}

  void begin_lane(LaneId lane) override { current_ = &pieces_[lane]; }
  void add(const Batch& batch) override;
  void end_lane() override;
  void merge(Stash& other) { pieces_.merge(other.pieces_); }

  // Steps come in full blocks, but for the last. Threads may replay at once.
  void replay(LaneId lane, Column column, const std::function<void(const Batch&)>& visit) const;

 private:
  struct Piece {
    Column column;
    Stretch bytes;
  };

  template <class Row>
  void add_rows(std::span<const Row> rows, RowEncoder<Row>& encoder, Column column);
  template <class Row>
  void put_rows(RowEncoder<Row>& encoder, Column column);
  void put_steps(std::span<const Step> steps);
  void put_piece(Column column, std::string_view bytes);

  SpillFile& file_;
  std::map<LaneId, std::vector<Piece>> pieces_;
  std::vector<Piece>* current_ = nullptr;
  std::string step_blocks_;
  std::string block_;
  std::vector<Step> steps_;
  RowEncoder<Overlap> overlaps_;
  RowEncoder<Transfer> transfers_;
  RowEncoder<Annotation> annotations_;
};

}  // namespace ranksight
