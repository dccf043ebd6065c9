// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/ceilings.hpp"

#include "cases/cache_folder.hpp"
#include "model/status.hpp"

namespace clsweep {

std::optional<Ceilings> ceilings_of(const DeviceInfo& device, ElementType precision,
                                    Worker& worker) {
  if (device.is_fpga()) {
    return std::nullopt;  // A probe would be a design of its own, with hours of synthesis.
  }
  const fs::path file = cache_folder() / "ceilings" /
                        fmt::format("{}-{}.json", device.fingerprint(), name_of(precision));
  std::optional<Json> ceilings = read_with_checksum(file);
  // Earlier releases measured neither the cache nor the matrix units of a GPU.
  if (!ceilings || (device.is_gpu() && !ceilings->contains("cache_bytes"))) {
    note("measuring the {} ceilings of {}", name_of(precision), device.name);
    ceilings =
        worker.ask({{"task", "ceilings"}, {"device", device}, {"precision", name_of(precision)}});
    if (!is_ok(*ceilings) || !std::isfinite(field<double>(*ceilings, "peak_gbps") +
                                            field<double>(*ceilings, "peak_gflops"))) {
      note("the speed of light stays unknown: {}",
           field_or<std::string>(*ceilings, "message", "the device's clock does not run"));
      return std::nullopt;
    }
    (*ceilings)["device"] = device.name;
    write_with_checksum(file, *ceilings);
  }
  return Ceilings{field<double>(*ceilings, "peak_gflops"), field<double>(*ceilings, "peak_gbps"),
                  "", field_or(*ceilings, "matrix_gflops", 0.0),
                  field_or<std::uint64_t>(*ceilings, "cache_bytes", 0)};
}

}  // namespace clsweep
