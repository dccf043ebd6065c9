// SPDX-License-Identifier: BSD-3-Clause
#include "model/json.hpp"

#include <fmt/ranges.h>

#include "support/hash.hpp"

namespace clsweep {
namespace {

constexpr int max_json_depth = 32;

void require_known_schema(const Json& document) {
  if (const int found = field<int>(document, "schema"); found != schema) {
    refuse("found schema {}, expected {}; a later clsweep may read it", found, schema);
  }
}

/// Limits the depth, because copying and printing a document recurse.
Json parse_object(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    if (depth > max_json_depth) {
      refuse("found JSON nested more than {} deep", max_json_depth);
    }
    return true;
  };
  try {
    Json document = Json::parse(text, limit_depth);
    if (!document.is_object()) {
      refuse("found a JSON {}, expected an object", document.type_name());
    }
    return document;
  } catch (const Json::exception& error) {
    refuse("{}", error.what());
  }
}

}  // namespace

std::string to_text(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json parse_document(std::string_view text) {
  Json document = parse_object(text);
  require_known_schema(document);
  return document;
}

void write_with_checksum(const fs::path& path, Json document) {
  document["schema"] = schema;
  document["checksum"] = hash_of(to_text(document));
  write_file(path, to_text(document) + '\n');
}

std::optional<Json> read_with_checksum(const fs::path& path) {
  if (!fs::exists(path)) {
    return std::nullopt;
  }
  Json document;
  try {
    document = parse_object(read_file(path));
    const auto checksum = field<std::string>(document, "checksum");
    document.erase("checksum");
    if (checksum != hash_of(to_text(document))) {
      refuse("its checksum does not match");
    }
  } catch (const Refusal& damage) {
    note("{} is damaged and will be redone: {}", path.string(), damage.what());
    return std::nullopt;
  }
  naming_file(path.string(), [&] { require_known_schema(document); });
  return document;
}

void allow_only(const Json& object, std::initializer_list<std::string_view> known) {
  if (!object.is_object()) {
    refuse("found {:.60}, expected an object", to_text(object));
  }
  for (const auto& entry : object.items()) {
    if (std::find(known.begin(), known.end(), entry.key()) == known.end()) {
      refuse("found the field \"{}\", expected one of {}", entry.key(), fmt::join(known, ", "));
    }
  }
}

}  // namespace clsweep
