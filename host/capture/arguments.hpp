// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <vector>

#include "capture/driver.hpp"

namespace clsweep::capture {

using Json = nlohmann::json;

/// What a program has passed as one argument of a kernel.
struct Setting {
  std::size_t size = 0;
  std::optional<std::string> bytes{};  ///< Local memory and a null pointer have none.
};

struct Settings {
  std::map<cl_uint, Setting> arguments;
  bool uses_shared_memory = false;
};

/// A buffer or an image among a kernel's arguments.
class Memory {
 public:
  Memory(const Driver& cl, cl_mem handle);

  std::size_t bytes() const { return bytes_; }
  bool is_image() const { return pixel_bytes_ > 0; }
  cl_mem handle() const { return handle_; }

  /// Says what the memory is, and which part of which allocation it takes.
  Json description() const;

  /// Waits for the events and the queue's earlier work, and returns the contents.
  std::string read(cl_command_queue queue, cl_uint awaited_count, const cl_event* awaited) const;

  bool is_mapped() const;

 private:
  const Driver& cl_;
  cl_mem handle_;
  std::size_t bytes_;
  std::size_t pixel_bytes_ = 0;
  std::vector<std::size_t> size_;
};

/// A kernel's parameter, as the driver describes it.
struct Parameter {
  std::string name;
  std::string type;
  cl_kernel_arg_address_qualifier space;
  cl_kernel_arg_access_qualifier access;
  cl_kernel_arg_type_qualifier qualifiers;

  bool is_image() const { return access != CL_KERNEL_ARG_ACCESS_NONE; }
  bool may_write() const;
};

/// Asks the driver. If the program was built without -cl-kernel-arg-info, this builds a copy.
std::vector<Parameter> parameters_of(const Driver& cl, cl_kernel kernel, cl_device_id device,
                                     const std::string& source, const std::string& options);

/// Describes an argument for launch.json. A buffer or an image is also added to `memories`.
Json describe(const Driver& cl, const Parameter& parameter, const Setting& setting,
              std::vector<Memory>& memories);

}  // namespace clsweep::capture
