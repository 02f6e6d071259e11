#pragma once

#include <cstdint>
#include <string>

#include "base/file.hpp"

namespace ranksight::hpcserver {

struct Options {
  static constexpr std::uint16_t main_connection = 1;

  std::string address = "127.0.0.1";
  std::uint16_t port = 21590;
  std::uint16_t xml_port = 0;  // 0 for any, or `main_connection`
  bool compresses = true;
};

// Serves this user's newest viewer until it says DONE. Throws if it breaks the protocol or hangs up.
void converse(const File& listener, const Options& options);

// One line on standard error.
void tell(std::string_view text);

}  // namespace ranksight::hpcserver
