// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/hdf5_file.hpp"

#include <dlfcn.h>

#include <array>

#include "support/error.hpp"

// The build needs no header of HDF5. What is used here has kept its form since version 1.10.

namespace clsweep {
namespace {

constexpr std::int64_t h5_default = 0;  // H5P_DEFAULT, H5S_ALL and H5E_DEFAULT
constexpr unsigned h5_read_only = 0;
constexpr int h5_group = 2;     // H5I_GROUP
constexpr int h5_string = 3;    // H5T_STRING
constexpr int h5_compound = 6;  // H5T_COMPOUND

/// H5G_info_t
struct GroupInfo {
  int storage_type;
  std::uint64_t links;
  std::int64_t largest_creation_order;
  unsigned mounted;
};

/// The versions are those of HDF5 2, 1.14, 1.12 and 1.10. Debian adds "_serial".
void* load_hdf5() {
  for (const char* version : {".320", ".310", ".200", ".103", ""}) {
    for (const char* name : {"libhdf5_serial.so", "libhdf5.so"}) {
      if (void* library = ::dlopen((std::string(name) + version).c_str(), RTLD_NOW | RTLD_LOCAL)) {
        return library;
      }
    }
  }
  return nullptr;
}

}  // namespace

void* Hdf5File::symbol(const char* name) const {
  void* const address = library_ != nullptr ? ::dlsym(library_, name) : nullptr;
  if (address == nullptr) {
    refuse(
        "{}: found a MAT-file of version 7.3 and no HDF5 library to read it, expected HDF5 1.10 or "
        "later (install hdf5-tools, or in MATLAB save the file with -v7)",
        name_);
  }
  return address;
}

template <typename Result, typename... Arguments>
Result Hdf5File::call(const char* function, Arguments... arguments) const {
  return reinterpret_cast<Result (*)(Arguments...)>(symbol(function))(arguments...);
}

template <typename Result, typename... Arguments>
Result Hdf5File::checked(const char* function, Arguments... arguments) const {
  const auto result = call<Result>(function, arguments...);
  if (result < 0) {
    refuse("{}: found truncated or damaged HDF5 data ({} fails), expected an intact file", name_,
           function);
  }
  return result;
}

Hdf5File::Hdf5File(std::string name, const fs::path& path)
    : name_(std::move(name)), library_(load_hdf5()) {
  symbol("H5Fstart_swmr_write");  // It came with version 1.10, as did identifiers of 64 bits.
  checked<int>("H5open");
  call<int>("H5Eset_auto2", h5_default, nullptr, nullptr);
  file_ = checked<Id>("H5Fopen", path.c_str(), h5_read_only, h5_default);
}

Hdf5File::Id Hdf5File::open(const std::string& path) const {
  return checked<Id>("H5Oopen", file_, path.c_str(), h5_default);
}

bool Hdf5File::exists(const std::string& path) const {
  return checked<int>("H5Lexists", file_, path.c_str(), h5_default) > 0;
}

bool Hdf5File::is_group(const std::string& path) const {
  return call<int>("H5Iget_type", open(path)) == h5_group;
}

std::vector<std::string> Hdf5File::members(const std::string& group) const {
  constexpr int by_name = 0;
  constexpr int ascending = 0;
  GroupInfo info{};
  checked<int>("H5Gget_info", open(group), &info);
  std::vector<std::string> names;
  for (std::uint64_t index = 0; index < info.links; ++index) {
    std::array<char, 4096> name{};
    checked<std::int64_t>("H5Lget_name_by_idx", file_, group.c_str(), by_name, ascending, index,
                          name.data(), name.size(), h5_default);
    names.emplace_back(name.data());
  }
  return names;
}

std::optional<Hdf5File::Id> Hdf5File::open_attribute(const std::string& path,
                                                     const char* attribute) const {
  const Id object = open(path);
  if (checked<int>("H5Aexists", object, attribute) == 0) {
    return std::nullopt;
  }
  const Id id = checked<Id>("H5Aopen", object, attribute, h5_default);
  const auto count =
      checked<std::int64_t>("H5Sget_simple_extent_npoints", checked<Id>("H5Aget_space", id));
  return count == 1 ? std::optional(id) : std::nullopt;
}

std::string Hdf5File::text_attribute(const std::string& path, const char* attribute) const {
  const auto id = open_attribute(path, attribute);
  if (!id) {
    return "";
  }
  const Id type = checked<Id>("H5Aget_type", *id);
  std::array<char, 256> text{};
  if (call<int>("H5Tget_class", type) != h5_string ||
      call<std::size_t>("H5Tget_size", type) >= text.size()) {
    return "";
  }
  if (checked<int>("H5Tis_variable_str", type) > 0) {
    char* held = nullptr;
    checked<int>("H5Aread", *id, type, &held);
    return held != nullptr ? held : "";
  }
  checked<int>("H5Aread", *id, type, text.data());
  return text.data();
}

std::optional<std::int64_t> Hdf5File::integer_attribute(const std::string& path,
                                                        const char* attribute) const {
  const auto id = open_attribute(path, attribute);
  if (!id) {
    return std::nullopt;
  }
  std::int64_t number = 0;
  checked<int>("H5Aread", *id, *static_cast<Id*>(symbol("H5T_NATIVE_INT64_g")), &number);
  return number;
}

Shape Hdf5File::shape(const std::string& dataset) const {
  const Id space = checked<Id>("H5Dget_space", open(dataset));
  Shape extents(checked<int>("H5Sget_simple_extent_ndims", space));
  checked<int>("H5Sget_simple_extent_dims", space, extents.data(), nullptr);
  return extents;
}

std::int64_t Hdf5File::size(const std::string& dataset) const {
  return checked<std::int64_t>("H5Sget_simple_extent_npoints",
                               checked<Id>("H5Dget_space", open(dataset)));
}

bool Hdf5File::is_compound(const std::string& dataset) const {
  return call<int>("H5Tget_class", checked<Id>("H5Dget_type", open(dataset))) == h5_compound;
}

template <typename T>
std::vector<T> Hdf5File::read(const std::string& dataset, const char* type) const {
  // HDF5 would fill in zeros for data that is not there. Deflate shrinks by at most this factor.
  constexpr std::uint64_t best_compression = 1032;
  const auto count = static_cast<std::uint64_t>(size(dataset));
  const auto stored = call<std::uint64_t>("H5Dget_storage_size", open(dataset));
  if (count / best_compression > stored || (count > 0 && stored == 0)) {
    refuse("{}: found {} bytes for {} numbers, expected an intact file", name_, stored, count);
  }
  std::vector<T> elements(count);
  if (!elements.empty()) {
    checked<int>("H5Dread", open(dataset), *static_cast<Id*>(symbol(type)), h5_default, h5_default,
                 h5_default, elements.data());
  }
  return elements;
}

std::vector<double> Hdf5File::values(const std::string& dataset) const {
  return read<double>(dataset, "H5T_NATIVE_DOUBLE_g");
}

/// HDF5 turns a larger index into the largest that fits, which is out of any matrix's range.
std::vector<std::int32_t> Hdf5File::indices(const std::string& dataset) const {
  return read<std::int32_t>(dataset, "H5T_NATIVE_INT32_g");
}

}  // namespace clsweep
