#include "read/annotation_log.hpp"

#include "model/event_codec.hpp"

namespace ranksight {

void AnnotationLog::append(LaneId lane, const Annotation& annotation) {
  encoded_.clear();
  ByteWriter out(encoded_);
  encode(annotation, Annotation{}, out);
  for (std::size_t done = 0; done < encoded_.size();) {
    Piece piece{};
    done += encoded_.copy(piece.bytes.data(), piece.bytes.size(), done);
    piece.is_last = done == encoded_.size();
    pieces_.append(raw(lane), piece);
  }
}

void AnnotationLog::drain(LaneId lane, const std::function<void(const Annotation&)>& visit) {
  std::string encoded;
  for (auto cursor = pieces_.drain(raw(lane)); const Piece* piece = cursor.current(); cursor.advance()) {
    encoded.append(piece->bytes.data(), piece->bytes.size());
    if (!piece->is_last) continue;
    ByteReader in(encoded);
    visit(decode(Annotation{}, in));
    encoded.clear();
  }
}

}  // namespace ranksight
