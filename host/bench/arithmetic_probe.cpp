// SPDX-License-Identifier: BSD-3-Clause
#include "bench/arithmetic_probe.hpp"

#include "bench/probe_launch.hpp"

namespace clsweep {
namespace {

// Results are stored only if they hit a value that cannot occur, which keeps the work alive.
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
  for (int round = 0; round < OWN(rounds); ++round) {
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
/// A run of this length fits between two disturbances, and dwarfs the cost of a launch.
constexpr double long_enough_ms = 4;

}  // namespace

ArithmeticProbe::ArithmeticProbe(const Session& session, ElementType precision,
                                 bool on_matrix_units)
    : session_(session),
      sink_(zeros(session, 64)),
      groups_(session.info().compute_units * (session.info().is_simulator() ? 1 : 16)) {
  const bool single = precision == ElementType::f32;
  const char* real = single ? "float" : "double";
  if (on_matrix_units) {
    // A product in f32 takes three in TF32, and counts once.
    const int depth = single ? 8 : 4;
    add(matrix_source,
        fmt::format("-DREAL={} -DDEPTH={} -DCAPABILITY={}", real, depth,
                    session.info().compute_capability),
        2.0 * 16 * 8 * depth / 32 / (single ? 3 : 1));
    return;
  }
  // On a CPU, each chain takes one vector register of 64, 32 or 16 bytes.
  const int widest = static_cast<int>(64 / size_of(precision));
  for (const int width : session.info().type == "cpu" ? std::vector{widest, widest / 2, widest / 4}
                                                      : std::vector{2}) {
    add(multiply_source, fmt::format("-DREAL={0} -DVECTOR={0}{1}", real, width), 2.0 * width);
  }
}

void ArithmeticProbe::add(const char* source, const std::string& options, double flops) {
  const cl::Program program = session_.build_own(std::string(probe_preamble) + source,
                                                 fmt::format("{} -DCHAINS={}", options, chains));
  Candidate& candidate = candidates_.emplace_back(Candidate{{program, "multiply_add"}, flops});
  // A compiler need not unroll the loop over the chains.
  const auto most_rounds = static_cast<int>(std::bit_floor(
      std::min<std::size_t>(most_iterations(session_.info()) / (chains + 2), 1 << 28)));
  // A launch that is held up once must not end the search early.
  while (candidate.rounds < most_rounds &&
         (run_ms(candidate) < long_enough_ms || run_ms(candidate) < long_enough_ms)) {
    candidate.rounds *= 2;
  }
}

double ArithmeticProbe::run_ms(Candidate& candidate) const {
  candidate.kernel.setArg(0, sink_);
  candidate.kernel.setArg(1, candidate.rounds);
  return launch_ms(session_, candidate.kernel, groups_);
}

double ArithmeticProbe::gflops() {
  const auto items = static_cast<double>(groups_ * probe_group_size(session_.info()));
  double best = 0;
  for (Candidate& candidate : candidates_) {
    const double time_ms = fastest_ms(0.04, [&] { return run_ms(candidate); });
    best = std::max(best, candidate.flops * chains * candidate.rounds * items / time_ms / 1e6);
  }
  return best;
}

}  // namespace clsweep
