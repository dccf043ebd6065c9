// SPDX-License-Identifier: LGPL-2.1-only
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "arrays/array.hpp"
#include "support/files.hpp"

namespace clsweep {

/// Reads an HDF5 file through the machine's library, which is loaded only now. Objects go by their
/// paths, as in "/Problem/A". Nothing is ever closed, so this is for a child process that ends
/// soon.
class Hdf5File {
 public:
  /// Messages call the file `name`.
  Hdf5File(std::string name, const fs::path& path);

  bool exists(const std::string& path) const;
  bool is_group(const std::string& path) const;
  std::vector<std::string> members(const std::string& group) const;

  /// Empty if there is no such attribute.
  std::string text_attribute(const std::string& path, const char* attribute) const;
  std::optional<std::int64_t> integer_attribute(const std::string& path,
                                                const char* attribute) const;

  Shape shape(const std::string& dataset) const;
  bool is_compound(const std::string& dataset) const;

  /// The caller has checked that the dataset fits the memory.
  std::vector<double> values(const std::string& dataset) const;
  std::vector<std::int32_t> indices(const std::string& dataset) const;

  /// The number of elements.
  std::int64_t size(const std::string& dataset) const;

 private:
  using Id = std::int64_t;

  void* symbol(const char* name) const;

  /// Calls the library's function of that name, whose prototype the arguments must match.
  template <typename Result, typename... Arguments>
  Result call(const char* function, Arguments... arguments) const;

  /// The same, but refuses the file if the function fails.
  template <typename Result, typename... Arguments>
  Result checked(const char* function, Arguments... arguments) const;

  Id open(const std::string& path) const;
  std::optional<Id> open_attribute(const std::string& path, const char* attribute) const;

  template <typename T>
  std::vector<T> read(const std::string& dataset, const char* type) const;

  std::string name_;
  void* library_ = nullptr;
  Id file_ = -1;
};

}  // namespace clsweep
