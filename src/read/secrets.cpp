#include "read/secrets.hpp"

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace ranksight {
namespace {

constexpr auto private_words = std::to_array<std::string_view>(
    {"env",      "envp",   "envs",       "environ",     "environment", "getenv", "setenv",       "putenv",
     "argv",     "cmd",    "cmdline",    "command",     "commandline", "token",  "secret",       "secrets",
     "password", "passwd", "credential", "credentials", "apikey",      "auth",   "authorization"});

constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_of_variable(char c) { return is_upper(c) || is_digit(c) || c == '_'; }

bool is_private_word(std::string_view word) {
  return std::ranges::any_of(private_words,
                             [&](std::string_view one) { return std::ranges::equal(word, one, {}, to_lower); });
}

bool names_secret(std::string_view name) {
  return names_private_data(name) || name.ends_with("_KEY") || name.ends_with("_key") || name.ends_with("-key");
}

// Where the first "--option" begins whose name passes `test`.
std::size_t option_in(std::string_view text, auto test) {
  for (std::size_t at = text.find("--"); at != std::string_view::npos; at = text.find("--", at + 1)) {
    const bool starts_word = at == 0 || (!is_letter(text[at - 1]) && !is_digit(text[at - 1]) && text[at - 1] != '-');
    if (!starts_word || at + 2 == text.size() || !is_letter(text[at + 2])) continue;
    const std::string_view rest = text.substr(at + 2, 64);
    if (test(rest.substr(0, rest.find_first_of(" =")))) return at;
  }
  return std::string_view::npos;
}

std::size_t option_in(std::string_view text) {
  return option_in(text, [](std::string_view /*name*/) { return true; });
}

// Where the first '=' is that follows a name which passes `test`.
std::size_t assignment_in(std::string_view text, auto test) {
  for (std::size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    std::size_t begin = at;
    while (begin > 0 && (is_of_variable(text[begin - 1]) || is_letter(text[begin - 1]))) --begin;
    if (test(text.substr(begin, at - begin))) return at;
  }
  return std::string_view::npos;
}

// As their issuers make them: a prefix, and then at least so many random characters.
bool is_access_token(std::string_view word) {
  constexpr auto kinds = std::to_array<std::pair<std::string_view, std::size_t>>({{"hf_", 30},
                                                                                  {"ghp_", 30},
                                                                                  {"gho_", 30},
                                                                                  {"ghs_", 30},
                                                                                  {"github_pat_", 20},
                                                                                  {"glpat-", 20},
                                                                                  {"sk-", 20},
                                                                                  {"xoxb-", 20},
                                                                                  {"xoxp-", 20},
                                                                                  {"AKIA", 16},
                                                                                  {"ASIA", 16},
                                                                                  {"AIza", 30},
                                                                                  {"wandb_v1_", 20},
                                                                                  {"eyJ", 16}});
  return std::ranges::any_of(kinds, [&](const auto& kind) {
    if (!word.starts_with(kind.first)) return false;
    const std::string_view rest = word.substr(kind.first.size());
    const bool has_words = kind.first == "hf_" && contains(rest, "_");
    return rest.size() >= kind.second && !has_words && std::ranges::any_of(rest, is_upper);
  });
}

std::size_t access_token_in(std::string_view text) {
  constexpr std::size_t shortest = 20;
  const auto is_of_word = [](char c) { return is_letter(c) || is_digit(c) || c == '_' || c == '-'; };
  for (std::size_t begin = 0, end = 0; begin + shortest <= text.size(); begin = ++end) {
    while (end < text.size() && is_of_word(text[end])) ++end;
    if (end - begin >= shortest && is_access_token(text.substr(begin, end - begin))) return begin;
  }
  return std::string_view::npos;
}

// As in https://name:password@host.
std::size_t password_in_address(std::string_view text) {
  for (std::size_t at = text.find("://"); at != std::string_view::npos; at = text.find("://", at)) {
    at += 3;
    const std::string_view authority = text.substr(at, text.find_first_of("/ \"", at) - at);
    if (contains(authority, "@") && authority.find(':') < authority.find('@')) return at;
  }
  return std::string_view::npos;
}

// As in an HTTP header. A word of a name, as in "Radio Bearer Reconfiguration", has no digit and few capitals.
std::size_t bearer_token_in(std::string_view text) {
  constexpr std::string_view scheme = "Bearer ";
  constexpr std::size_t shortest = 16;
  for (std::size_t at = text.find(scheme); at != std::string_view::npos; at = text.find(scheme, at + 1)) {
    const std::string_view rest = text.substr(at + scheme.size());
    const std::string_view word = rest.substr(0, rest.find_first_of(" \"(),"));
    const auto capitals = static_cast<std::size_t>(std::ranges::count_if(word, is_upper));
    const bool is_mixed = 4 * capitals > word.size() && 4 * capitals < 3 * word.size();
    if (word.size() >= shortest && (is_mixed || std::ranges::count_if(word, is_digit) > 1)) return at;
  }
  return std::string_view::npos;
}

std::size_t credential_in(std::string_view text) {
  return std::min(
      {access_token_in(text), password_in_address(text), bearer_token_in(text), text.find("PRIVATE KEY-----")});
}

std::string_view cut_at(std::string_view name, std::size_t end) {
  return end == std::string_view::npos ? name : trimmed(name.substr(0, end));
}

}  // namespace

// Words end at what is no letter, and where a capital follows a small letter.
bool names_private_data(std::string_view name) {
  for (std::size_t begin = 0, end = 1; begin < name.size(); begin = end++) {
    if (!is_letter(name[begin])) continue;
    while (end < name.size() && is_letter(name[end]) && (is_upper(name[end - 1]) || !is_upper(name[end]))) ++end;
    if (is_private_word(name.substr(begin, end - begin))) return true;
  }
  return name.ends_with("api_key") || name.ends_with("api key") || name.ends_with("access_key");
}

bool is_spelled_like_variable(std::string_view name) {
  return name.size() > 2 && is_upper(name.front()) && std::ranges::all_of(name, is_of_variable);
}

bool holds_credential(std::string_view text) { return credential_in(text) != std::string_view::npos; }

bool may_hold_secret(std::string_view text) {
  const auto is_suspect = [](std::string_view name) { return is_spelled_like_variable(name) || names_secret(name); };
  return (is_spelled_like_variable(text) && names_secret(text)) || option_in(text) != std::string_view::npos ||
         assignment_in(text, is_suspect) != std::string_view::npos ||
         (contains(text, "\":") && names_private_data(text)) || holds_credential(text);
}

std::string_view before_secret(std::string_view name) {
  // "token=17" is what a language model's trace says of its own progress.
  const auto is_secret = [](std::string_view one) { return is_spelled_like_variable(one) && names_secret(one); };
  return cut_at(name, std::min({credential_in(name), option_in(name, names_secret), assignment_in(name, is_secret)}));
}

std::string_view without_secrets(std::string_view name) { return before_secret(cut_at(name, option_in(name))); }

}  // namespace ranksight
