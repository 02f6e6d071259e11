// How a command declares its options without seeing the library that parses them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "model/ids.hpp"

namespace ranksight {

struct Flag {
  std::string names;       // "-o,--output"
  std::string value_name;  // empty for a switch
  std::string help;
  std::function<void(const std::string&)> take;  // throws UsageError for a value that will not do
  bool required = false;
  bool takes_many = false;  // and then stands for the operands
};

// Each of these makes a Flag that stores into its last argument.
Flag switch_flag(std::string names, std::string help, bool& on);
Flag text_flag(std::string names, std::string value_name, std::string help, std::string& text);
Flag list_flag(std::string names, std::string value_name, std::string help, std::vector<std::string>& texts);
Flag time_flag(const std::string& names, std::string help, Time& time);
Flag count_flag(const std::string& names, std::string help, std::size_t least, std::size_t most,
                std::function<void(std::size_t)> store);

// `store` is given the position of the word, which may be in any letter case.
Flag choice_flag(const std::string& names, std::string help, const std::vector<std::string>& words,
                 std::function<void(std::size_t)> store);

Flag source_flag(std::string& folder);

// For a fabric test.
Flag by_host_flag(bool& by_host);

inline Flag required(Flag flag) {
  flag.required = true;
  return flag;
}

}  // namespace ranksight
