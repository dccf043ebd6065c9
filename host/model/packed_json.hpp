// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <string>

#include "model/json.hpp"

namespace clsweep {

/// Holds a JSON value that is seldom looked into, in a tenth of the memory that its tree needs.
class PackedJson {
 public:
  PackedJson() = default;
  explicit PackedJson(const Json& value) : bytes_(to_msgpack(value)) {}

  Json unpacked() const { return bytes_.empty() ? Json() : from_msgpack(bytes_); }

 private:
  std::string bytes_;
};

inline void to_json(Json& json, const PackedJson& packed) {
  json = packed.unpacked();
}

inline void from_json(const Json& json, PackedJson& packed) {
  packed = PackedJson(json);
}

}  // namespace clsweep
