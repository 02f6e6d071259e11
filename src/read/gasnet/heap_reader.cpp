#include "read/gasnet/heap_reader.hpp"

#include "read/gasnet/line.hpp"
#include "read/gasnet/scanner.hpp"

namespace ranksight::gasnet {
namespace {

// Named gasnet_* or upcr_*, and below a folder whose name starts with gasnet or upcr.
bool is_runtime_source(std::string_view path) {
  const std::string lower = "/" + lower_case(path);
  const std::string_view name = file_name(lower);
  const std::string_view folders(lower.data(), lower.size() - name.size());
  return (name.starts_with("gasnet_") || name.starts_with("upcr_")) &&
         (contains(folders, "/gasnet") || contains(folders, "/upcr"));
}

// "malloc() LABEL: N bytes, in M objects"
std::optional<HeapFigure> parse_figure(std::string_view text) {
  const std::size_t colon = text.rfind(':');
  if (colon == nowhere || !Scanner(text).take("malloc")) return std::nullopt;
  Scanner numbers(text.substr(colon));
  const auto next_number = [&] {
    numbers.take_while([](char c) { return !is_digit(c); });
    return numbers.integer<std::uint64_t>();
  };
  const auto bytes = next_number();
  if (!bytes || !numbers.take("bytes")) return std::nullopt;
  const std::string_view label = text.substr(0, colon);
  return HeapFigure{std::string(label), holds(label, "peak"), *bytes, next_number()};
}

}  // namespace

bool HeapReader::is_title(std::string_view line) {
  const std::size_t mark = line.find('#');
  return mark != nowhere && is_launcher_prefix(line.substr(0, mark)) &&
         Scanner(line.substr(mark + 1)).take("gasnet debug mallocator report");
}

HeapReader::Outcome HeapReader::add_line(std::string_view line) {
  line = trimmed(without_byte_order_mark(line));
  if (is_title(line)) {
    reports_.emplace_back();
    positions_.clear();
    part_ = Part::heading;
    prefix_size_ = trimmed(line.substr(0, line.find('#'))).size();
    return Outcome::read;
  }
  if (part_ == Part::outside) return Outcome::outside;
  if (is_launcher_prefix(line.substr(0, prefix_size_))) line.remove_prefix(std::min(prefix_size_, line.size()));
  Scanner scanner(line);
  if (scanner.take("#")) {
    read_comment(scanner.rest());
  } else if (!scanner.at_end() && !read_object(line)) {
    return Outcome::damaged;
  }
  return Outcome::read;
}

void HeapReader::read_comment(std::string_view text) {
  HeapReport& report = reports_.back();
  if (Scanner(text).take("object size")) {
    part_ = Part::objects;
  } else if (part_ == Part::heading) {
    read_heading(text);
  } else if (part_ == Part::underline) {
    report.text_before_figures.append(text) += '\n';
    part_ = Part::summary;
  } else if (part_ == Part::summary) {
    if (std::optional<HeapFigure> figure = parse_figure(text)) {
      report.figures.push_back(std::move(*figure));
    } else {
      report.text_after_figures.append(text) += '\n';
    }
  }
}

void HeapReader::read_heading(std::string_view text) {
  HeapReport& report = reports_.back();
  Scanner scanner(text);
  if (scanner.take("node") && scanner.take(":")) {
    report.rank = scanner.integer<Rank>().value_or(0);
    places_.emplace_back(report.rank, scanner.take("/") ? scanner.integer<Rank>().value_or(0) : 0);
  } else if (scanner.take("host") && scanner.take(":")) {
    report.host = scanner.rest();
  } else if (scanner.take("private memory utilization")) {
    report.text_before_figures = "Private memory utilization\n";
    part_ = Part::underline;
  }
}

// "SIZE [*] FILE:LINE"
bool HeapReader::read_object(std::string_view text) {
  Scanner scanner(text);
  const auto size = parse_integer<std::uint64_t>(scanner.word());
  scanner.take("*");
  std::optional<Location> location = Location::parse(scanner.rest());
  if (!location && scanner.take("unknown")) location = Location{Location::unknown_file};
  if (!size || !location) return false;

  std::vector<Allocations>& allocations = reports_.back().allocations;
  const SiteId site = sites_.intern(location->file, location->line);
  const auto [position, is_new] = positions_.try_emplace(raw(site), allocations.size());
  if (is_new) allocations.push_back({site, location->is_internal() || is_runtime_source(location->file)});
  allocations[position->second].sizes.add(*size);
  return true;
}

}  // namespace ranksight::gasnet
