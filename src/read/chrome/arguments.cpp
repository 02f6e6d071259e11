#include "read/chrome/arguments.hpp"

#include <array>

#include "base/text.hpp"
#include "read/chrome/envelope.hpp"

namespace ranksight::chrome {
namespace {

// Without its quotes or brackets; empty if there is none. `key` has its quotes. No value that is read has an escape.
std::string_view value_of(std::string_view arguments, std::string_view key) {
  // Without its first quote, at each of which the search would stop.
  std::size_t at = 0;
  do {
    at = arguments.find(key.substr(1), at + 1);
    if (at == std::string_view::npos) return {};
  } while (arguments[at - 1] != '"');
  std::string_view rest = trimmed(arguments.substr(at + key.size() - 1));
  if (!rest.starts_with(':')) return {};
  rest = trimmed(rest.substr(1));
  if (rest.starts_with('"')) return rest.substr(1, rest.find('"', 1) - 1);
  if (rest.starts_with('[')) return rest.substr(1, rest.find(']') - 1);
  return trimmed(rest.substr(0, rest.find_first_of(",}")));
}

std::optional<std::uint64_t> number_of(std::string_view arguments, std::string_view key) {
  return parse_integer<std::uint64_t>(value_of(arguments, key));
}

// Of "8, 1, 1"; 0 if that is no list of numbers.
std::uint64_t product_of(std::string_view list) {
  std::uint64_t product = 1;
  for (std::size_t comma = 0; comma != std::string_view::npos; list.remove_prefix(std::min(comma + 1, list.size()))) {
    comma = list.find(',');
    product *= parse_integer<std::uint64_t>(trimmed(list.substr(0, comma))).value_or(0);
  }
  return product;
}

// Of an element of one of PyTorch's types; 0 if that is not known.
std::uint64_t bytes_of_type(std::string_view type) {
  constexpr auto sizes = std::to_array<std::pair<std::string_view, std::uint64_t>>({{"Byte", 1},
                                                                                    {"Char", 1},
                                                                                    {"Bool", 1},
                                                                                    {"Float8", 1},
                                                                                    {"Float4", 1},
                                                                                    {"Half", 2},
                                                                                    {"BFloat16", 2},
                                                                                    {"Short", 2},
                                                                                    {"UInt16", 2},
                                                                                    {"Float", 4},
                                                                                    {"Int", 4},
                                                                                    {"UInt32", 4},
                                                                                    {"ComplexHalf", 4},
                                                                                    {"Double", 8},
                                                                                    {"Long", 8},
                                                                                    {"UInt64", 8},
                                                                                    {"ComplexFloat", 8},
                                                                                    {"ComplexDouble", 16}});
  const auto* const found = std::ranges::find_if(sizes, [&](const auto& one) { return type.starts_with(one.first); });
  return found == sizes.end() ? 0 : found->second;
}

// The trace has no root. What PyTorch has coalesced may be messages, in which not all of the group take part.
Collective kind_of_collective(std::string_view name) {
  std::string plain = lower_case(name);
  std::erase(plain, '_');
  const auto is = [&](auto... starts) { return (plain.starts_with(starts) || ...); };
  if (is("allreduce", "barrier")) return Collective::all_reduce;
  if (is("allgather", "reducescatter")) return Collective::all_to_all;
  return is("alltoall", "broadcast", "reduce", "gather", "scatter") ? Collective::loose : Collective::other;
}

void add_communication(std::string_view arguments, std::string_view name, GpuLink& link) {
  const std::string_view group = value_of(arguments, R"("Process Group Name")");
  std::string ranks(value_of(arguments, R"("Process Group Ranks")"));
  std::erase_if(ranks, is_blank);
  const std::uint64_t elements = std::max(number_of(arguments, R"("In msg nelems")").value_or(0),
                                          number_of(arguments, R"("Out msg nelems")").value_or(0));
  GpuCollective& collective = link.collective.emplace(GpuCollective{
      kind_of_collective(name),
      group.empty() && ranks.empty() ? no_communicator : communicator_named(ranks.append("/").append(group)),
      elements * bytes_of_type(value_of(arguments, R"("dtype")")),
      {parse_integer<std::uint32_t>(value_of(arguments, R"("Group size")")).value_or(0)}});
  if (const auto sequence = number_of(arguments, R"("Seq")"))
    collective.tag.sequence = static_cast<std::uint32_t>(*sequence + 1);
  const bool sends = name == "send";
  if (const auto peer = parse_rank(value_of(arguments, sends ? R"("Dst Rank")" : R"("Src Rank")"));
      peer && (sends || name == "recv")) {
    link.operation = sends ? Operation::send : Operation::receive;
    link.peer = *peer;
  } else if (collective.kind == Collective::other) {
    collective = {.bytes = collective.bytes};
  }
}

}  // namespace

std::optional<GpuLink> link_of_call(std::string_view arguments) {
  const std::size_t at = arguments.find(R"("correlation)");
  if (at == std::string_view::npos) return std::nullopt;
  const std::string_view rest = arguments.substr(at);
  const auto correlation = number_of(rest, rest.substr(0, rest.find('"', 1) + 1));
  return correlation ? std::optional(GpuLink{correlation}) : std::nullopt;
}

std::optional<GpuLink> link_of_gpu_work(std::string_view arguments) {
  GpuLink link = link_of_call(arguments).value_or(GpuLink{});
  const std::string_view grid = value_of(arguments, R"("grid")");
  link.size = grid.empty() ? number_of(arguments, R"("bytes")").value_or(0)
                           : product_of(grid) * product_of(value_of(arguments, R"("block")"));
  if (const std::string_view name = value_of(arguments, R"("Collective name")"); !name.empty())
    add_communication(arguments, name, link);
  return link.correlation || link.size > 0 || link.collective ? std::optional(link) : std::nullopt;
}

}  // namespace ranksight::chrome
