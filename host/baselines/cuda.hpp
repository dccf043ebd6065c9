// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "baselines/library.hpp"

namespace clsweep {

/// Makes CUDA's context on the same card, unless this process has it. Throws if that fails.
void start_cuda(const DeviceInfo& device);

/// A library on the CUDA device that is the sweep's OpenCL device. The library is timed by events
/// in the default stream, and behind a gate like a design.
class CudaContestant : public LibraryContestant {
 public:
  /// `waits` is how often the library's call waits for the device. The cost of so many waits on an
  /// idle device is subtracted from each time.
  explicit CudaContestant(const LibraryUse& use, int waits = 0);

  std::optional<double> apply(bool gated) override;

 protected:
  std::unique_ptr<Buffer> allocate(const std::string& name, ElementType type,
                                   std::size_t count) override;

  /// Allocates device memory that lasts until the next set-up.
  void* workspace(std::size_t bytes);

  void wait_for_device() const;

 private:
  bool waits_inside_;
  double wait_ms_ = 0;
  std::uint64_t gate_ns_;
};

}  // namespace clsweep
