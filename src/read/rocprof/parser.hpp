// The only door to simdjson. Each text is followed by JsonStream's padding.
#pragma once

#include <memory>

#include "model/functions.hpp"
#include "read/rocprof/records.hpp"

namespace ranksight::rocprof {

// Each function returns false, or nothing, for a text that is not what it should be.
class Parser {
 public:
  Parser();
  ~Parser();

  std::optional<std::string> text(std::string_view json);

  // These two add to `records`: one record, or all of an array or none.
  bool add_record(std::string_view json, std::vector<GpuRecord>& records);
  bool add_records(std::string_view json, std::vector<GpuRecord>& records);

  bool add_agent(std::string_view json, Tables& tables);
  bool add_kernel(std::string_view json, Tables& tables);
  bool add_operations(std::string_view json, Tables& tables);
  bool add_message(std::string_view json, Tables& tables, FunctionTable& functions);

 private:
  struct State;

  template <class Read>
  bool parse(std::string_view json, Read read);

  std::unique_ptr<State> state_;
};

}  // namespace ranksight::rocprof
