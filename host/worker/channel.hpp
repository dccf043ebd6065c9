// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <optional>

#include "model/json.hpp"
#include "support/descriptor.hpp"

namespace clsweep {

/// Carries messages between the host and a worker, over a socket. The messages are CBOR rather than
/// JSON text, because file names need not be UTF-8.
class Channel {
 public:
  /// A worker inherits its end of the socket as this descriptor.
  static constexpr int worker_descriptor = 3;

  explicit Channel(Descriptor socket) : socket_(std::move(socket)) {}

  /// A message to a process that has gone is dropped, and the next receive() shows the loss.
  void send(const Json& message) const;

  /// Gives no message if the other process has gone or sent garbage.
  std::optional<Json> receive() const;

  /// Returns whether a message arrives within `seconds`.
  bool wait(double seconds) const;

  void wait_until_closed() const;

 private:
  bool read_exactly(void* destination, std::size_t bytes) const;

  Descriptor socket_;
};

}  // namespace clsweep
