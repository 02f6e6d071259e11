#include "model/event_codec.hpp"

namespace ranksight {
namespace {

constexpr std::uint64_t id_range = std::uint64_t{1} << 32U;

Time time_after(Time before, ByteReader& in) {
  const Int128 time = Int128{before} + in.signed_varint();
  if (!is_valid_time(time)) throw Malformed("a time is out of range");
  return static_cast<Time>(time);
}

}  // namespace

[[gnu::flatten]] void encode(const Transfer& transfer, const Transfer& before, ByteWriter& out) {
  constexpr auto folded = ByteWriter::folded;
  out.varints(2U * raw(transfer.operation) + (transfer.internal ? 1U : 0U), raw(transfer.type),
              raw(transfer.collective), folded(transfer.time - before.time), folded(transfer.began - transfer.time),
              transfer.step - before.step, raw(transfer.context), raw(transfer.site), transfer.bytes, transfer.tag,
              folded(transfer.peer), folded(static_cast<std::int32_t>(transfer.communicator)));
}

[[gnu::flatten]] Transfer decode(const Transfer& before, ByteReader& in) {
  ByteReader own = in;  // a copy stays in registers
  Transfer transfer{.lane = before.lane};
  const auto operation = own.below<unsigned>(2U * raw(Operation::launched) + 2);
  transfer.operation = static_cast<Operation>(operation / 2);
  transfer.internal = operation % 2 == 1;
  transfer.type = own.below<TransferType>(raw(TransferType::single) + 1);
  transfer.collective = own.below<Collective>(raw(Collective::loose) + 1);
  transfer.time = time_after(before.time, own);
  transfer.began = time_after(transfer.time, own);
  transfer.step = before.step + own.varint();
  transfer.context = own.below<ContextId>(id_range);
  transfer.site = own.below<SiteId>(id_range);
  transfer.bytes = own.varint();
  transfer.tag = own.varint();
  transfer.peer = static_cast<Rank>(own.signed_varint());
  transfer.communicator = static_cast<std::uint32_t>(own.signed_varint());
  in = own;
  return transfer;
}

void encode(const Overlap& overlap, const Overlap& before, ByteWriter& out) {
  out.signed_varint(overlap.cut - before.cut);
  out.signed_varint(overlap.begin - overlap.cut);
  out.signed_varint(overlap.end - overlap.cut);
  out.varint(raw(overlap.context));
}

Overlap decode(const Overlap& before, ByteReader& in) {
  Overlap overlap{};
  overlap.cut = time_after(before.cut, in);
  overlap.begin = time_after(overlap.cut, in);
  overlap.end = time_after(overlap.cut, in);
  overlap.context = in.below<ContextId>(id_range);
  return overlap;
}

void encode(const Annotation& annotation, const Annotation& before, ByteWriter& out) {
  out.varint(raw(annotation.kind));
  out.signed_varint(annotation.begin - before.begin);
  out.signed_varint(annotation.end - annotation.begin);
  out.varint(annotation.id);
  out.text(annotation.name);
  out.text(annotation.values);
}

Annotation decode(const Annotation& before, ByteReader& in) {
  Annotation annotation;
  annotation.kind = in.below<AnnotationKind>(raw(AnnotationKind::flow_end) + 1);
  annotation.begin = time_after(before.begin, in);
  annotation.end = time_after(annotation.begin, in);
  annotation.id = in.varint();
  annotation.name = in.text();
  annotation.values = in.text();
  return annotation;
}

}  // namespace ranksight
