#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ranksight::mpe {

// How to read the values that the drawables of one category carry. Their bytes may end early, or go on too long.
class InfoLayout {
 public:
  InfoLayout() = default;

  // Each value has a type letter, and a label such as ", msg_size=".
  InfoLayout(std::span<const std::string> labels, std::string_view types);

  // Of a format such as "step=%d, error=%E".
  static InfoLayout of_format(std::string_view format);

  // A JSON object; empty if there are no values.
  std::string json(std::string_view info) const;

  // The integer that is labelled as a size, else 0.
  std::uint64_t message_size(std::string_view info) const;

 private:
  struct Field {
    std::string key;  // in JSON's quotes
    char type;
    bool is_size;
  };

  std::vector<Field> fields_;
};

}  // namespace ranksight::mpe
