#include "analysis/name_search.hpp"

#include <fmt/format.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <memory>

#include "base/error.hpp"
#include "base/text.hpp"

namespace ranksight {
namespace {

[[noreturn]] void refuse_pattern(const std::string& pattern, int cause) {
  std::array<PCRE2_UCHAR, 256> words{};
  pcre2_get_error_message(cause, words.data(), words.size());
  throw UsageError(
      fmt::format("--regex: '{}' cannot be used: {}.", pattern, reinterpret_cast<const char*>(words.data())));
}

PCRE2_SPTR units_of(const std::string& text) { return reinterpret_cast<PCRE2_SPTR>(text.c_str()); }

}  // namespace

std::vector<FunctionId> functions_named(const FunctionTable& functions, const std::string& name, bool is_pattern) {
  std::vector<FunctionId> found;
  if (!is_pattern) {
    if (const std::optional<FunctionId> function = functions.find(name)) found.push_back(*function);
    return found;
  }
  int cause = 0;
  PCRE2_SIZE position = 0;
  const std::unique_ptr<pcre2_code, void (*)(pcre2_code*)> pattern(
      pcre2_compile(units_of(name), name.size(), PCRE2_UTF, &cause, &position, nullptr), pcre2_code_free);
  if (!pattern) refuse_pattern(name, cause);
  const std::unique_ptr<pcre2_match_data, void (*)(pcre2_match_data*)> match(pcre2_match_data_create(1, nullptr),
                                                                             pcre2_match_data_free);
  for (std::uint32_t id = 1; id < functions.size(); ++id) {
    const std::string& text = functions[FunctionId{id}].name;
    const int result = pcre2_match(pattern.get(), units_of(text), text.size(), 0, 0, match.get(), nullptr);
    if (result >= 0) found.push_back(FunctionId{id});
    if (result < PCRE2_ERROR_NOMATCH) refuse_pattern(name, result);
  }
  return found;
}

std::vector<std::string> similar_names(const FunctionTable& functions, const std::string& name) {
  constexpr std::size_t most = 3;
  constexpr std::size_t longest = 100;
  const std::string wanted = lower_case(name);
  std::vector<std::string> similar;
  for (std::uint32_t id = 1; id < functions.size() && similar.size() < most; ++id) {
    const std::string& text = functions[FunctionId{id}].name;
    if (text.size() <= longest && contains(lower_case(text), wanted)) similar.push_back(text);
  }
  return similar;
}

}  // namespace ranksight
