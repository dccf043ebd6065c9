// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "support/error.hpp"
#include "support/files.hpp"

namespace clsweep {

using Json = nlohmann::ordered_json;

/// The version of every stored format but records and finals, which state their own.
inline constexpr int schema = 1;

/// Serializes a value. Bytes that are not UTF-8, as in some file names and logs, become U+FFFD.
std::string to_text(Json value, int indent = -1);

std::string to_msgpack(const Json& value);

/// Turns an object into one node, which is an extension in MessagePack. to_text() shows the object.
void pack(Json& object);

/// Refuses text that is not a JSON object.
Json parse_object(std::string_view text);

/// Refuses text that is not a JSON object of a schema that this version knows.
Json parse_document(std::string_view text);

/// Writes `document` atomically, with its schema and a checksum.
void write_with_checksum(const fs::path& path, Json document, int version = schema);

/// Returns nothing for a missing or damaged file, and reports damage. Refuses a later schema.
std::optional<Json> read_with_checksum(const fs::path& path, int latest = schema);

/// Refuses a field that is not `known`, since a misspelt field would otherwise be ignored.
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
