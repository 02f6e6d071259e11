// HTML that is safe by type: markup comes only from literals in the source, and every other string is escaped.
#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "render/output.hpp"

namespace ranksight {

// The name of an element or an attribute. It cannot be made at run time.
struct MarkupName {
  consteval MarkupName(const char* literal) : text(literal) {}

  std::string_view text;
};

struct Attribute {
  MarkupName name;
  std::string value;  // left out if empty
};

class Html {
 public:
  // Longer text is cut, and ends in an ellipsis, so that a page's size is bounded by its number of rows.
  static constexpr std::size_t longest_text = 2000;
  static constexpr std::size_t longest_name = 400;

  Html() = default;

  // Text, which may come from a trace. `most` is in bytes of the page.
  Html(std::string_view text, std::size_t most);
  Html(const std::string& text) : Html(text, longest_text) {}
  Html(const char* text) : Html(text, longest_text) {}

  static Html element(MarkupName tag, const std::vector<Attribute>& attributes, const Html& content);

  // A picture that is held in the page.
  static Html png(std::string_view bytes, std::string_view description);

  // Bytes for the script, however many: a `data` element that stands for them. They go to the end of the page.
  static Html data(std::string bytes);

  // A whole page with the project's style and script. Its policy lets it load nothing, from anywhere.
  // `nonce` is for a server whose own policy asks for one.
  static void write_document(std::string_view title, const Html& body, Output& output, std::string_view nonce = {});

  Html& operator+=(const Html& more) {
    markup_ += more.markup_;
    attached_.insert(attached_.end(), more.attached_.begin(), more.attached_.end());
    return *this;
  }
  friend Html operator+(Html left, const Html& right) {
    left += right;
    return left;
  }
  bool empty() const { return markup_.empty(); }

 private:
  friend class HtmlTable;

  std::string markup_;
  std::vector<std::shared_ptr<const std::string>> attached_;
};

inline Html tag(MarkupName name, const Html& content) { return Html::element(name, {}, content); }

// `classes` are for the style sheet.
inline Html tag(MarkupName name, std::string_view classes, const Html& content) {
  return Html::element(name, {{"class", std::string(classes)}}, content);
}

// A place or a size within a box.
std::string svg_percent(double fraction);

struct AxisLabel {
  double at = 0;  // from 0 to 1
  std::string text;
};

// To the left of a picture, and under it. Narrow screens show every other label of `bottom_axis`.
Html left_axis(const std::vector<AxisLabel>& labels);
Html bottom_axis(const std::vector<AxisLabel>& labels);

}  // namespace ranksight
