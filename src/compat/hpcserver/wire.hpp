// The protocol's big-endian numbers on a connection.
#pragma once

#include <stdexcept>

#include "base/bytes.hpp"
#include "base/file.hpp"

namespace ranksight::hpcserver {

class HungUp : public std::runtime_error {
 public:
  HungUp() : std::runtime_error("the client has closed the connection.") {}
};

template <class Number>
void put_big(Number number, std::string& bytes) {
  ByteWriter(bytes).little(load_big<Number>(reinterpret_cast<const char*>(&number)));
}

// Each function may throw HungUp.
class Connection {
 public:
  // Waits for a client.
  explicit Connection(const File& listener);

  std::string take(std::size_t size) const;

  template <class Number>
  Number take() const {
    return load_big<Number>(take(sizeof(Number)).data());
  }

  void send(std::string_view bytes) const;

 private:
  File socket_;
};

}  // namespace ranksight::hpcserver
