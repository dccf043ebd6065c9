// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <vector>

#include "model/ceilings.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// Kernels that stream through a buffer several times the size of the device's caches.
class MemoryProbe {
 public:
  explicit MemoryProbe(const Session& session);

  /// Reads the whole buffer once.
  double read_all_ms(int streams = 1) const;

  double memory_gbps() const;

  /// Measures bytes read plus bytes written, since a CPU's cores can write while they wait for
  /// reads. Returns 0 on other devices, where reading alone keeps the memory busy.
  double copy_gbps() const;

  /// Measures how many reads the device completes in a nanosecond, if each needs another line of
  /// a table. `table_bytes` must be a power of two.
  double reads_per_ns(std::size_t table_bytes) const;

  /// Measures the rate of reading the same data repeatedly, for sizes in steps of sqrt(2).
  std::vector<Level> levels() const;

 private:
  double cpu_gbps_at(std::size_t bytes) const;
  double gpu_gbps_at(std::size_t bytes) const;

  const Session& session_;
  cl::Program program_;
  std::size_t bytes_;
  cl::Buffer source_;
  cl::Buffer sink_;
};

/// Empties a device's caches. Reading leaves no dirty lines whose write-back the next kernel would
/// pay for.
class CacheFlusher {
 public:
  explicit CacheFlusher(const Session& session) : probe_(session) {}

  void flush() const { probe_.read_all_ms(); }

 private:
  MemoryProbe probe_;
};

}  // namespace clsweep
