#include "read/perfetto/events/track_event.hpp"

#include "base/bytes.hpp"

namespace ranksight::perfetto {

[[gnu::flatten]] void TrackEvent::decode(std::string_view bytes, IncrementalState& state) {
  constexpr std::string_view phases_by_type = "?BEi#";
  phase = '?';
  track = time_us = std::nullopt;
  name = {};
  interned_name = nullptr;
  lacks_name = false;
  category = {};
  value = 0;
  legacy.reset();
  flows.clear();
  arguments.clear();
  for (Message field(bytes); field.next();) {
    switch (field.tag_and_type()) {
      case varint_field(3):
        look_up_category(field.get_uint64(), state);
        break;
      case bytes_field(4):
        arguments.push_back(field.get_text());
        break;
      case varint_field(9):
        if (const std::uint64_t type = field.get_uint64(); type > 0 && type < phases_by_type.size())
          phase = phases_by_type[type];
        break;
      case varint_field(10):
        look_up_name(field.get_uint64(), state);
        break;
      case varint_field(11):
        track = field.get_uint64();
        break;
      case fixed_field(47):
        flows.push_back({field.get_fixed64()});
        break;
      default:
        decode_rare_field(field, state);
    }
  }
}

// A repeated number may come packed, as bytes.
[[gnu::noinline]] void TrackEvent::decode_rare_field(Message& field, IncrementalState& state) {
  const bool is_last = field.tag() == 42 || field.tag() == 48;
  switch (field.tag_and_type()) {
    case varint_field(1):
      time_us = state.time_us += field.get_uint64();
      break;
    case bytes_field(3):
      for (const std::uint64_t id : field.get_packed_uint64()) look_up_category(id, state);
      break;
    case bytes_field(6):
      decode_legacy(field.get_text(), state);
      break;
    case varint_field(16):
      time_us = field.get_uint64();
      break;
    case bytes_field(22):
      add_category(category_named(field.get_text()));
      break;
    case bytes_field(23):
      name = field.get_text();
      interned_name = nullptr;
      break;
    case varint_field(30):
      value = static_cast<double>(field.get_int64());
      break;
    case fixed_field(44):
      value = field.get_double();
      break;
    case varint_field(36):
    case varint_field(42):
      flows.push_back({field.get_uint64(), is_last});
      break;
    case fixed_field(48):
      flows.push_back({field.get_fixed64(), true});
      break;
    case bytes_field(47):
    case bytes_field(48):
      for (ByteReader ids(field.get_text()); !ids.at_end();) flows.push_back({ids.little<std::uint64_t>(), is_last});
      break;
    default:
      field.skip();
  }
}

void TrackEvent::decode_legacy(std::string_view bytes, IncrementalState& state) {
  constexpr std::uint64_t flow_in = 1;
  LegacyFields& fields = legacy.emplace(LegacyFields{});
  for (Message field(bytes); field.next();) {
    if (!field.has_wire_type(protozero::pbf_wire_type::varint)) {
      field.skip();
      continue;
    }
    const std::uint32_t tag = field.tag();
    const std::uint64_t number = field.get_uint64();
    if (tag == 1) look_up_name(number, state);
    if (tag == 2 && phase == '?') phase = static_cast<char>(number);
    if (tag == 3) fields.duration_us = number;
    if (tag == 6 || tag == 10 || tag == 11) fields.id = number;
    if (tag == 10) fields.has_local_id = true;
    if (tag == 13 && number != 0) flows.push_back({number_at(bytes, 8), number == flow_in});
    if (tag == 18) fields.pid = static_cast<std::int32_t>(number);
    if (tag == 19) fields.tid = static_cast<std::int32_t>(number);
  }
}

void TrackEvent::look_up_name(std::uint64_t id, IncrementalState& state) {
  if (id == 0) return;
  const auto found = state.names.find(id);
  interned_name = found == state.names.end() ? nullptr : &found.value();
  lacks_name = interned_name == nullptr;
  name = interned_name ? interned_name->text : std::string_view();
}

void TrackEvent::add_category(const EventCategory& one) {
  category = {std::max(category.role, one.role), category.is_private || one.is_private};
}

void TrackEvent::look_up_category(std::uint64_t id, const IncrementalState& state) {
  if (const auto found = state.categories.find(id); found != state.categories.end()) add_category(found->second);
}

}  // namespace ranksight::perfetto
