// Writes a legacy HPCToolkit database of a shape that is hard on an index.
//
//   generate_hpctoolkit FOLDER RANKS RECORDS CONTEXTS even|bursty
//
// The call tree has a fan of 8, and up to 4096 functions named f0, f1 and so on. A rank stays in a random context for
// four records on average. In a bursty run, 99% of the records lie in the middle 1% of the time.
#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr std::uint64_t epoch = 1'700'000'000'000'000'000;
constexpr std::uint64_t mean_gap = 1'000'000;
constexpr std::uint64_t fan = 8;
constexpr std::uint64_t most_functions = 4096;

struct Shape {
  std::uint64_t ranks;
  std::uint64_t records;  // of one rank
  std::uint64_t contexts;
  bool bursty;

  std::uint64_t gap_after(std::uint64_t record) const {
    if (!bursty) return mean_gap;
    return record < records / 200 || record >= records - records / 200 ? mean_gap * 99 : mean_gap / 99;
  }
};

// NOLINTNEXTLINE(misc-no-recursion): as deep as the tree, which is shallow
void write_context(std::ostream& out, std::uint64_t context, std::uint64_t count) {
  out << R"(<PF i="1" n=")" << context % most_functions << R"("><S i="1" it=")" << context + 1 << R"("/>)";
  for (std::uint64_t child = fan * context + 1; child < std::min(fan * (context + 1) + 1, count); ++child) {
    write_context(out, child, count);
  }
  out << "</PF>\n";
}

void write_experiment(std::ostream& out, const Shape& shape) {
  out << R"(<?xml version="1.0"?><HPCToolkitExperiment version="2.2"><SecCallPathProfile><SecHeader><TraceDBTable>)"
      << R"(<TraceDB i="0" u="1000000000" db-min-time=")" << epoch << R"(" db-max-time=")"
      << epoch + 2 * shape.records * mean_gap << R"("/></TraceDBTable><ProcedureTable>)";
  for (std::uint64_t function = 0; function < std::min(shape.contexts, most_functions); ++function) {
    out << R"(<Procedure i=")" << function << R"(" n="f)" << function << "\"/>\n";
  }
  out << "</ProcedureTable></SecHeader><SecCallPathProfileData>\n";
  write_context(out, 0, shape.contexts);
  out << "</SecCallPathProfileData></SecCallPathProfile></HPCToolkitExperiment>\n";
}

void append_big(std::string& bytes, std::uint64_t number, std::size_t size) {
  std::array<char, 8> digits{};
  for (std::size_t at = size; at-- > 0; number >>= 8U) digits[at] = static_cast<char>(number);
  bytes.append(digits.data(), size);
}

void write_traces(std::ostream& out, const Shape& shape) {
  const std::string header = "HPCRUN-trace______01.01b" + std::string(8, '\0');
  std::string bytes;
  append_big(bytes, 1, 4);
  append_big(bytes, shape.ranks, 4);
  for (std::uint64_t rank = 0; rank < shape.ranks; ++rank) {
    append_big(bytes, rank, 4);
    append_big(bytes, 0, 4);
    append_big(bytes, 8 + 16 * shape.ranks + rank * (header.size() + 12 * shape.records), 8);
  }
  out << bytes;
  for (std::uint64_t rank = 0; rank < shape.ranks; ++rank) {
    std::mt19937_64 random(rank);
    bytes = header;
    std::uint64_t context = 0;
    for (std::uint64_t record = 0, slot = epoch; record < shape.records; slot += shape.gap_after(record++)) {
      if (random() % 4 == 0) context = random() % shape.contexts;
      append_big(bytes, slot + random() % (shape.gap_after(record) / 2), 8);
      append_big(bytes, context + 1, 4);
    }
    out << bytes;
  }
  bytes.clear();
  append_big(bytes, 0xFFFFFFFFDEADF00D, 8);
  out << bytes;
}

}  // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() != 5) {
    std::cerr << "usage: generate_hpctoolkit FOLDER RANKS RECORDS CONTEXTS even|bursty\n";
    return 2;
  }
  const std::uint64_t ranks = std::stoull(words[1]);
  const Shape shape{ranks, std::stoull(words[2]) / ranks, std::stoull(words[3]), words[4] == "bursty"};
  std::ofstream experiment(words[0] + "/experiment.xml");
  std::ofstream traces(words[0] + "/experiment.mt", std::ios::binary);
  write_experiment(experiment, shape);
  write_traces(traces, shape);
  return experiment.flush() && traces.flush() ? 0 : 1;
}
