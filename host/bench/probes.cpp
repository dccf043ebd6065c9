// SPDX-License-Identifier: BSD-3-Clause
#include "bench/probes.hpp"

#include <algorithm>
#include <bit>

#include "bench/guarded_buffer.hpp"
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

// Reads the first `blocks` blocks of four vectors for each work-item, over and over. A work-group
// never stays with its own, or the first level of cache would serve it.
kernel void read_again(global const uint4* source, global uint* sink, uint blocks, int turns) {
  uint4 sum = 0;
  for (int turn = 0; turn < turns; ++turn) {
    const uint block = (turn * (uint)get_num_groups(0) + (uint)get_group_id(0)) % blocks;
    global const uint4* own = source + block * 4 * get_local_size(0) + get_local_id(0);
    for (int i = 0; i < 4; ++i) sum += own[i * get_local_size(0)];
  }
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

// Each instruction is a warp's product of 16 x DEPTH by DEPTH x 8, as in kernels/common.
constexpr const char* matrix_source = R"(
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#if DEPTH == 8
#define MULTIPLY(c, a) __asm__("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%4,%4,%4}, {%4,%4}, {%0,%1,%2,%3};" \
    : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3]) : "r"(as_uint(a)))
#elif CAPABILITY >= 90
#define MULTIPLY(c, a) __asm__("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%4}, {%4}, {%0,%1,%2,%3};" \
    : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3]) : "d"(a))
#else
#define HALF(c0, c1, a) __asm__("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%2}, {%0,%1};" \
    : "+d"(c0), "+d"(c1) : "d"(a))
#define MULTIPLY(c, a) HALF(c[0], c[1], a); HALF(c[2], c[3], a)
#endif
kernel void multiply_add(global REAL* sink, int rounds) {
  const REAL seed = (REAL)(get_global_id(0) & 7) / 16 + sink[1];
  REAL chains[CHAINS][4];
  #pragma unroll
  for (int at = 0; at < 4 * CHAINS; ++at) chains[at / 4][at % 4] = seed + at;
  for (int round = 0; round < rounds; ++round) {
    #pragma unroll
    for (int chain = 0; chain < CHAINS; ++chain) { MULTIPLY(chains[chain], seed); }
  }
  REAL sum = 0;
  #pragma unroll
  for (int at = 0; at < 4 * CHAINS; ++at) sum += chains[at / 4][at % 4];
  if (isnan(sum)) sink[0] = 1;
}
)";

constexpr int chains = 12;
constexpr std::size_t line_bytes = 64;
constexpr std::size_t read_unit_bytes = 1 << 18;  // What one work-group reads.
constexpr double long_enough_ms = 10;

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
  return {session.build_own(read_source),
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

/// The largest size, in steps of a fourth root of two, that is read well faster than memory.
std::uint64_t measure_cache_bytes(const Session& session, double memory_gbps) {
  constexpr double well_faster = 1.15;
  constexpr int turns = 256;
  const std::size_t most = uncacheable_bytes(session.info(), 8);
  const std::size_t group_size = gpu_group_size(session);
  const std::size_t block_bytes = line_bytes * group_size;
  const std::size_t groups = 4 * session.info().compute_units;
  const cl::Buffer source = zeros(session, most);
  const cl::Buffer sink = zeros(session, line_bytes);
  cl::Kernel kernel(session.build_own(read_source), "read_again");
  kernel.setArg(0, source);
  kernel.setArg(1, sink);
  kernel.setArg(3, turns);
  for (std::size_t blocks = most / block_bytes; blocks > 16; blocks = blocks * 37 / 44) {
    // An odd count, so that no work-group keeps coming back to the same few blocks.
    kernel.setArg(2, static_cast<cl_uint>((blocks - 1) | 1));
    const auto run = [&] { return launch_ms(session, kernel, groups, group_size); };
    const double time_ms = std::min({run(), run(), run()});
    if (static_cast<double>(turns * groups * block_bytes) / time_ms / 1e6 >
        well_faster * memory_gbps) {
      return blocks * block_bytes;
    }
  }
  return 0;
}

const char* real_type(ElementType precision) {
  return precision == ElementType::f32 ? "float" : "double";
}

/// Of a kernel `multiply_add` that does `flops` for each work-item, chain and round.
double gflops_of(const Session& session, const char* source, const std::string& options,
                 double flops) {
  cl::Kernel kernel(session.build_own(source, fmt::format("{} -DCHAINS={}", options, chains)),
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
  return flops * chains * rounds * static_cast<double>(groups * group_size) / fastest_ms(run) / 1e6;
}

double gflops_at_width(const Session& session, ElementType precision, int width) {
  return gflops_of(session, multiply_source,
                   fmt::format("-DREAL={0} -DVECTOR={0}{1}", real_type(precision), width),
                   2.0 * width);
}

/// A product in f32 takes three in TF32, and counts once.
double matrix_gflops(const Session& session, ElementType precision) {
  const bool single = precision == ElementType::f32;
  const int depth = single ? 8 : 4;
  const double flops = 2.0 * 16 * 8 * depth / 32 / (single ? 3 : 1);
  return gflops_of(session, matrix_source,
                   fmt::format("-DREAL={} -DDEPTH={} -DCAPABILITY={}", real_type(precision), depth,
                               session.info().compute_capability),
                   flops);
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
  if (session.info().has_matrix_units()) {
    ceilings.matrix_gflops = matrix_gflops(session, precision);
  }
  if (session.info().is_gpu()) {
    ceilings.cache_bytes = measure_cache_bytes(session, ceilings.peak_gbps);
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
