#pragma once

#include <optional>

#include "probe/tables/listings.hpp"

namespace ranksight::probe {

// With the tables, after the lines of a call tree, which are markup, if there is one.
std::string timers_page(const Summary& summary, const TableStyle& style, const std::optional<std::string>& tree);

// The page of a rank without tables is written as it runs: the lines of its call tree go between these two.
std::string tree_page_start();
std::string tree_page_end();

// Markup that shows the text as it is.
std::string html_text(std::string_view text);

// The same, as a link to the routine's documentation if the style has any.
std::string html_routine(std::string_view name, const TableStyle& style);

}  // namespace ranksight::probe
