// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "model/json.hpp"

namespace clsweep {

/// Converts a struct to and from a JSON object, with a key for each listed member.
#define CLSWEEP_FIELDS(...)                       \
  template <typename Visit>                       \
  void with_fields(Visit visit) {                 \
    visit(FieldNames{#__VA_ARGS__}, __VA_ARGS__); \
  }

struct FieldNames {
  std::string_view rest;

  std::string_view next() {
    const std::string_view name = rest.substr(0, rest.find(','));
    rest.remove_prefix(std::min(name.size() + 2, rest.size()));
    return name;
  }
};

template <typename T>
concept HasFields = requires(T value) {
  value.with_fields([](auto&&...) {});
};

/// A truth value that is written to JSON only if it is true.
struct Flag {
  Flag(bool truth = false) : value(truth) {}
  operator bool() const { return value; }
  bool value;
};

/// Adds a key that `object` does not have yet, unless the value is null.
void append_field(Json& object, std::string_view name, Json value);

/// Returns the key's value, or a null pointer if the key is missing or its value is null.
const Json* find_field(const Json& object, std::string_view name);

inline void from_json(const Json& json, Flag& flag) {
  flag = json.get<bool>();
}

/// Writes one member. An empty optional, an empty list and a false flag get no key.
template <typename T>
void write_field(Json& object, std::string_view name, const T& member) {
  if constexpr (std::is_same_v<T, Flag>) {
    append_field(object, name, member ? Json(true) : Json());
  } else if constexpr (requires { member.has_value(); }) {
    append_field(object, name, member ? Json(*member) : Json());
  } else if constexpr (requires { member.capacity(); } && !std::is_same_v<T, std::string>) {
    append_field(object, name, member.empty() ? Json() : Json(member));
  } else {
    append_field(object, name, member);
  }
}

/// Reads one member, which keeps its value if the key is missing.
template <typename T>
void read_field(const Json& object, std::string_view name, T& member) {
  if (const Json* found = find_field(object, name)) {
    if constexpr (requires { member.has_value(); }) {
      member = found->get<typename T::value_type>();
    } else {
      member = found->get<T>();
    }
  }
}

/// Appends a struct's keys to `json`, so that several structs can make one flat object.
template <HasFields T>
void to_json(Json& json, const T& value) {
  const_cast<T&>(value).with_fields([&](FieldNames names, const auto&... members) {
    (write_field(json, names.next(), members), ...);
  });
}

template <HasFields T>
void from_json(const Json& json, T& value) {
  value.with_fields(
      [&](FieldNames names, auto&... members) { (read_field(json, names.next(), members), ...); });
}

}  // namespace clsweep
