// SPDX-License-Identifier: BSD-3-Clause
#include "measure/probes.hpp"

#include <algorithm>
#include <bit>

#include "opencl/guarded_buffer.hpp"
#include "support/memory.hpp"
#include "support/stopwatch.hpp"

namespace clsweep {
namespace {

// Results are stored only if they hit a value that cannot occur, which keeps the work alive.
constexpr const char* read_source = R"(
// Neighbouring work-items read neighbouring 16 bytes, as GPUs need.
kernel void read_interleaved(global const uint4* source, global uint* sink, int per_item) {
  source += get_group_id(0) * get_local_size(0) * 4 * per_item + get_local_id(0);
  uint4 sum = 0;
  for (int i = 0; i < 4 * per_item; ++i) sum += source[i * get_local_size(0)];
  if (sum.x + sum.y + sum.z + sum.w == 1) sink[0] = 1;
}

// A work-item reads `streams` long runs of cache lines side by side, as a CPU's prefetchers need.
kernel void read_streams(global const uint16* source, global uint* sink, int per_item, int streams) {
  source += get_global_id(0) * per_item;
  const int length = per_item / streams;
  uint16 sum = 0;
  for (int i = 0; i < length; ++i) {
    for (int stream = 0; stream < streams; ++stream) {
      global const uint16* line = source + stream * length + i;
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
      __builtin_prefetch((const void*)((size_t)line + 2048));
#endif
      sum += *line;
    }
  }
  if (any(sum == 1)) sink[0] = 1;
}
)";

constexpr const char* multiply_source = R"(
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
// Enough independent chains to hide the latency of two pipelined units.
kernel void multiply_add(global REAL* sink, int rounds) {
  const VECTOR seed = (VECTOR)((REAL)(get_global_id(0) & 7) / 16) + sink[1];
  VECTOR chains[CHAINS];
  #pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) chains[chain] = seed + (REAL)chain;
  for (int round = 0; round < rounds; ++round) {
    #pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain) chains[chain] = chains[chain] * seed + seed;
  }
  VECTOR sum = 0;
  #pragma unroll
  for (int chain = 0; chain < CHAINS; ++chain) sum += chains[chain];
  if (any(isnan(sum))) sink[0] = 1;
}
)";

constexpr int chains = 12;
constexpr std::size_t line_bytes = 64;
constexpr std::size_t read_unit_bytes = 1 << 18;  // What one work-group reads.
constexpr double long_enough_ms = 10;

cl::Program program_from(const Session& session, const char* source, const std::string& options) {
  const BuiltProgram built = session.build(source, options);
  if (built.failure) {
    throw std::runtime_error(
        fmt::format("a probe did not build: {} {}", *built.failure, built.log));
  }
  return built.program;
}

double launch_ms(const Session& session, const cl::Kernel& kernel, std::size_t groups,
                 std::size_t group_size) {
  std::vector<cl::Event> done(1);
  session.queue().enqueueNDRangeKernel(kernel, cl::NullRange, groups * group_size, group_size,
                                       nullptr, done.data());
  return span_ms(done);
}

/// The fastest of as many runs as fit a fifth of a second, and at least two.
template <typename Run>
double fastest_ms(Run run) {
  const Stopwatch stopwatch;
  double fastest = run();
  do {
    fastest = std::min(fastest, run());
  } while (stopwatch.seconds() < 0.2);
  return fastest;
}

std::size_t gpu_group_size(const Session& session) {
  return std::bit_floor(std::min<std::size_t>(session.info().max_group_size, 256));
}

cl::Buffer zeros(const Session& session, std::size_t bytes) {
  cl::Buffer buffer = allocate(session, bytes);
  session.queue().enqueueFillBuffer(buffer, cl_uint{0}, 0, bytes);
  session.queue().finish();
  return buffer;
}

