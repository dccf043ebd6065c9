// SPDX-License-Identifier: BSD-3-Clause
#include "bench/memory_probe.hpp"

#include "bench/probe_launch.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

// Results are stored only if they hit one unlikely value, which keeps the work alive.
constexpr const char* read_source = R"(
// Some GPUs compress their memory, and would read regular data several times too fast.
kernel void scramble(global uint4* target, int per_item) {
  const uint first = get_group_id(0) * get_local_size(0) * 4 * per_item + get_local_id(0);
  for (int i = 0; i < 4 * per_item; ++i) {
    const uint at = first + i * get_local_size(0);
    uint4 words = (4 * at + (uint4)(1, 2, 3, 4)) * 0x9E3779B1u;
    words = (words ^ words >> 15) * 0x85EBCA6Bu;
    target[at] = words ^ words >> 13;
  }
}

// Neighbouring work-items read neighbouring 16 bytes, as GPUs need.
kernel void read_interleaved(global const uint4* source, global uint* sink, int per_item) {
  source += get_group_id(0) * get_local_size(0) * 4 * per_item + get_local_id(0);
  uint4 sum = 0;
  for (int i = 0; i < 4 * per_item; ++i) sum += source[i * get_local_size(0)];
  if (sum.x + sum.y + sum.z + sum.w == 1) sink[0] = 1;
}

// Each work-group reads one block of four vectors for each work-item, and the groups go round the
// first `blocks` blocks. So all others are read before a block is read again, however few of the
// groups run at once.
kernel void read_again(global const uint4* source, global uint* sink, uint blocks) {
  source += (uint)get_group_id(0) % blocks * 4 * get_local_size(0) + get_local_id(0);
  uint4 sum = 0;
  for (int i = 0; i < 4; ++i) sum += source[i * get_local_size(0)];
  if (sum.x + sum.y + sum.z + sum.w == 1) sink[0] = 1;
}

// A work-item reads `streams` long runs of cache lines side by side, as a CPU's prefetchers need.
kernel void read_streams(global const uint16* source, global uint* sink, int per_item, int streams) {
  source += get_global_id(0) * per_item;
  const int length = OWN(per_item / streams), count = OWN(streams);
  uint16 sum = 0;
  for (int i = 0; i < length; ++i) {
    for (int stream = 0; stream < count; ++stream) {
      global const uint16* line = source + stream * length + i;
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
      __builtin_prefetch((const void*)((size_t)line + 2048));
#endif
      sum += *line;
    }
  }
  if (any(sum == 1)) sink[0] = 1;
}

// Copies the first half of the buffer to the second in such runs, by stores that fetch no line.
kernel void copy_streams(global uint16* source, int per_item, int streams) {
  source += get_global_id(0) * per_item;
  global uint16* target = source + get_global_size(0) * per_item;
  const int length = OWN(per_item / streams), count = OWN(streams);
  for (int i = 0; i < length; ++i) {
    for (int stream = 0; stream < count; ++stream) {
      const int line = stream * length + i;
#if defined(__clang__) && defined(__x86_64__)
      __builtin_prefetch((const void*)((size_t)(source + line) + 512));
      __builtin_nontemporal_store(source[line], target + line);
#else
      target[line] = source[line];
#endif
    }
  }
}

// A core reads its own four runs of `length` lines over and over.
kernel void read_own(global const uint16* source, global uint* sink, int length, int turns) {
  source += get_global_id(0) * 4 * length;
  uint16 a = 0, b = 0, c = 0, d = 0;
  for (int turn = 0; turn < OWN(turns); ++turn) {
    for (int i = 0; i < OWN(length); ++i) {
      a += source[i];
      b += source[i + length];
      c += source[i + 2 * length];
      d += source[i + 3 * length];
    }
  }
  if (any(a + b + c + d == 1)) sink[0] = 1;
}

// Each work-item reads one word from each of many lines of a table, in an order that no prefetcher
// follows. The generator visits every line before it repeats.
kernel void read_scattered(global const uint* table, global uint* sink, uint lines, int turns) {
  const uint mask = 16 * (lines - 1);
  uint at = 16 * 0x9E3779B1u * (uint)get_global_id(0), a = 0, b = 0;
  for (int turn = 0; turn < OWN(turns); ++turn) {
    at = 5 * at + 16;
    a += table[at & mask] + table[(at + 16 * 1031) & mask];
    b += table[(at + 16 * 2053) & mask] + table[(at + 16 * 3079) & mask];
  }
  if (a + b == 1) sink[0] = 1;
}
)";

constexpr std::size_t read_unit_bytes = 1 << 18;  // One work-group reads this many bytes.

cl_int lines_per_item(const DeviceInfo& device) {
  return static_cast<cl_int>(read_unit_bytes / line_bytes / probe_group_size(device));
}

/// Returns a size well beyond the caches. Drivers may report only one core's cache or the first
/// level, so the system's figure and a floor count too.
std::size_t uncacheable_bytes(const DeviceInfo& device) {
  const bool on_cpu = device.type == "cpu";
  const std::uint64_t cache = std::max(device.cache_bytes, on_cpu ? last_level_cache_bytes() : 0);
  const std::uint64_t floor = (on_cpu ? 512 : 768) << 20;
  const std::uint64_t wanted = device.is_simulator() ? 0 : std::max(6 * cache, floor);
  const std::uint64_t bytes =
      std::min({wanted, device.max_buffer_bytes, device.memory_bytes / 4, free_memory_bytes() / 4});
  return std::max<std::size_t>(bytes / read_unit_bytes, 1) * read_unit_bytes;
}

}  // namespace

