// The protocol's big-endian numbers on a connection.
#pragma once

#include <stdexcept>

#include "apps/compat/hpcserver/reception.hpp"
#include "base/bytes.hpp"

namespace ranksight::hpcserver {

class HungUp : public std::runtime_error {
 public:
  HungUp() : std::runtime_error("the client has closed the connection.") {}
};

template <class Number>
void put_big(Number number, std::string& bytes) {
  ByteWriter(bytes).little(load_big<Number>(reinterpret_cast<const char*>(&number)));
}

// Each function may throw HungUp or Superseded.
class Connection {
 public:
  Connection(Caller caller, Reception& reception) : caller_(std::move(caller)), reception_(reception) {}

  std::string take(std::size_t size);

  template <class Number>
  Number take() {
    return load_big<Number>(take(sizeof(Number)).data());
  }

  void send(std::string_view bytes) const;

 private:
  Caller caller_;
  Reception& reception_;
};

}  // namespace ranksight::hpcserver
