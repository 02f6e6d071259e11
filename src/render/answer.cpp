#include "render/answer.hpp"

#include "render/csv.hpp"

namespace ranksight {

void write_json(const std::function<void(JsonWriter&)>& members, std::span<const Warning> warnings, Output& output) {
  JsonWriter json(output);
  json.field("schema", 1);
  members(json);
  json.table("warnings", {warnings.size(), [&](Fields& fields, std::size_t row) {
                            fields.field("code", warnings[row].code);
                            fields.field("count", warnings[row].count);
                            fields.field("text", warnings[row].text);
                          }});
  json.finish();
}

void write_answer(const Answer& answer, std::span<const Warning> warnings, OutputFormat format, Output& output) {
  if (format == OutputFormat::text) {
    Page page(output, Terminal::at(output.descriptor()));
    answer.text(page);
  } else if (format == OutputFormat::csv) {
    write_csv(answer.csv, output);
  } else {
    write_json(answer.json, warnings, output);
  }
  output.finish();
}

}  // namespace ranksight
