// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>

#include "runtime/device_image.hpp"
#include "runtime/launcher.hpp"
#include "runtime/layouts/layout.hpp"
#include "runtime/operand_checks.hpp"

namespace clsweep {

/// A design bound to a caller's sizes and fixed operands, which are laid out on the device. Every
/// function refuses arguments that would lead a kernel out of its arrays.
class BoundDesign {
 public:
  /// Copies the `fixed` operands, which must include the indices and the coefficients.
  BoundDesign(const Session& session, const OpenDesign& open, Zeroing& zeroing, Integers dimensions,
              const Arrays& fixed);

  const OperandChecks& checks() const { return checks_; }

  /// The layout relies on these properties of Ax, which new values must have too.
  const Properties& properties() const { return properties_; }

  /// Gives a fixed operand or a scalar new values, once the queue's earlier work is done.
  void update(const std::string& name, const Array& values);

  /// Writes a fixed operand's values to `room`, in their original order. The layout must rely on no
  /// property.
  void read(const std::string& name, const Array& room) const;

  /// Enqueues one application on a buffer for each operand that is not fixed, and returns its last
  /// events. Without `overwrite`, the result is added to the updated operands.
  std::vector<cl::Event> enqueue(const Buffers& given, std::vector<cl::Event> after,
                                 bool overwrite);

  /// Runs one application on host arrays, and waits until the outputs are written.
  void call(const Arrays& given, bool overwrite);

 private:
  void add_buffer(const std::string& name, std::size_t bytes, const Filler& fill = {});
  void write(const std::string& name, const Filler& fill) const;
  cl::Buffer buffer_for(const Operand& operand, const Array& array);
  bool is_passed(const std::string& name) const;
  void add_images(const Scope& names);
  DeviceArrays with_images(DeviceArrays arrays) const;
  std::vector<cl::Event> copy_to_images(const DeviceArrays& given, std::vector<cl::Event> after);
  std::vector<cl::Event> copy_results(const DeviceArrays& given, std::vector<cl::Event> done) const;
  void bind_launches(const DeviceArrays& given);

  const Session& session_;
  const OpenDesign& open_;
  Zeroing& zeroing_;
  OperandChecks checks_;
  Properties properties_;
  std::map<std::string, Reordering> reorderings_;
  Bindings bindings_;     ///< The fixed operands, the layouts' arrays and the scratch buffers.
  DeviceArrays staging_;  ///< Copies of the host arrays that the device cannot use in place.
  std::map<std::string, DeviceImage> images_;  ///< The kernels get these copies of arrays.
  std::set<std::string> current_images_;       ///< These fixed operands need no new copy.
  std::unique_ptr<Launcher> launcher_;
  bool kernels_overwrite_ = false;  ///< The `overwrite_flag` that `launcher_` was bound with.
};

}  // namespace clsweep
