// SPDX-License-Identifier: BSD-3-Clause
// Calls CUDA's driver API as cuda.h declares it. The API comes with the driver, without a toolkit.
#include "baselines/cuda.hpp"

#include <fmt/ranges.h>

#include <array>

#include "runtime/host_arrays.hpp"
#include "support/arithmetic.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr int cuda_out_of_memory = 2;
constexpr std::uint64_t usual_gate_ns = 200'000;
constexpr std::uint64_t longest_gate_ns = usual_gate_ns << 8;
constexpr void* default_stream = nullptr;

constexpr const char* spin_ptx = R"(
.version 6.0
.target sm_50
.address_size 64
.visible .entry spin(.param .u64 nanoseconds) {
  .reg .u64 now, end;
  .reg .pred early;
  ld.param.u64 end, [nanoseconds];
  mov.u64 now, %globaltimer;
  add.u64 end, end, now;
again:
  mov.u64 now, %globaltimer;
  setp.lt.u64 early, now, end;
  @early bra again;
  ret;
}
)";

/// The device's primary context, which the CUDA libraries use too. A worker serves one device.
class Cuda {
 public:
  static const Cuda& on(const DeviceInfo& device) {
    static const Cuda cuda(device);
    return cuda;
  }

  const SharedLibrary& driver() const { return driver_; }

  void* allocate(std::size_t bytes) const {
    void* address = nullptr;
    const int status = driver_.call("cuMemAlloc_v2", &address, std::max<std::size_t>(bytes, 1));
    if (status == cuda_out_of_memory) {
      throw Unsupported(fmt::format("the device has no room for {} more", format_bytes(bytes)));
    }
    if (status != 0) {
      throw std::runtime_error(fmt::format("cuMemAlloc returned {}", status));
    }
    return address;
  }

  struct Timing {
    double ms = 0;
    bool in_time = false;  ///< Whether the call had returned when the gate opened.
  };

  Timing time(const LibraryContestant::Call& call, std::uint64_t gate_ns) const {
    if (gate_ns > 0) {
      std::array<void*, 1> arguments{&gate_ns};
      driver_.require("cuLaunchKernel", spin_, 1U, 1U, 1U, 1U, 1U, 1U, 0U, default_stream,
                      arguments.data(), static_cast<void**>(nullptr));
    }
    const auto record_end = driver_.checked("cuEventRecord", end_, default_stream);
    driver_.require("cuEventRecord", start_, default_stream);
    call();
    record_end();
    const bool in_time = driver_.call("cuEventQuery", start_) != 0;
    driver_.require("cuEventSynchronize", end_);
    float elapsed_ms = 0;
    driver_.require("cuEventElapsedTime", &elapsed_ms, start_, end_);
    return {elapsed_ms, in_time};
  }

 private:
  template <typename... Arguments>
  void require_named(const std::string& function, Arguments... arguments) const {
    if (const int status = driver_.call(function, arguments...); status != 0) {
      const char* name = nullptr;
      driver_.call("cuGetErrorName", status, &name);
      throw std::runtime_error(
          fmt::format("{} returned {} ({})", function, status, name != nullptr ? name : "unknown"));
    }
  }

  /// CUDA may list the cards in another order than OpenCL does, and equal cards have one name.
  int find(const DeviceInfo& device) const {
    int count = 0;
    require_named("cuDeviceGetCount", &count);
    for (int ordinal = 0; ordinal < count; ++ordinal) {
      int handle = 0;
      require_named("cuDeviceGet", &handle, ordinal);
      if (count == 1 && device.address.empty()) {
        return handle;  // Drivers before release 465 give OpenCL no UUID.
      }
      // Only the second version of the function tells the parts of one GPU apart.
      std::array<unsigned char, 16> uuid{};
      require_named(driver_.has("cuDeviceGetUuid_v2") ? "cuDeviceGetUuid_v2" : "cuDeviceGetUuid",
                    uuid.data(), handle);
      if (fmt::format("{:02x}", fmt::join(uuid, "")) == device.address) {
        return handle;
      }
    }
    throw std::runtime_error(
        fmt::format("none of CUDA's {} devices has the UUID of this {}", count, device.name));
  }

