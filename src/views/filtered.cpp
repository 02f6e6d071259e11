#include "views/filtered.hpp"

#include "views/words/filter.hpp"

namespace ranksight {

Answer with_filter(Answer answer, const Filter& filter) {
  if (!filter.is_filtered()) return answer;
  answer.text = [&filter, rest = answer.text](Page& page) {
    page.paragraph(filter_sentence(filter), Ink::yellow);
    rest(page);
  };
  answer.json = [&filter, rest = answer.json](JsonWriter& json) {
    json.begin_group("filter");
    json.field("ranks", unless_empty(filter.ranks));
    json.field("hosts", unless_empty(filter.hosts));
    json.field("from_ns", known_if(filter.window.begin != Window{}.begin, filter.window.begin));
    json.field("until_ns", known_if(filter.window.end != Window{}.end, filter.window.end));
    json.end_group();
    rest(json);
  };
  return answer;
}

}  // namespace ranksight
