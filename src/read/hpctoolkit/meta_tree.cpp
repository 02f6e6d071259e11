#include "read/hpctoolkit/meta_tree.hpp"

#include <fmt/format.h>

#include <climits>

#include "base/text.hpp"
#include "model/limits.hpp"
#include "read/hpctoolkit/lines.hpp"

namespace ranksight::hpctoolkit {
namespace {

class TreeWalker {
 public:
  TreeWalker(const DbFile& meta, CallPaths& paths, Diagnostics& diagnostics)
      : meta_(meta), paths_(paths), diagnostics_(diagnostics), visited_(meta.size()), name_budget_(4 * meta.size()) {}

  void walk() {
    const DbArray entries = meta_.array<std::uint16_t>(meta_.section(3), node_size);
    for (std::uint64_t index = 0; index < entries.count; ++index) {
      const FunctionId function = or_unknown([&] { return named(meta_.field(entries[index], 24)); });
      visit(entries[index], paths_.call(CallPaths::Frame::root, function));
    }
    while (!waiting_.empty()) {
      const Children children = waiting_.back();
      waiting_.pop_back();
      try {
        walk_children(children);
      } catch (const Malformed& malformed) {
        note(malformed);
      }
    }
  }

 private:
  static constexpr std::uint64_t node_size = 32;  // and a context has some words after that
  static constexpr unsigned has_function = 1;
  static constexpr unsigned has_line = 2;
  static constexpr unsigned has_address = 4;

  struct Children {
    std::uint64_t begin;
    std::uint64_t size;
    CallPaths::Frame caller;
  };

  // What entry points and contexts have in common.
  void visit(std::uint64_t node, CallPaths::Frame frame) {
    if (visited_[node]) meta_.refuse("its call tree has a cycle, or a branch with two parents");
    visited_[node] = true;
    if (const auto id = meta_.field<std::uint32_t>(node, 16); id != 0) paths_.bind(id, frame);
    if (const std::uint64_t size = meta_.field(node, 0); size > 0) {
      waiting_.push_back({meta_.field(node, 8), size, frame});
    }
  }

  void walk_children(const Children& children) {
    for (std::uint64_t done = 0; done < children.size;) {
      const std::uint64_t node = children.begin + done;
      const std::uint64_t words = meta_.field<std::uint8_t>(node, 23);
      done += node_size + 8 * words;
      if (done > children.size) throw Malformed("a context runs past its list");
      const bool is_called = meta_.field<std::uint8_t>(node, 21) != 0;
      const bool is_function = meta_.field<std::uint8_t>(node, 22) == 0;
      if (is_called || is_function) {
        visit(node, paths_.call(children.caller, or_unknown([&] { return function_of_context(node, words); })));
      } else {
        visit(node, children.caller);
      }
    }
  }

  FunctionId function_of_context(std::uint64_t node, std::uint64_t words) {
    const auto word = [&](std::uint64_t index) {
      if (index >= words) throw Malformed("a context lacks what its flags promise");
      return meta_.field(node, node_size + 8 * index);
    };
    const unsigned flags = meta_.field<std::uint8_t>(node, 20);
    const std::uint64_t function_words = (flags & has_function) != 0 ? 1 : 0;
    if (function_words > 0 && word(0) != 0) return function_at(word(0));
    if ((flags & has_address) == 0) return paths_.function(unknown_function);
    const std::uint64_t address = function_words + ((flags & has_line) != 0 ? 2 : 0);
    return unnamed(word(address), word(address + 1));
  }

  FunctionId function_at(std::uint64_t record) {
    if (const auto found = by_record_.find(record); found != by_record_.end()) return found->second;
    const std::uint64_t name = meta_.field(record, 0);
    const FunctionId function = name != 0 ? named(name) : unnamed(meta_.field(record, 8), meta_.field(record, 16));
    by_record_.emplace(record, function);
    try {
      paths_.locate(function, path_of(meta_.field(record, 24)), meta_.field<std::uint32_t>(record, 32));
    } catch (const Malformed& malformed) {
      note(malformed);
    }
    return function;
  }

  // The budget keeps names that share their bytes from costing more than the file does.
  FunctionId named(std::uint64_t pointer) {
    if (const auto found = by_name_.find(pointer); found != by_name_.end()) return found->second;
    const std::string_view name = meta_.text(pointer, name_limit.most);
    if (name.size() > name_budget_) meta_.refuse("its names overlap");
    name_budget_ -= name.size();
    return by_name_[pointer] = paths_.function(name);
  }

  FunctionId unnamed(std::uint64_t module, std::uint64_t offset) {
    if (module == 0) return paths_.function(unknown_function);
    const std::string_view name = file_name(path_of(module)).substr(0, NAME_MAX);
    return paths_.function(fmt::format("{} {:#x} [{}]", unknown_function, offset, name));
  }

  // Of a module or a source file.
  std::string_view path_of(std::uint64_t record) const {
    return record == 0 ? std::string_view() : meta_.text(meta_.field(record, 8), PATH_MAX);
  }

  template <class Find>
  FunctionId or_unknown(Find find) {
    try {
      return find();
    } catch (const Malformed& malformed) {
      note(malformed);
      return paths_.function(unknown_function);
    }
  }

  void note(const Malformed& malformed) {
    diagnostics_.note(damaged_tree, {.text = fmt::format("{}: {}", meta_.name(), malformed.what())});
  }

  const DbFile& meta_;
  CallPaths& paths_;
  Diagnostics& diagnostics_;
  std::vector<bool> visited_;  // by offset
  std::uint64_t name_budget_;
  std::vector<Children> waiting_;
  IntegerMap<FunctionId> by_record_;
  IntegerMap<FunctionId> by_name_;
};

}  // namespace

void read_meta_tree(const DbFile& meta, CallPaths& paths, Diagnostics& diagnostics) {
  try {
    TreeWalker(meta, paths, diagnostics).walk();
  } catch (const Malformed& malformed) {
    meta.refuse(malformed.what());
  }
}

}  // namespace ranksight::hpctoolkit
