// Python's pickles as plain data. Nothing in one is ever looked up or called.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"

namespace ranksight::flight_recorder {

// The pickle names a class or a function, or calls one.
class PickledCode : public Malformed {
 public:
  using Malformed::Malformed;
};

// Numbers, texts, lists, tuples and dictionaries, in protocols 2 to 5. Throws Malformed on anything else.
class Pickle {
 public:
  class Value;

  // `bytes` must outlive it. Throws std::length_error if its values need more than about `memory` bytes.
  Pickle(std::string_view bytes, std::uint64_t memory);

  Value root();

 private:
  enum class Kind : std::uint8_t { other, integer, real, text, list, dictionary };

  struct Item {
    Kind kind = Kind::other;
    std::uint32_t size = 0;  // of a text
    std::uint64_t bits = 0;  // the number, where the text begins, or the container's first run
  };

  // A container is filled in batches, also after others have come to refer to it.
  struct Run {
    std::size_t begin = 0;
    std::size_t end = 0;
    std::size_t next = 0;  // 0 for none
    std::size_t last = 0;  // in a container's first run
  };

  class Machine;

  // A few bytes can refer to a large value again and again, or a value to itself, so reading has a budget.
  void charge(std::size_t work) {
    if (work > budget_) throw Malformed("it repeats its values too often");
    budget_ -= work;
  }

  std::string_view bytes_;
  std::uint64_t budget_;
  std::vector<Item> items_;
  std::vector<Run> runs_;
  Item root_;
};

// Asked for another kind than its own, a value gives nothing. A tuple is a list, and a boolean an integer.
class Pickle::Value {
 public:
  Value(Pickle& pickle, const Item& item) : pickle_(&pickle), item_(item) {}

  std::optional<std::int64_t> integer() const {
    return item_.kind == Kind::integer ? std::optional(static_cast<std::int64_t>(item_.bits)) : std::nullopt;
  }
  std::optional<double> real() const {
    if (item_.kind == Kind::integer) return static_cast<double>(*integer());
    return item_.kind == Kind::real ? std::optional(std::bit_cast<double>(item_.bits)) : std::nullopt;
  }
  std::string_view text() const {
    if (item_.kind != Kind::text) return {};
    pickle_->charge(item_.size / 16);
    return pickle_->bytes_.substr(item_.bits, item_.size);
  }

  template <class Visit>
  void for_each_item(Visit visit) const {
    if (item_.kind == Kind::list) walk(1, [&](const Item* at) { visit(Value(*pickle_, *at)); });
  }

  template <class Visit>
  void for_each_field(Visit visit) const {
    if (item_.kind == Kind::dictionary)
      walk(2, [&](const Item* at) { visit(Value(*pickle_, at[0]).text(), Value(*pickle_, at[1])); });
  }

 private:
  template <class Visit>
  void walk(std::size_t stride, Visit visit) const {
    for (std::size_t next = item_.bits; next != 0; next = pickle_->runs_[next].next) {
      const Run& run = pickle_->runs_[next];
      pickle_->charge(1 + run.end - run.begin);
      for (std::size_t at = run.begin; at < run.end; at += stride) visit(&pickle_->items_[at]);
    }
  }

  Pickle* pickle_;
  Item item_;
};

inline Pickle::Value Pickle::root() { return {*this, root_}; }

}  // namespace ranksight::flight_recorder