MemoryProbe::MemoryProbe(const Session& session)
    : session_(session),
      program_(session.build_own(std::string(probe_preamble) + read_source)),
      bytes_(uncacheable_bytes(session.info())),
      source_(allocate(session, "a probe's buffer", bytes_)),
      sink_(zeros(session, line_bytes)) {
  const cl::Kernel scramble =
      kernel_with(program_, "scramble", source_, lines_per_item(session.info()));
  launch_ms(session, scramble, bytes_ / read_unit_bytes);
}

double MemoryProbe::read_all_ms(int streams) const {
  const cl_int lines = lines_per_item(session_.info());
  const cl::Kernel kernel =
      session_.info().type == "cpu"
          ? kernel_with(program_, "read_streams", source_, sink_, lines, streams)
          : kernel_with(program_, "read_interleaved", source_, sink_, lines);
  return launch_ms(session_, kernel, bytes_ / read_unit_bytes);
}

double MemoryProbe::memory_gbps() const {
  double best = 0;
  for (const int streams : session_.info().type == "cpu" ? std::vector{1, 2, 4} : std::vector{1}) {
    const double time_ms = fastest_ms(0.06, [&] { return read_all_ms(streams); });
    best = std::max(best, static_cast<double>(bytes_) / time_ms / 1e6);
  }
  return best;
}

double MemoryProbe::copy_gbps() const {
  const std::size_t groups = bytes_ / read_unit_bytes / 2;
  double best = 0;
  for (int streams = 2; streams <= 8 && groups > 0 && session_.info().type == "cpu"; streams *= 2) {
    const cl::Kernel kernel =
        kernel_with(program_, "copy_streams", source_, lines_per_item(session_.info()), streams);
    const double time_ms = fastest_ms(0.04, [&] { return launch_ms(session_, kernel, groups); });
    best = std::max(best, static_cast<double>(2 * groups * read_unit_bytes) / time_ms / 1e6);
  }
  return best;
}

double MemoryProbe::reads_per_ns(std::size_t table_bytes) const {
  const std::size_t lines = table_bytes / line_bytes;
  constexpr std::size_t reads_per_turn = 4;
  const DeviceInfo& device = session_.info();
  if (device.is_simulator() || bytes_ < table_bytes) {
    return 0;
  }
  const std::size_t groups = device.compute_units * 32;
  const std::size_t turns = device.type == "cpu" ? 32'768 : 256;
  const cl::Kernel kernel = kernel_with(program_, "read_scattered", source_, sink_,
                                        static_cast<cl_uint>(lines), static_cast<cl_int>(turns));
  const double time_ms = fastest_ms(0.02, [&] { return launch_ms(session_, kernel, groups); });
  return static_cast<double>(groups * probe_group_size(device) * turns * reads_per_turn) / time_ms /
         1e6;
}

double MemoryProbe::cpu_gbps_at(std::size_t bytes) const {
  const std::size_t cores = session_.info().compute_units;
  const std::size_t block_bytes = line_bytes * 4 * cores;
  // An odd count spreads the runs over the cache's sets.
  const std::size_t blocks = (std::max<std::size_t>(bytes / block_bytes, 1) - 1) | 1;
  const std::size_t turn_bytes = block_bytes * blocks;
  const std::size_t most_turns = most_iterations(session_.info()) / (blocks + 2);
  const std::size_t turns =
      std::max<std::size_t>(std::min((cores << 25) / turn_bytes, most_turns), 1);
  const cl::Kernel kernel = kernel_with(program_, "read_own", source_, sink_,
                                        static_cast<cl_int>(blocks), static_cast<cl_int>(turns));
  const double time_ms = fastest_ms(0.006, [&] { return launch_ms(session_, kernel, cores); });
  return static_cast<double>(turns * turn_bytes) / time_ms / 1e6;
}

double MemoryProbe::gpu_gbps_at(std::size_t bytes) const {
  constexpr double long_enough_ms = 0.5;  // The fixed cost of a launch is about 1% of this.
  constexpr std::size_t most_groups = 1 << 20;
  const std::size_t block_bytes = line_bytes * probe_group_size(session_.info());
  // An odd count keeps a compute unit from getting the same few blocks each time.
  const std::size_t blocks = (std::max<std::size_t>(bytes / block_bytes, 1) - 1) | 1;
  const cl::Kernel kernel =
      kernel_with(program_, "read_again", source_, sink_, static_cast<cl_int>(blocks));
  for (std::size_t groups = blocks;; groups *= 4) {
    const auto run = [&] { return launch_ms(session_, kernel, groups); };
    if (groups >= most_groups || fastest_ms(0, run) >= long_enough_ms) {
      return static_cast<double>(groups * block_bytes) / fastest_ms(0.006, run) / 1e6;
    }
  }
}

std::vector<Level> MemoryProbe::levels() const {
  std::vector<Level> levels;
  const std::size_t least = session_.info().compute_units * (8 << 10);
  // A core reads four lines in an iteration.
  const std::size_t core_bytes = 4 * line_bytes * session_.info().compute_units;
  const std::size_t most =
      std::min(bytes_ / 2, std::min(most_iterations(session_.info()) - 2, bytes_) * core_bytes);
  for (std::size_t bytes = least; bytes <= most && !session_.info().is_simulator();
       bytes = bytes * 181 / 128) {
    levels.push_back(
        {bytes, session_.info().type == "cpu" ? cpu_gbps_at(bytes) : gpu_gbps_at(bytes)});
  }
  return levels;
}

}  // namespace clsweep
