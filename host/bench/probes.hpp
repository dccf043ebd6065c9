// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "arrays/array.hpp"
#include "model/speed_of_light.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// The best of several kernels that only read memory, and of several that only multiply and add.
/// On a GPU also the rate of its matrix units, and the size of its cache, which drivers misreport.
Ceilings measure_ceilings(const Session& session, ElementType precision);

/// Empties a device's caches by reading a buffer several times their size. Reading leaves no dirty
/// lines whose write-back the next kernel would pay for.
class CacheFlusher {
 public:
  explicit CacheFlusher(const Session& session);

  void flush() const;

 private:
  const Session& session_;
  cl::Kernel read_;
  std::size_t bytes_;
  cl::Buffer source_;
  cl::Buffer sink_;
};

}  // namespace clsweep
