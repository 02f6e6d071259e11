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
  return names_private_data(name) || name.ends_with("_KEY") || name.ends_with("_key");
}

// Where the first "--option" begins that passes `test`, which takes its name and what follows that.
std::size_t option_in(std::string_view text, auto test) {
  for (std::size_t at = text.find("--"); at != std::string_view::npos; at = text.find("--", at + 1)) {
    const bool starts_word = at == 0 || (!is_letter(text[at - 1]) && !is_digit(text[at - 1]) && text[at - 1] != '-');
    if (!starts_word || at + 2 == text.size() || !is_letter(text[at + 2])) continue;
    const std::string_view rest = text.substr(at + 2, 128);
    const std::string_view name = rest.substr(0, rest.find_first_of(" ="));
    if (test(name, rest.substr(std::min(name.size() + 1, rest.size())))) return at;
  }
  return std::string_view::npos;
}

std::size_t option_in(std::string_view text) {
  return option_in(text, [](std::string_view /*name*/, std::string_view /*rest*/) { return true; });
}

// Where the first '=' is that passes `test`, which takes the name before it and what follows it.
std::size_t assignment_in(std::string_view text, auto test) {
  for (std::size_t at = text.find('='); at != std::string_view::npos; at = text.find('=', at + 1)) {
    std::size_t begin = at;
    while (begin > 0 && (is_of_variable(text[begin - 1]) || is_letter(text[begin - 1]))) --begin;
    if (test(text.substr(begin, at - begin), text.substr(at + 1))) return at;
  }
  return std::string_view::npos;
}

std::string_view first_word(std::string_view text) {
  text = text.substr(0, 64);
  return text.substr(0, text.find_first_of(" &(),"));
}

// Not a number, nor a word such as "Reconfiguration", "ReconfigurationComplete" or "IPv6_SETUP".
bool looks_random(std::string_view word) {
  const auto count = [&](auto test) { return static_cast<std::size_t>(std::ranges::count_if(word, test)); };
  const std::size_t capitals = count(is_upper);
  const bool is_mixed = word.size() >= 16 && 4 * capitals > word.size() && 4 * capitals < 3 * word.size();
  const bool is_endless = word.size() >= 24 && capitals == 0 && count(is_letter) == word.size();
  return is_mixed || is_endless || (word.size() >= 8 && count(is_digit) > 1 && count(is_letter) > 1);
}

// Programs have tokens and keys of their own, as in "MAX_TOKEN=17" and "--sort-key name".
bool sets_secret(std::string_view name, std::string_view rest) {
  const std::string plain = lower_case(name);
  const std::string_view value = first_word(rest);
  const bool is_telling = plain.ends_with("token") || plain.ends_with("key") || plain.ends_with("auth");
  const bool is_variable = is_spelled_like_variable(name) && value.size() >= 8 && !is_digit(value.front());
  return !value.empty() && (names_credential(name) || (is_telling && (is_variable || looks_random(value))));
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

// As in an HTTP header.
std::size_t bearer_token_in(std::string_view text) {
  constexpr std::string_view scheme = "Bearer ";
  for (std::size_t at = text.find(scheme); at != std::string_view::npos; at = text.find(scheme, at + 1)) {
    if (text.substr(0, at).ends_with("uthorization: ") || looks_random(first_word(text.substr(at + scheme.size()))))
      return at;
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
  return name.ends_with("api_key") || name.ends_with("access_key");
}

bool names_credential(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase_if(plain, [](char c) { return !is_letter(c); });
  const auto ends = [&](auto... words) { return (plain.ends_with(words) || ...); };
  return ends("password", "passwd", "secret", "credential", "credentials", "apikey", "accesskey", "secretkey",
              "privatekey", "accesstoken", "apitoken", "authtoken", "hftoken", "authorization");
}

bool is_spelled_like_variable(std::string_view name) {
  return name.size() > 2 && is_upper(name.front()) && std::ranges::all_of(name, is_of_variable);
}

bool holds_credential(std::string_view text) { return credential_in(text) != std::string_view::npos; }

bool may_hold_secret(std::string_view text) {
  const auto is_suspect = [](std::string_view name, std::string_view /*rest*/) {
    return is_spelled_like_variable(name) || names_secret(name);
  };
  return (is_spelled_like_variable(text) && names_secret(text)) || option_in(text) != std::string_view::npos ||
         assignment_in(text, is_suspect) != std::string_view::npos ||
         (contains(text, "\":") && names_private_data(text)) || holds_credential(text);
}

std::string_view before_secret(std::string_view name) {
  return cut_at(name, std::min({credential_in(name), option_in(name, sets_secret), assignment_in(name, sets_secret)}));
}

std::string_view without_secrets(std::string_view name) {
  const std::string_view start = before_secret(name);
  return cut_at(start, option_in(start));
}

}  // namespace ranksight
