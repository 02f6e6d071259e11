#pragma once

#include "analysis/sites.hpp"
#include "render/answer.hpp"

namespace ranksight {

// The rows must be sorted by sort_heaviest_first. A limit on rows holds for each operation.
Answer sites_answer(const Sites& sites, const SitesQuestion& question, const Trace& trace, const Top& top);

// The `rows` member, and `heap` where there is one.
void write_sites(const Sites& sites, const SitesQuestion& question, const Trace& trace, std::size_t most,
                 JsonWriter& json);

void describe_site(Fields& fields, const SiteRow& row, const SitesQuestion& question, const Trace& trace);

void print_sites(const Sites& sites, const Trace& trace, std::size_t most, Page& page);

// The rows of each operation, from rows sorted by sort_heaviest_first.
std::vector<std::span<const SiteRow>> by_operation(std::span<const SiteRow> rows);

// "Gets".
std::string_view title_of(Operation operation);

// "heat.c:17", or else the call path.
std::string place_text(const SiteRow& row, const Trace& trace);

}  // namespace ranksight
