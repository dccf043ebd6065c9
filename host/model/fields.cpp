// SPDX-License-Identifier: BSD-3-Clause
#include "model/fields.hpp"

namespace clsweep {

void append_field(Json& object, std::string_view name, Json value) {
  if (object.is_null()) {
    object = Json::object();
  }
  if (!value.is_null()) {
    object.get_ref<Json::object_t&>().emplace_back(name, std::move(value));
  }
}

const Json* find_field(const Json& object, std::string_view name) {
  if (object.is_object()) {
    for (const auto& [key, value] : object.get_ref<const Json::object_t&>()) {
      if (key == name) {
        return value.is_null() ? nullptr : &value;
      }
    }
  }
  return nullptr;
}

}  // namespace clsweep
