#include "read/nsight/nccl_payload.hpp"

#include "base/bytes.hpp"
#include "base/text.hpp"

namespace ranksight::nsight {
namespace {

struct PayloadField {
  std::string_view key;  // its label, in quotes and with a colon
  std::size_t width;
  std::optional<std::uint64_t> NcclPayload::* member;

  std::string_view label() const { return key.substr(1, key.size() - 3); }
};

constexpr auto payload_fields = std::to_array<PayloadField>({
    {R"("NCCL communicator ID":)", 8, &NcclPayload::communicator},
    {R"("Message size [bytes]":)", 8, &NcclPayload::bytes},
    {R"("Peer rank":)", 4, &NcclPayload::peer},
    {R"("No. of ranks":)", 4, &NcclPayload::members},
    {R"("Rank":)", 4, &NcclPayload::rank},
});

// A blob starts with its domain, its schema, and the size and the offset of its payload, each in 8 bytes.
constexpr std::size_t blob_header_size = 32;

std::optional<std::uint64_t> number_in_json(std::string_view json, std::string_view key) {
  const std::size_t at = json.find(key);
  if (at == std::string_view::npos) return std::nullopt;
  json.remove_prefix(at + key.size());
  return parse_integer<std::uint64_t>(trimmed(json.substr(0, json.find_first_of(",}"))));
}

}  // namespace

PayloadDecoder::PayloadDecoder(const Database& database) {
  for (Rows rows = database.rows("NVTX_PAYLOAD_SCHEMA_ENTRIES", {"schemaId", "idx", "offset", "name"}); rows.next();) {
    const auto [schema, index, offset] = rows.numbers<3>();
    const auto* const field = std::ranges::find(payload_fields, rows.bytes(3), &PayloadField::label);
    if (schema && field != payload_fields.end() && (offset || index == 0))
      offsets_[{*schema, field->key}] = static_cast<std::uint64_t>(offset.value_or(0));
  }
}

NcclPayload PayloadDecoder::decode(std::string_view json, std::string_view blob) const {
  NcclPayload payload;
  for (const PayloadField& field : payload_fields) {
    payload.*field.member = number_in_json(json, field.key);
    if (blob.size() < blob_header_size) continue;
    const auto offset = offsets_.find({load_little<std::int64_t>(&blob[8]), field.key});
    if (offset == offsets_.end()) continue;
    const Int128 at = Int128{load_little<std::uint64_t>(&blob[24])} + offset->second;
    if (at + field.width > blob.size()) continue;
    const char* const value = &blob[static_cast<std::size_t>(at)];
    payload.*field.member = field.width == 8 ? load_little<std::uint64_t>(value) : load_little<std::uint32_t>(value);
  }
  return payload;
}

}  // namespace ranksight::nsight
