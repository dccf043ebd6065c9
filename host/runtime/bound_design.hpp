// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <memory>

#include "runtime/launcher.hpp"
#include "runtime/layouts/layout.hpp"
#include "runtime/open_design.hpp"

namespace clsweep {

using Buffers = std::map<std::string, cl::Buffer>;

/// A design on one problem of a program's: its sizes, and the operands that stay fixed, laid out on
/// the device. Every function refuses what would lead a kernel out of its arrays.
class BoundDesign {
 public:
  /// It keeps nothing of `fixed`, which must have the indices and the coefficients.
  BoundDesign(const Session& session, const OpenDesign& open, Zeroing& zeroing, Integers dimensions,
              const Arrays& fixed);

  /// Gives a fixed operand or a scalar new values, once the queue's earlier work is done.
  void update(const std::string& name, const Array& values);

  /// Writes a fixed operand's values to `room`, in their own order.
  void read(const std::string& name, const Array& room) const;

  /// Enqueues one application on a buffer for each operand that is not fixed, and returns the
  /// events at which it is done. Unless it is to `overwrite`, it adds to the operands that it
  /// updates.
  std::vector<cl::Event> enqueue(const Buffers& given, std::vector<cl::Event> after,
                                 bool overwrite);

  /// The same on arrays of the host's, whose outputs it writes to. It waits for them.
  void call(const Arrays& given, bool overwrite);

 private:
  void check_names(const Arrays& fixed) const;
  void check(const Operand& operand, const Array& array) const;
  void check_fixed(const Arrays& fixed) const;
  void check_is_like_fixed(const std::string& name, const Array& array) const;
  void check_is_open(const Operand& operand) const;
  void add_buffer(const std::string& name, std::size_t bytes, const Filler& fill = {});
  void write(const std::string& name, const Filler& fill) const;
  DeviceArrays arrays_of(const Buffers& given) const;
  cl::Buffer buffer_for(const Operand& operand, const Array& array);
  bool is_passed(const std::string& name) const;
  void bind_launches(const DeviceArrays& given);

  const Session& session_;
  const OpenDesign& open_;
  Zeroing& zeroing_;
  Integers dimensions_;
  std::map<std::string, std::size_t> counts_;
  std::map<std::string, std::pair<ElementType, std::size_t>> fixed_;
  std::map<std::string, Reordering> reorderings_;
  Bindings bindings_;     ///< Without the operands that are not fixed.
  DeviceArrays staging_;  ///< For arrays of the host's that the device cannot use in place.
  std::unique_ptr<Launcher> launcher_;
  bool kernels_overwrite_ = false;  ///< As the launcher has it.
};

}  // namespace clsweep