  explicit Cuda(const DeviceInfo& device) {
    void* context = nullptr;
    void* module = nullptr;
    require_named("cuInit", 0U);
    require_named("cuDevicePrimaryCtxRetain", &context, find(device));
    driver_.require("cuCtxSetCurrent", context);
    require_named("cuModuleLoadData", &module, spin_ptx);
    driver_.require("cuModuleGetFunction", &spin_, module, "spin");
    driver_.require("cuEventCreate", &start_, 0U);
    driver_.require("cuEventCreate", &end_, 0U);
  }

  SharedLibrary driver_{"libcuda.so.1"};
  void* spin_ = nullptr;
  void* start_ = nullptr;
  void* end_ = nullptr;
};

class CudaBuffer : public Buffer {
 public:
  CudaBuffer(const Cuda& cuda, ElementType type, std::size_t count)
      : driver_(cuda.driver()),
        type_(type),
        count_(count),
        address_(cuda.allocate(round_up(count * size_of(type), 4)),
                 [free = driver_](void* address) { free.call("cuMemFree_v2", address); }) {}

  /// Fills 32-bit words. The upper half of a double's poison, repeated, is still a NaN.
  void poison() override {
    driver_.require("cuMemsetD32_v2", handle(), static_cast<unsigned>(poison_for(type_) >> 32),
                    ceil_div(count_ * size_of(type_), 4));
    driver_.require("cuCtxSynchronize");
  }

  void write(const Array& elements) override {
    driver_.require("cuMemcpyHtoD_v2", handle(), elements.bytes().data(), elements.bytes().size());
    driver_.require("cuCtxSynchronize");
  }

  Array read() const override {
    return array_filled_by(type_, count_, [&](char* to) {
      driver_.require("cuMemcpyDtoH_v2", to, handle(), count_ * size_of(type_));
    });
  }

  void* handle() const override { return address_.get(); }

 private:
  const SharedLibrary& driver_;
  ElementType type_;
  std::size_t count_;
  std::shared_ptr<void> address_;
};

}  // namespace

void start_cuda(const DeviceInfo& device) {
  Cuda::on(device);
}

CudaContestant::CudaContestant(const LibraryUse& use, int waits)
    : LibraryContestant(use), waits_inside_(waits > 0), gate_ns_(usual_gate_ns) {
  const Cuda& cuda = Cuda::on(use.device);
  if (waits_inside_) {
    const Call wait = cuda.driver().checked("cuCtxSynchronize");
    std::vector<double> times(15);
    std::ranges::generate(times, [&] { return cuda.time(wait, usual_gate_ns).ms; });
    // The two events add their own time to any call, so that time is not subtracted.
    wait_ms_ = waits * std::max(std::ranges::min(times) - cuda.time([] {}, usual_gate_ns).ms, 0.0);
    noted_usage().wait_ms = wait_ms_;
  }
}

std::optional<double> CudaContestant::apply(bool gated) {
  const auto [time_ms, in_time] =
      Cuda::on(use().device).time([this] { call(); }, gated ? gate_ns_ : 0);
  if (gated && !waits_inside_ && !in_time && gate_ns_ < longest_gate_ns) {
    gate_ns_ *= 4;
    return std::nullopt;
  }
  gate_ns_ = std::max(gate_ns_ / 2, usual_gate_ns);
  return std::max(time_ms - wait_ms_, 0.0);
}

std::unique_ptr<Buffer> CudaContestant::allocate(const std::string& /*name*/, ElementType type,
                                                 std::size_t count) {
  return std::make_unique<CudaBuffer>(Cuda::on(use().device), type, count);
}

void* CudaContestant::workspace(std::size_t bytes) {
  const Cuda& cuda = Cuda::on(use().device);
  void* address = cuda.allocate(bytes);
  on_next_set_up(cuda.driver().bound("cuMemFree_v2", address));
  return address;
}

void CudaContestant::wait_for_device() const {
  Cuda::on(use().device).driver().require("cuCtxSynchronize");
}

}  // namespace clsweep
