// Events as bytes, each relative to the one before it. Indexes hold these bytes, so they must not change.
#pragma once

#include "base/bytes.hpp"
#include "model/events.hpp"

namespace ranksight {

// A transfer's lane is not written: it is that of the one before.
void encode(const Transfer& transfer, const Transfer& before, ByteWriter& out);
void encode(const Overlap& overlap, const Overlap& before, ByteWriter& out);
void encode(const Annotation& annotation, const Annotation& before, ByteWriter& out);

// These throw Malformed. They do not check that ids exist. An annotation's texts point into the bytes.
Transfer decode(const Transfer& before, ByteReader& in);
Overlap decode(const Overlap& before, ByteReader& in);
Annotation decode(const Annotation& before, ByteReader& in);

}  // namespace ranksight
