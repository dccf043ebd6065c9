// SPDX-License-Identifier: BSD-3-Clause
#include "results/light.hpp"

#include <fmt/ranges.h>

#include <array>

#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr std::array light_keys{"sol_ms",   "bound",   "peak_gflops",   "peak_gbps",
                                "ceiling",  "profile", "sol_percent",   "sol_note",
                                "limit_ms", "limit",   "limit_percent", "limit_gbps"};

/// Records of earlier releases have only the rates.
double work_of(const Json& record, const char* amount, const char* rate) {
  return field_or(record, amount,
                  field_or(record, rate, 0.0) * field<double>(record, "time_ms") * 1e6);
}

std::string in_words(double bytes) {
  return format_bytes(static_cast<std::uint64_t>(bytes));
}

std::string served_by_caches(double bytes, double gbps) {
  return fmt::format("the caches serve data of {} at up to {:.0f} GB/s", in_words(bytes), gbps);
}

/// Writes can hide behind reads, until both together go at the rate of a copy.
double with_writes(const Json& row, double read_gbps, double copy_gbps) {
  const auto moved = field<double>(row, "moved_bytes");
  const double read = std::max(moved - field_or(row, "written_bytes", 0.0), 1.0);
  return std::max(read_gbps, std::min(copy_gbps, read_gbps * moved / read));
}

/// The least time for what a design really does.
class Limit {
 public:
  Limit(const Json& row, const Ceilings& ceilings)
      : flops_(field<double>(row, "own_flops")),
        moved_bytes_(field<double>(row, "moved_bytes")),
        data_bytes_(field<double>(row, "data_bytes")),
        cached_(row["cache"] == "warm" && ceilings.is_cached(data_bytes_)),
        read_gbps_(row["cache"] == "warm" ? ceilings.gbps_at(data_bytes_) : ceilings.peak_gbps),
        gbps_(with_writes(row, read_gbps_, ceilings.copy_gbps)),
        work_(speed_of_light(flops_, moved_bytes_, {ceilings.peak_gflops, gbps_, ""})),
        launches_ms_(field<double>(row, "launches") * ceilings.launch_ms) {}

  double time_ms() const { return work_.time_ms() + launches_ms_; }
  double gbps() const { return gbps_; }

  const char* cause() const {
    if (launches_ms_ > work_.time_ms()) {
      return "launch";
    }
    return cached_ && work_.memory_ms >= work_.compute_ms ? "cache" : work_.bound();
  }

  /// How it differs from the plain model, in the term that bounds that model.
  std::vector<std::string> savings(const Json& row) const {
    std::vector<std::string> found;
    const auto plain_bytes = field<double>(row, "bytes");
    const auto plain_flops = field<double>(row, "flops");
    if (row["bound"] == "compute" && flops_ < plain_flops) {
      found.push_back(
          fmt::format("it does {:.0f}% of the plain flops", 100 * flops_ / plain_flops));
    }
    if (row["bound"] == "memory" && moved_bytes_ < plain_bytes) {
      found.push_back(fmt::format("it moves {} where the plain format moves {}",
                                  in_words(moved_bytes_), in_words(plain_bytes)));
    }
    if (row["bound"] == "memory" && gbps_ > read_gbps_) {
      found.push_back(fmt::format("it writes while it reads, at up to {:.0f} GB/s", gbps_));
    } else if (row["bound"] == "memory" && gbps_ > field<double>(row, "peak_gbps")) {
      found.push_back(served_by_caches(data_bytes_, gbps_));
    }
    return found;
  }

 private:
  double flops_;
  double moved_bytes_;
  double data_bytes_;
  bool cached_;
  double read_gbps_;
  double gbps_;
  SpeedOfLight work_;
  double launches_ms_;
};

/// A reason is given only if the limit that follows from it is not beaten too.
void add_limit(Json& row, const Ceilings& ceilings, double time_ms) {
  const Limit limit(row, ceilings);
  row.update(
      {{"limit_ms", limit.time_ms()}, {"limit", limit.cause()}, {"limit_gbps", limit.gbps()}});
  if (time_ms <= 0) {
    return;
  }
  row["limit_percent"] = 100 * limit.time_ms() / time_ms;
  if (time_ms < limit.time_ms()) {
    row["sol_note"] = fmt::format("it is faster than the {} ceilings allow, for no known reason",
                                  ceilings.profile.empty() ? "measured" : "datasheet's");
  } else if (time_ms < field<double>(row, "sol_ms")) {
    row["sol_note"] = fmt::format("{}", fmt::join(limit.savings(row), ", and "));
  }
}

}  // namespace

Json light_fields(const SpeedOfLight& light, const Ceilings& ceilings) {
  Json fields = {{"sol_ms", light.time_ms()},
                 {"bound", light.bound()},
                 {"peak_gflops", ceilings.peak_gflops},
                 {"peak_gbps", ceilings.peak_gbps},
                 {"ceiling", ceilings.origin()}};
  if (!ceilings.profile.empty()) {
    fields["profile"] = ceilings.profile;
  }
  return fields;
}

void forget_judgements(Json& row) {
  for (const char* key : light_keys) {
    row.erase(key);
  }
}

void judge(Json& row, Ceilings ceilings) {
  if (!row.contains("time_ms")) {
    return;
  }
  forget_judgements(row);
  if (field_or(row, "matrix_units", false)) {
    if (ceilings.matrix_gflops == 0) {
      row["sol_note"] = "the profile has no matrix_flops_per_cycle for this precision";
      return;
    }
    ceilings.peak_gflops = ceilings.matrix_gflops;
  } else if (field_or(row, "may_use_matrix_units", false)) {
    ceilings.peak_gflops = std::max(ceilings.peak_gflops, ceilings.matrix_gflops);
  }
  const SpeedOfLight light =
      speed_of_light(work_of(row, "flops", "gflops"), work_of(row, "bytes", "gbps"), ceilings);
  row.update(light_fields(light, ceilings));
  const auto time_ms = field<double>(row, "time_ms");
  if (time_ms > 0) {
    row["sol_percent"] = 100 * light.time_ms() / time_ms;
  }
  // What a library moves is unknown, and earlier releases did not record it.
  if (row.contains("moved_bytes")) {
    add_limit(row, ceilings, time_ms);
  } else if (const double bytes = work_of(row, "bytes", "gbps");
             time_ms < light.time_ms() && time_ms >= light.compute_ms && row["cache"] == "warm" &&
             time_ms >= bytes / ceilings.gbps_at(bytes) / 1e6) {
    row["sol_note"] = served_by_caches(bytes, ceilings.gbps_at(bytes));
  }
}

bool beats_its_ceilings(const Json& row) {
  if (row.contains("limit_percent")) {
    return row["limit_percent"] > 100;
  }
  return field_or(row, "sol_percent", 0.0) > 100 && row["bound"] == "compute";
}

}  // namespace clsweep
