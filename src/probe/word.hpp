#pragma once

#include <cstdint>
#include <type_traits>

namespace ranksight::probe {

// Every argument of an MPI routine is a pointer or an integer, which Linux's calling conventions pass alike, each in a
// register or stack slot of its own. So arguments are handed on as words, and words to spare do no harm.
using Word = std::uintptr_t;

template <class Value>
Value from_word(Word word) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Value>(word);  // NOLINT(performance-no-int-to-ptr): arguments come as words
  } else {
    return static_cast<Value>(word);
  }
}

template <class Value>
Word to_word(Value value) {
  if constexpr (std::is_pointer_v<Value>) {
    return reinterpret_cast<Word>(value);
  } else {
    return static_cast<Word>(value);
  }
}

}  // namespace ranksight::probe
