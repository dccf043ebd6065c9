// SPDX-License-Identifier: BSD-3-Clause
#include "model/json.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "model/json_builder.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

void require_known_schema(const Json& document, int latest) {
  if (const int found = field<int>(document, "schema"); found < 1 || found > latest) {
    refuse("found schema {}, expected {}; a later clsweep may read it", found, latest);
  }
}

/// The checksum covers the compact text of the other keys, which is how the file starts unless
/// somebody has formatted it.
bool checksum_holds(const std::string& checksum, std::string text, const Json& others) {
  const std::string end = fmt::format(",\"checksum\":\"{}\"}}\n", checksum);
  text.resize(text.ends_with(end) ? text.size() - end.size() : 0);
  return checksum == hash_of(text + '}') || checksum == hash_of(to_text(others));
}

void unpack(Json& value) {
  if (value.is_binary()) {
    value = Json::from_msgpack(value.get_binary());
  } else if (value.is_structured()) {
    std::ranges::for_each(value, unpack);
  }
}

}  // namespace

std::string to_text(Json value, int indent) {
  unpack(value);
  return value.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string to_msgpack(const Json& value) {
  std::string bytes;
  Json::to_msgpack(value, bytes);
  return bytes;
}

void pack(Json& object) {
  if (object.is_object()) {
    const std::string bytes = to_msgpack(object);
    object = Json::binary({bytes.begin(), bytes.end()}, 0);
  }
}

Json parse_object(std::string_view text) {
  JsonBuilder builder;
  Json::sax_parse(text, &builder);
  Json document = builder.take();
  if (!document.is_object()) {
    refuse("found a JSON {}, expected an object", document.type_name());
  }
  return document;
}

Json parse_document(std::string_view text) {
  Json document = parse_object(text);
  require_known_schema(document, schema);
  return document;
}

void write_with_checksum(const fs::path& path, Json document, int version) {
  document["schema"] = version;
  document["checksum"] = hash_of(to_text(document));
  write_file(path, to_text(document) + '\n');
}

std::optional<Json> read_with_checksum(const fs::path& path, int latest) {
  if (!fs::exists(path)) {
    return std::nullopt;
  }
  Json document;
  try {
    std::string text = read_file(path);
    document = parse_object(text);
    const auto checksum = field<std::string>(document, "checksum");
    document.erase("checksum");
    if (!checksum_holds(checksum, std::move(text), document)) {
      refuse("its checksum does not match");
    }
  } catch (const Refusal& damage) {
    note("{} is damaged, and is left out until a sweep makes it again: {}", path.string(),
         damage.what());
    return std::nullopt;
  }
  naming_file(path.string(), [&] { require_known_schema(document, latest); });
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
