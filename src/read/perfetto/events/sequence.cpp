#include "read/perfetto/events/sequence.hpp"

#include "base/json_text.hpp"
#include "read/perfetto/events/wire.hpp"
#include "read/secrets.hpp"

namespace ranksight::perfetto {

EventCategory category_named(std::string_view name) { return {rocm_role_of(name), names_private_data(name)}; }

ArgumentName argument_named(std::string_view name) {
  return {std::string(name), json_string(name), rocm_argument_of(name),
          names_private_data(name) || may_hold_secret(name), is_spelled_like_variable(name)};
}

void IncrementalState::add_interned(std::string_view interned) {
  for (Message field(interned); field.next();) {
    const std::uint32_t key = field.tag_and_type();
    if (key != bytes_field(1) && key != bytes_field(2) && key != bytes_field(3) && key != bytes_field(29)) {
      field.skip();
      continue;
    }
    const std::string_view entry = field.get_text();
    const std::uint64_t id = number_at(entry, 1);
    const std::string_view text = bytes_at(entry, 2);
    if (key == bytes_field(1)) categories[id] = category_named(text);
    if (key == bytes_field(2)) names[id] = {std::string(text)};
    if (key == bytes_field(3)) argument_names[id] = argument_named(text);
    if (key == bytes_field(29)) texts[id] = text;
  }
}

void IncrementalState::set_defaults(std::string_view defaults) {
  clock = static_cast<std::uint32_t>(number_at(defaults, 58));
  const std::uint64_t uuid = number_at(bytes_at(defaults, 11), 11);
  track = uuid == 0 ? std::nullopt : std::optional(uuid);
}

}  // namespace ranksight::perfetto
