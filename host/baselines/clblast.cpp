// SPDX-License-Identifier: BSD-3-Clause
// The constants and types are those of clblast_c.h.
#include "baselines/library.hpp"
#include "bench/guarded_buffer.hpp"
#include "runtime/buffers.hpp"

namespace clsweep {
namespace {

/// CLBlast returns only its last kernel's event, so it is timed by the host's clock.
class Clblast : public HostLibraryContestant {
 public:
  using HostLibraryContestant::HostLibraryContestant;

 private:
  std::unique_ptr<Buffer> allocate(const std::string& name, ElementType type,
                                   std::size_t count) override {
    return std::make_unique<GuardedBuffer>(*use().session, name, type, count);
  }

  Call set_up() override {
    constexpr int layout = 101;  // Row-major.
    constexpr int as_it_is = 111;
    constexpr std::size_t offset = 0;
    const std::size_t m = use().size("m");
    const std::size_t n = use().size("n");
    const std::size_t k = use().size("k");
    const std::string prefix = use().is_single() ? "CLBlastS" : "CLBlastD";
    // CLBlast would allocate room for its padded copies in each call, unless it is given a buffer.
    std::size_t bytes = 0;
    library().require(prefix + "GemmTempBufferSize", layout, as_it_is, as_it_is, m, n, k, offset, k,
                      offset, n, offset, n, &queue_, &bytes);
    copies_ = bytes > 0 ? new_buffer(*use().session, "CLBlast's copies", bytes) : cl::Buffer();
    const Call gemm = in_precision_of(use(), [&](auto one) -> Call {
      return library().checked(prefix + "gemmWithTempBuffer", layout, as_it_is, as_it_is, m, n, k,
                               one, at("A"), offset, k, at("B"), offset, n, one - one, at("C"),
                               offset, n, &queue_, static_cast<cl_event*>(nullptr), copies_());
    });
    return [this, gemm] {
      gemm();
      use().session->queue().finish();
    };
  }

  cl_command_queue queue_ = use().session->queue()();
  cl::Buffer copies_;
};

}  // namespace

const Library clblast{.files = {"libclblast.so.1", "libclblast.so"},
                      .offers = {{std::not_fn(&DeviceInfo::is_fpga), dense_products, {"gemm"}}},
                      .version = version_by_content("CLBlastSgemm"),
                      .contestant = make_contestant<Clblast>};

}  // namespace clsweep