/// Well beyond the caches. GPUs may report their first level only, hence the floor.
std::size_t uncacheable_bytes(const DeviceInfo& device, std::uint64_t times_cache) {
  const std::uint64_t floor = device.type == "cpu" ? 0 : times_cache << 26;
  const std::uint64_t wanted =
      device.is_simulator() ? 0 : std::max(times_cache * device.cache_bytes, floor);
  const std::uint64_t bytes =
      std::min({wanted, device.max_buffer_bytes, device.memory_bytes / 4, free_memory_bytes() / 4});
  return std::max<std::size_t>(bytes / read_unit_bytes, 1) * read_unit_bytes;
}

cl::Kernel read_kernel(const Session& session) {
  return {program_from(session, read_source, ""),
          session.info().type == "cpu" ? "read_streams" : "read_interleaved"};
}

double read_ms(const Session& session, cl::Kernel kernel, const cl::Buffer& source,
               const cl::Buffer& sink, std::size_t bytes, int streams) {
  const std::size_t group_size = session.info().type == "cpu" ? 1 : gpu_group_size(session);
  kernel.setArg(0, source);
  kernel.setArg(1, sink);
  kernel.setArg(2, static_cast<cl_int>(read_unit_bytes / line_bytes / group_size));
  if (session.info().type == "cpu") {
    kernel.setArg(3, streams);
  }
  return launch_ms(session, kernel, bytes / read_unit_bytes, group_size);
}

double peak_gbps(const Session& session) {
  const std::size_t bytes = uncacheable_bytes(session.info(), 16);
  const cl::Buffer source = zeros(session, bytes);
  const cl::Buffer sink = zeros(session, line_bytes);
  const cl::Kernel kernel = read_kernel(session);
  double peak = 0;
  for (const int streams : session.info().type == "cpu" ? std::vector{1, 2, 4} : std::vector{1}) {
    const double time_ms =
        fastest_ms([&] { return read_ms(session, kernel, source, sink, bytes, streams); });
    peak = std::max(peak, static_cast<double>(bytes) / time_ms / 1e6);
  }
  return peak;
}

double gflops_at_width(const Session& session, ElementType precision, int width) {
  const char* real = precision == ElementType::f32 ? "float" : "double";
  cl::Kernel kernel(
      program_from(session, multiply_source,
                   fmt::format("-DREAL={0} -DVECTOR={0}{1} -DCHAINS={2}", real, width, chains)),
      "multiply_add");
  const cl::Buffer sink = zeros(session, line_bytes);
  const std::size_t group_size = session.info().type == "cpu" ? 1 : gpu_group_size(session);
  const std::size_t groups =
      session.info().compute_units * (session.info().is_simulator() ? 1 : 16);
  int rounds = 1;
  const auto run = [&] {
    kernel.setArg(0, sink);
    kernel.setArg(1, rounds);
    return launch_ms(session, kernel, groups, group_size);
  };
  run();
  while (rounds < (1 << 28) && run() < long_enough_ms) {
    rounds *= 4;
  }
  const double flops = 2.0 * chains * width * rounds * static_cast<double>(groups * group_size);
  return flops / fastest_ms(run) / 1e6;
}

}  // namespace

Ceilings measure_ceilings(const Session& session, ElementType precision) {
  // On a CPU, one vector register of 64 or 32 bytes for each chain.
  const int widest = static_cast<int>(line_bytes / size_of(precision));
  Ceilings ceilings{0, peak_gbps(session), ""};
  for (const int width :
       session.info().type == "cpu" ? std::vector{widest, widest / 2} : std::vector{2}) {
    ceilings.peak_gflops =
        std::max(ceilings.peak_gflops, gflops_at_width(session, precision, width));
  }
  return ceilings;
}

CacheFlusher::CacheFlusher(const Session& session)
    : session_(session),
      read_(read_kernel(session)),
      bytes_(uncacheable_bytes(session.info(), 8)),
      source_(zeros(session, bytes_)),
      sink_(zeros(session, line_bytes)) {}

void CacheFlusher::flush() const {
  read_ms(session_, read_, source_, sink_, bytes_, 1);
}

}  // namespace clsweep
