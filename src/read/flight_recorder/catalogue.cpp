#include "read/flight_recorder/catalogue.hpp"

#include <fmt/format.h>

#include "base/bytes.hpp"
#include "base/text.hpp"
#include "base/unicode.hpp"
#include "model/limits.hpp"

namespace ranksight::flight_recorder {
namespace {

std::uint32_t element_size_of(std::string_view type) {
  if (type == "ComplexDouble") return 16;
  if (type == "Double" || type == "Long" || type == "UInt64" || type == "ComplexFloat") return 8;
  if (type == "Float" || type == "Int" || type == "UInt32" || type == "ComplexHalf") return 4;
  return type == "Half" || type == "BFloat16" || type == "Short" || type == "UInt16" ? 2 : 1;
}

// Of "0->1" or "1<-0", the rank's own number comes first.
Rank peer_in(std::string_view ends) {
  const std::size_t last = ends.find_last_of("->");
  return last == std::string_view::npos ? no_rank : parse_integer<Rank>(ends.substr(last + 1)).value_or(no_rank);
}

void classify(std::string_view full_name, Call& call) {
  std::string operation = lower_case(std::string_view(call.name).substr(call.name.find(':') + 1));
  std::erase(operation, '_');
  if (operation == "send" || operation.starts_with("recv")) {
    call.kind = operation == "send" ? Call::Kind::send : Call::Kind::receive;
    call.peer = peer_in(full_name);
  }
  const auto is_any = [&](std::initializer_list<std::string_view> names) {
    return std::ranges::count(names, operation) > 0;
  };
  call.needs_all = operation.starts_with("all") || operation.starts_with("reducescatter") || operation == "barrier";
  call.has_equal_sizes = is_any({"allreduce", "broadcast", "reduce", "allgather", "allgatherbase", "reducescatterbase",
                                 "allreducecoalesced", "allgatherintotensorcoalesced", "reducescattertensorcoalesced"});
  call.ends_batch = operation.ends_with("coalesced");
  call.reports_success = contains(call.name, "ccl");
}

}  // namespace

std::vector<Rank> parse_members(std::string_view ranks) {
  std::vector<Rank> members;
  if (ranks.size() <= 2) return members;
  for (const std::string_view number : split(ranks.substr(1, ranks.size() - 2), ',')) {
    const std::optional<Rank> rank = parse_integer<Rank>(trimmed(number));
    if (!rank || static_cast<std::size_t>(*rank) >= lane_limit.most)
      throw Malformed("the members of a process group are not a list of ranks");
    members.push_back(*rank);
  }
  return members;
}

GroupId Catalogue::intern(std::string_view name, std::string_view purpose, std::string_view ranks) {
  std::string key;
  for (const std::string_view part : {name, purpose, ranks}) ByteWriter(key).text(part);
  const std::scoped_lock lock(mutex_);
  return group_ids_.get(key, [&] {
    const bool has_purpose = !purpose.empty() && purpose != "undefined";
    const std::string label = has_purpose ? fmt::format("{} ({})", name, purpose) : std::string(name);
    const bool is_world = purpose == "default_pg" || name == "0";
    return GroupId{groups_.append({std::string(name), valid_utf8(label), parse_members(ranks), is_world})};
  });
}

void Catalogue::key_of(const Entry& entry, std::string& key) {
  const auto parts = {entry.name, entry.type, entry.frame.file, entry.frame.function};
  key.resize(sizeof entry.frame.line + parts.size() + entry.name.size() + entry.type.size() + entry.frame.file.size() +
             entry.frame.function.size());
  std::memcpy(key.data(), &entry.frame.line, sizeof entry.frame.line);
  char* end = key.data() + sizeof entry.frame.line;
  for (const std::string_view part : parts) {
    end = std::ranges::copy(part, end).out;
    *end++ = '\0';
  }
}

CallId Catalogue::intern(std::string_view key, const Entry& entry) {
  const std::scoped_lock lock(mutex_);
  return call_ids_.get(key, [&] { return CallId{calls_.append(describe(entry))}; });
}

Call Catalogue::describe(const Entry& entry) {
  Call call{.name = valid_utf8(entry.name.substr(0, entry.name.find(' '))),
            .type = valid_utf8(entry.type),
            .place = {},
            .routine = valid_utf8(entry.frame.function),
            .element_size = element_size_of(entry.type)};
  classify(entry.name, call);
  if (!entry.frame.file.empty()) {
    call.site = trace_.sites.intern(valid_utf8(entry.frame.file), static_cast<std::uint64_t>(entry.frame.line));
    call.place = file_name(trace_.sites[call.site].place());
  }
  call.function = trace_.functions.intern(call.name);
  // A dump does not tell when a call ran, so no wait is followed and no clock is set by it.
  trace_.functions.edit(call.function).role = {Category::communication};
  return call;
}

}  // namespace ranksight::flight_recorder
