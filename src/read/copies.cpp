#include "read/copies.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/text.hpp"

namespace ranksight {
namespace {

constexpr Flaw copied_file{"copied_file", "file", "passed over for holding the same as another"};
constexpr std::size_t compared_piece = std::size_t{256} * 1024;

std::string_view next_piece(ByteStream& stream, std::string& buffer) {
  buffer.resize(compared_piece);
  return {buffer.data(), stream.read(buffer)};
}

// Whether `whole` has all the bytes of `part`, and is no worse off.
bool holds_all_of(const Input& whole, const Input& part) {
  const std::shared_ptr<ByteStream> whole_stream = whole.stream();
  const std::shared_ptr<ByteStream> part_stream = part.stream();
  std::string whole_buffer;
  std::string part_buffer;
  for (;;) {
    const std::string_view of_whole = next_piece(*whole_stream, whole_buffer);
    const std::string_view of_part = next_piece(*part_stream, part_buffer);
    if (!of_whole.starts_with(of_part)) return false;
    if (of_part.size() < of_whole.size()) return true;
    if (of_part.empty()) return whole_stream->damage().empty() || !part_stream->damage().empty();
  }
}

std::uint64_t content_hash(const Input& input) {
  const std::shared_ptr<ByteStream> stream = input.stream();
  std::string buffer;
  std::uint64_t hash = 0;
  for (std::string_view piece; !(piece = next_piece(*stream, buffer)).empty();) hash = hash_bytes(piece, hash);
  return hash;
}

class CopyFinder {
 public:
  CopyFinder(std::span<const Input> inputs, OwnerInName owner_in_name)
      : inputs_(inputs), owner_in_name_(owner_in_name) {}

  std::vector<Copy> find() {
    for (const Group& group : groups_by([](const Input& input) { return without_compression_suffix(input.path()); }))
      compare_namesakes(group);
    for (const Group& group : groups_by([](const Input& input) { return input.head_hash(); })) compare_contents(group);
    std::vector<Copy> copies;
    copies.reserve(originals_.size());
    for (auto [copy, original] : originals_) {
      while (originals_.contains(original)) original = originals_.at(original);
      copies.push_back({copy, original});
    }
    return copies;
  }

 private:
  using Group = std::vector<std::size_t>;

  // Those of two or more. In each, the file that is best kept comes first: a plain one, then one with a short name.
  template <class KeyOf>
  std::vector<Group> groups_by(KeyOf key_of) const {
    std::map<decltype(key_of(inputs_.front())), Group> by_key;
    for (std::size_t at = 0; at < inputs_.size(); ++at) {
      if (!inputs_[at].is_pipe() && !originals_.contains(at)) by_key[key_of(inputs_[at])].push_back(at);
    }
    std::vector<Group> groups;
    for (auto& [key, group] : by_key) {
      if (group.size() < 2) continue;
      std::ranges::stable_sort(group, {}, [&](std::size_t at) {
        return std::pair(!inputs_[at].is_plain(), file_name(inputs_[at].path()).size());
      });
      groups.push_back(std::move(group));
    }
    return groups;
  }

  void compare_namesakes(const Group& group) {
    std::size_t kept = group.front();
    for (const std::size_t other : std::span(group).subspan(1)) {
      if (holds_all_of(inputs_[kept], inputs_[other])) {
        originals_[other] = kept;
      } else if (holds_all_of(inputs_[other], inputs_[kept])) {
        originals_[std::exchange(kept, other)] = other;
      }
    }
  }

  void compare_contents(Group group) {
    std::map<std::size_t, std::string> owners;
    std::set<std::string> distinct;
    for (const std::size_t at : group) distinct.insert(owners[at] = owner_in_name_ ? owner_in_name_(inputs_[at]) : "");
    if (distinct.size() == group.size() && !distinct.contains("")) return;
    std::ranges::stable_partition(group, [&](std::size_t at) { return !owners[at].empty(); });
    std::vector<std::uint64_t> hashes(group.size());
    parallel_for(group.size(), [&](std::size_t at) { hashes[at] = content_hash(inputs_[group[at]]); });
    std::map<std::pair<std::uint64_t, std::string>, std::size_t> firsts;
    for (std::size_t at = 0; at < group.size(); ++at) {
      const std::size_t file = group[at];
      const std::size_t first = firsts.try_emplace({hashes[at], owners[file]}, file).first->second;
      firsts.try_emplace({hashes[at], ""}, file);  // a file without an owner is a copy of anybody's
      if (first != file) originals_[file] = first;
    }
  }

  std::span<const Input> inputs_;
  OwnerInName owner_in_name_;
  std::map<std::size_t, std::size_t> originals_;  // of each copy
};

}  // namespace

std::vector<Copy> find_copies(std::span<const Input> inputs, OwnerInName owner_in_name) {
  return CopyFinder(inputs, owner_in_name).find();
}

std::vector<Input> without_copies(std::span<const Input> inputs, std::span<const Copy> copies,
                                  Diagnostics& diagnostics) {
  std::vector<bool> is_copy(inputs.size());
  for (const auto& [copy, original] : copies) {
    is_copy[copy] = true;
    diagnostics.note(copied_file,
                     {copy, 0, fmt::format("{}, a copy of {}", inputs[copy].name(), inputs[original].name())});
  }
  std::vector<Input> kept;
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    if (!is_copy[at]) kept.push_back(inputs[at]);
  }
  return kept;
}

}  // namespace ranksight
