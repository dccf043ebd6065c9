// SPDX-License-Identifier: BSD-3-Clause
#include "results/light.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "support/memory.hpp"

namespace clsweep {
namespace {

std::string in_words(double bytes) {
  return format_bytes(static_cast<std::uint64_t>(bytes));
}

std::string served_by_caches(double bytes, double gbps) {
  return fmt::format("the caches serve data of {} at up to {:.0f} GB/s", in_words(bytes), gbps);
}

double as_double(const std::optional<std::uint64_t>& count) {
  return static_cast<double>(count.value_or(0));
}

/// A datasheet has no rate for scattered reads, so by a datasheet they cost nothing.
double time_of_reads(const std::optional<std::uint64_t>& reads, double per_ns) {
  return per_ns > 0 ? as_double(reads) / per_ns / 1e6 : 0;
}

/// Writes can hide behind reads, until both together go at the rate of a copy.
double with_writes(const Usage& usage, double read_gbps, double copy_gbps) {
  const double moved = as_double(usage.moved_bytes);
  const double read = std::max(moved - as_double(usage.written_bytes), 1.0);
  return std::max(read_gbps, std::min(copy_gbps, read_gbps * moved / read));
}

/// The least time for what a design really does.
class Limit {
 public:
  Limit(const Record& record, const Ceilings& ceilings)
      : flops_(record.usage.own_flops.value_or(0)),
        moved_bytes_(as_double(record.usage.moved_bytes)),
        data_bytes_(as_double(record.usage.data_bytes)),
        cached_(record.bench.cache == "warm" && ceilings.is_cached(data_bytes_)),
        on_cpu_(record.bench.device_type == "cpu"),
        read_gbps_(record.bench.cache == "warm" ? ceilings.gbps_at(data_bytes_)
                                                : ceilings.peak_gbps),
        gbps_(with_writes(record.usage, read_gbps_, ceilings.copy_gbps)),
        work_(speed_of_light(flops_, moved_bytes_, {ceilings.peak_gflops, gbps_, ""})),
        scattered_ms_(time_of_reads(record.usage.scattered_reads, ceilings.scattered_per_ns) +
                      time_of_reads(record.usage.far_reads, ceilings.far_per_ns)),
        launches_ms_(as_double(record.usage.launches) * ceilings.launch_ms) {}

  double time_ms() const { return std::max(work_.compute_ms, reading_ms()) + launches_ms_; }
  double gbps() const { return gbps_; }

  const char* cause() const {
    if (launches_ms_ > std::max(work_.compute_ms, reading_ms())) {
      return "launch";
    }
    if (work_.compute_ms > reading_ms()) {
      return "compute";
    }
    if (scattered_ms_ > work_.memory_ms) {
      return "scatter";
    }
    return cached_ ? "cache" : "memory";
  }

  /// Lists what the design saves on the plain model, in the resource that bounds the model.
  std::vector<std::string> savings(const Problem& problem, const Light& plain) const {
    std::vector<std::string> found;
    if (plain.bound == "compute") {
      if (const double flops = problem.flops.value_or(0); flops_ < flops) {
        found.push_back(fmt::format("it does {:.0f}% of the plain flops", 100 * flops_ / flops));
      }
      return found;
    }
    if (const double bytes = problem.bytes.value_or(0); moved_bytes_ < bytes) {
      found.push_back(fmt::format("it moves {} where the plain format moves {}",
                                  in_words(moved_bytes_), in_words(bytes)));
    }
    if (gbps_ > read_gbps_) {
      found.push_back(fmt::format("it writes while it reads, at up to {:.0f} GB/s", gbps_));
    } else if (gbps_ > plain.peak_gbps) {
      found.push_back(served_by_caches(data_bytes_, gbps_));
    }
    return found;
  }

 private:
  /// A CPU's core has a few slots for lines on their way, which streams and scattered reads share.
  double reading_ms() const {
    return on_cpu_ ? work_.memory_ms + scattered_ms_ : std::max(work_.memory_ms, scattered_ms_);
  }

  double flops_;
  double moved_bytes_;
  double data_bytes_;
  bool cached_;
  bool on_cpu_;
  double read_gbps_;
  double gbps_;
  SpeedOfLight work_;
  double scattered_ms_;
  double launches_ms_;
};

/// A note explains a time below the speed of light only if the time respects the design's limit.
void add_limit(Light& light, const Record& record, const Ceilings& ceilings, double time_ms) {
  const Limit limit(record, ceilings);
  light.limit_ms = limit.time_ms();
  light.limit = limit.cause();
  light.limit_gbps = limit.gbps();
  if (time_ms <= 0) {
    return;
  }
  light.limit_percent = 100 * limit.time_ms() / time_ms;
  if (time_ms < limit.time_ms()) {
    light.sol_note = fmt::format("it is faster than the {} ceilings allow, for no known reason",
                                 ceilings.profile.empty() ? "measured" : "datasheet's");
  } else if (time_ms < light.sol_ms) {
    light.sol_note = fmt::format("{}", fmt::join(limit.savings(record.problem, light), ", and "));
  }
}

}  // namespace

Light light_of(const SpeedOfLight& light, const Ceilings& ceilings) {
  Light plain;
  plain.sol_ms = light.time_ms();
  plain.bound = light.bound();
  plain.peak_gflops = ceilings.peak_gflops;
  plain.peak_gbps = ceilings.peak_gbps;
  plain.ceiling = ceilings.origin();
  if (!ceilings.profile.empty()) {
    plain.profile = ceilings.profile;
  }
  return plain;
}

Light judge(const Record& record, Ceilings ceilings) {
  Light light;
  if (!record.times) {
    return light;
  }
  if (record.code.matrix_units) {
    if (ceilings.matrix_gflops == 0) {
      light.sol_note = "the profile has no matrix_flops_per_cycle for this precision";
      return light;
    }
    ceilings.peak_gflops = ceilings.matrix_gflops;
  } else if (record.usage.may_use_matrix_units) {
    ceilings.peak_gflops = std::max(ceilings.peak_gflops, ceilings.matrix_gflops);
  }
  const double bytes = record.problem.bytes.value_or(0);
  const SpeedOfLight plain = speed_of_light(record.problem.flops.value_or(0), bytes, ceilings);
  light = light_of(plain, ceilings);
  const double time_ms = record.times->time_ms;
  if (time_ms > 0) {
    light.sol_percent = 100 * plain.time_ms() / time_ms;
  }
  if (record.usage.moved_bytes) {  // What a library moves is unknown.
    add_limit(light, record, ceilings, time_ms);
  } else if (time_ms < plain.time_ms() && time_ms >= plain.compute_ms &&
             record.bench.cache == "warm" && time_ms >= bytes / ceilings.gbps_at(bytes) / 1e6) {
    light.sol_note = served_by_caches(bytes, ceilings.gbps_at(bytes));
  }
  return light;
}

bool beats_its_ceilings(const Light& light) {
  return light.limit_percent ? *light.limit_percent > 100
                             : light.sol_percent > 100 && light.bound == "compute";
}

}  // namespace clsweep
