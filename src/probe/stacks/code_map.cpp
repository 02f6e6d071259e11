#include "probe/stacks/code_map.hpp"

#include <elf.h>

#include <charconv>

#include "probe/journal/launch.hpp"

namespace ranksight::probe {
namespace {

// A line of /proc/self/maps.
struct Mapping {
  Address begin = 0;
  Address end = 0;
  bool is_code = false;
  Address offset = 0;
  std::string_view path{};

  static Mapping of(std::string_view line) {
    const auto word = [&](char separator) {
      const std::string_view first = line.substr(0, line.find(separator));
      line.remove_prefix(std::min(line.size(), line.find_first_not_of(separator, first.size())));
      return first;
    };
    const auto number = [&](char separator) {
      const std::string_view digits = word(separator);
      Address value = 0;
      std::from_chars(digits.data(), digits.data() + digits.size(), value, 16);
      return value;
    };
    Mapping mapping{number('-'), number(' '), word(' ').find('x') != std::string_view::npos, number(' ')};
    word(' ');
    word(' ');
    mapping.path = line;
    return mapping;
  }
};

// `start` is where the file's first byte is mapped.
void describe_from_headers(Address start, SafeMemory& memory, CodeRange& range) {
  constexpr std::size_t most_notes = 4096;
  const auto header = memory.get<Elf64_Ehdr>(start);
  if (std::memcmp(&header.e_ident, ELFMAG, SELFMAG) != 0) {
    range.path.clear();
    return;
  }
  const auto segment_at = [&](std::size_t at) {
    return memory.get<Elf64_Phdr>(start + header.e_phoff + at * sizeof(Elf64_Phdr));
  };
  for (std::size_t at = header.e_phnum; at-- > 0;) {
    if (const Elf64_Phdr segment = segment_at(at); segment.p_type == PT_LOAD)
      range.bias = start + segment.p_offset - segment.p_vaddr;
  }
  for (std::size_t at = 0; at < header.e_phnum; ++at) {
    const Elf64_Phdr segment = segment_at(at);
    if (segment.p_type == PT_GNU_EH_FRAME) range.frame_index = range.bias + segment.p_vaddr;
    if (segment.p_type == PT_NOTE && range.build_id.empty())
      range.build_id = build_id_among(memory.text(range.bias + segment.p_vaddr, std::min(segment.p_memsz, most_notes)));
  }
  if (range.build_id.empty()) range.build_id = stamp_of(range.path);
}

}  // namespace

const CodeRange* CodeMap::known(Address address) const {
  const auto found =
      std::ranges::find_if(current_, [&](const CodeRange* one) { return address >= one->begin && address < one->end; });
  return found == current_.end() ? nullptr : *found;
}

void CodeMap::add_from_kernel(Address address, SafeMemory& memory) {
  const auto own_code = reinterpret_cast<Address>(describe_from_headers);
  const std::string text = text_of("/proc/thread-self/maps");
  Mapping first_of_file;
  CodeRange range;
  for (std::string_view rest = text; !rest.empty();
       rest.remove_prefix(std::min(rest.size() - 1, rest.find('\n')) + 1)) {
    const Mapping mapping = Mapping::of(rest.substr(0, rest.find('\n')));
    // With lld, the code can begin within the file's first page too.
    if (mapping.offset == 0 && !mapping.path.empty() && (mapping.path != first_of_file.path || !mapping.is_code))
      first_of_file = mapping;
    if (own_code >= mapping.begin && own_code < mapping.end)
      own_folder_ = mapping.path.substr(0, mapping.path.rfind('/') + 1);
    if (!mapping.is_code || address < mapping.begin || address >= mapping.end) continue;
    range = {mapping.begin, mapping.end};
    if (mapping.path != first_of_file.path || mapping.path.empty()) continue;
    range.path = mapping.path;
    describe_from_headers(first_of_file.begin, memory, range);
  }
  if (range.end == 0) return;
  range.is_recorders = range.path == own_folder_ + "preload.so" || range.path.starts_with(own_folder_ + "recorder-");
  const auto same = std::ranges::find_if(all_, [&](const CodeRange& one) {
    return one.begin == range.begin && one.end == range.end && one.path == range.path && one.build_id == range.build_id;
  });
  current_.push_back(same == all_.end() ? &all_.emplace_back(std::move(range)) : &*same);
}

const CodeRange* CodeMap::find(Address address, SafeMemory& memory) {
  if (!known(address)) add_from_kernel(address, memory);
  return known(address);
}

}  // namespace ranksight::probe
