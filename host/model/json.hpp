// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "support/error.hpp"
#include "support/files.hpp"

namespace clsweep {

using Json = nlohmann::ordered_json;

/// The number that every stored format carries.
inline constexpr int schema = 1;

/// Bytes that are not UTF-8, as in some file names and compiler logs, become U+FFFD.
std::string to_text(const Json& value, int indent = -1);

/// Refuses text that is not a JSON object of a schema that this version knows.
Json parse_document(std::string_view text);

/// Writes `document` atomically, with its schema and a checksum.
void write_with_checksum(const fs::path& path, Json document);

/// Nothing if the file is missing or damaged; damage is reported. Refuses a later version's file.
std::optional<Json> read_with_checksum(const fs::path& path);

/// Refuses any other field. A misspelt one would otherwise be ignored.
void allow_only(const Json& object, std::initializer_list<std::string_view> known);

/// Refuses, by name, a field that is missing or of another type.
template <typename T>
T field(const Json& object, const std::string& name) {
  if (!object.contains(name)) {
    refuse("found {:.60}, expected the field \"{}\" in it", to_text(object), name);
  }
  try {
    return object[name].get<T>();
  } catch (const Json::exception& error) {
    refuse("the field \"{}\" holds {:.60}: {}", name, to_text(object[name]), error.what());
  }
}

template <typename T>
T field_or(const Json& object, const std::string& name, T fallback) {
  return object.contains(name) && !object[name].is_null() ? field<T>(object, name) : fallback;
}

}  // namespace clsweep
