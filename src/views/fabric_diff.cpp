#include <fmt/format.h>

#include <cmath>

#include "base/host_list.hpp"
#include "base/units.hpp"
#include "render/text_table.hpp"
#include "views/fabric.hpp"

namespace ranksight {
namespace {

Cell bandwidth_change_cell(const BandwidthChange& change) {
  const double relative = change.relative();
  if (std::isnan(relative)) return std::string();
  return {fmt::format("{:+.1f}%", 100 * relative), relative < -0.1 ? Ink::red : Ink::plain};
}

void print_host_changes(const FabricDiff& diff, std::size_t most, Page& page) {
  page.heading("Hosts", "greatest loss first, by their mean MiB/s with the others");
  TextTable table({{"Host", ColumnKind::name},
                   {"Rank"},
                   {"Send before"},
                   {"After"},
                   {"Change"},
                   {"Receive before"},
                   {"After"},
                   {"Change"}});
  for (const auto& [endpoint, send, recv] : std::span(diff.hosts).first(std::min(most, diff.hosts.size()))) {
    table.add({endpoint.host, std::to_string(endpoint.rank), bandwidth_number(send.before),
               bandwidth_number(send.after), bandwidth_change_cell(send), bandwidth_number(recv.before),
               bandwidth_number(recv.after), bandwidth_change_cell(recv)});
  }
  table.print(page);
  page.note_rows_left_out(most, diff.hosts.size(), "host");
}

void print_pair_changes(const FabricDiff& diff, std::size_t most, Page& page) {
  if (diff.pairs.empty()) return;
  page.heading("Pairs", "each sender's greatest loss, in MiB/s");
  TextTable table({{"From", ColumnKind::name}, {"To", ColumnKind::name}, {"Before"}, {"After"}, {"Change"}});
  for (const auto& [from, to, change] : std::span(diff.pairs).first(std::min(most, diff.pairs.size()))) {
    table.add({from.host, to.host, bandwidth_number(change.before), bandwidth_number(change.after),
               bandwidth_change_cell(change)});
  }
  table.print(page);
  page.note_rows_left_out(most, diff.pairs.size(), "sender");
}

void describe_bandwidth_change(Fields& fields, std::string_view name, const BandwidthChange& change) {
  fields.begin_group(name);
  fields.field("before", change.before);
  fields.field("after", change.after);
  fields.field("change", change.after - change.before);
  fields.end_group();
}

}  // namespace

std::string fabric_change_sentence(const FabricDiff& diff) {
  const double change = diff.worst_change();
  if (std::isnan(change)) return "The two tests have no bandwidth to compare.";
  if (change == 0) return "The harmonic mean of the bandwidth is the same.";
  const bool of_send = diff.harmonic_mean(Direction::send).relative() == change;
  const BandwidthChange means = diff.harmonic_mean(of_send ? Direction::send : Direction::recv);
  return fmt::format("AFTER has {} {} bandwidth: it {} at a harmonic mean of {} MiB/s instead of {}.",
                     percent_text(std::abs(change)), change < 0 ? "less" : "more", of_send ? "sends" : "receives",
                     bandwidth_number(means.after), bandwidth_number(means.before));
}

Answer fabric_diff_answer(const FabricDiff& diff, const Top& top) {
  const Table hosts = table_of(diff.hosts, top.in_data(), [](Fields& fields, const HostChange& host) {
    fields.field("host", host.endpoint.host);
    fields.field("rank", host.endpoint.rank);
    describe_bandwidth_change(fields, "send", host.send);
    describe_bandwidth_change(fields, "recv", host.recv);
  });
  const auto text = [&](Page& page) {
    page.paragraph(fabric_change_sentence(diff), Ink::bold);
    if (!diff.only_before.empty()) page.note("Left out, as only BEFORE has them: " + host_list(diff.only_before));
    if (!diff.only_after.empty()) page.note("Left out, as only AFTER has them: " + host_list(diff.only_after));
    print_host_changes(diff, top.in_text(8), page);
    print_pair_changes(diff, top.in_text(5), page);
  };
  const auto json = [&, hosts](JsonWriter& out) {
    out.field("span_change_ns", {});
    out.table("rows", {});
    for (const Direction direction : directions) {
      out.begin_group(name_of(direction));
      for (const auto& [name, figures] : {std::pair("before", &diff.before), {"after", &diff.after}}) {
        out.begin_group(name);
        describe_figures(out, figures->at(raw(direction)));
        out.end_group();
      }
      out.end_group();
    }
    out.table("hosts", hosts);
    out.table("pairs", table_of(diff.pairs, top.in_data(), [](Fields& fields, const PairChange& pair) {
                fields.field("from_host", pair.from.host);
                fields.field("to_host", pair.to.host);
                describe_bandwidth_change(fields, "send", pair.bandwidth);
              }));
    out.field("only_before", diff.only_before);
    out.field("only_after", diff.only_after);
  };
  return {text, json, hosts};
}

}  // namespace ranksight
