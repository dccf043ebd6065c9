// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <span>
#include <string>
#include <utility>
#include <vector>

#include "model/json.hpp"

namespace clsweep {

/// Takes the events of nlohmann's parser. The library's own builder grows each object key by key,
/// which copies its values again and again, and sets no limit on depth.
class JsonBuilder {
 public:
  Json take() { return std::move(pending_.front().second); }

  bool null() { return add(nullptr); }
  bool boolean(bool value) { return add(value); }
  bool number_integer(std::int64_t value) { return add(value); }
  bool number_unsigned(std::uint64_t value) { return add(value); }
  bool number_float(double value, const std::string& /*text*/) { return add(value); }
  bool string(const std::string& value) { return add(value); }
  bool binary(const Json::binary_t& value) { return add(value); }

  bool key(const std::string& name) {
    key_ = name;
    return true;
  }

  bool start_object(std::size_t /*count*/) { return open(Json::object()); }
  bool start_array(std::size_t /*count*/) { return open(Json::array()); }

  bool end_object() {
    return close<Json::object_t>([](Json::object_t& object, Member& member) {
      object[member.first] = std::move(member.second);
    });
  }

  bool end_array() {
    return close<Json::array_t>(
        [](Json::array_t& array, Member& member) { array.push_back(std::move(member.second)); });
  }

  static bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                          const Json::exception& error) {
    refuse("{}", error.what());
  }

 private:
  using Member = std::pair<std::string, Json>;

  /// Copying and printing a document recurse.
  static constexpr std::size_t most_depth = 32;

  bool add(Json value) {
    pending_.emplace_back(std::exchange(key_, {}), std::move(value));
    return true;
  }

  bool open(Json container) {
    if (starts_.size() == most_depth) {
      refuse("found JSON nested more than {} deep", most_depth);
    }
    starts_.push_back(pending_.size() + 1);
    return add(std::move(container));
  }

  template <typename Container, typename Insert>
  bool close(Insert insert) {
    const std::size_t start = starts_.back();
    auto& container = pending_[start - 1].second.get_ref<Container&>();
    container.reserve(pending_.size() - start);
    for (Member& member : std::span(pending_).subspan(start)) {
      insert(container, member);
    }
    pending_.resize(start);
    starts_.pop_back();
    return true;
  }

  std::vector<Member> pending_;  ///< Each open container, followed by its members so far.
  std::vector<std::size_t> starts_;
  std::string key_;
};

}  // namespace clsweep
