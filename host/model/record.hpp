// SPDX-License-Identifier: BSD-3-Clause
// What is stored of a measurement. docs/results.md explains the fields that are columns.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "model/design.hpp"
#include "model/device_info.hpp"
#include "model/status.hpp"

namespace clsweep {

/// How an input was asked for, so that it can be labelled and made again.
struct Recipe {
  std::string kind;  ///< generated, matrix or case.
  std::string name;
  std::string typed;  ///< The path as it was typed, if the command had two files of that name.
  std::string file;
  std::map<std::string, std::string> operands;
  std::map<std::string, std::string> hashes;  ///< The hash of each file, by its path.
  Integers sizes;
  std::uint64_t seed = 1;
  std::set<std::string> axes;          ///< The sizes that varied within the command.
  std::optional<std::string> columns;  ///< How an edge list's columns were read.
  Flag undirected;
  CLSWEEP_FIELDS(kind, name, typed, file, operands, hashes, sizes, seed, axes, columns, undirected)

  bool operator==(const Recipe&) const = default;
};

/// A design or a library's set-up, as the first columns of a row name it.
struct DesignId {
  std::string design;
  std::string operation;
  std::string variant;
  std::string precision;
  Json knobs = Json::object();
  CLSWEEP_FIELDS(design, operation, variant, precision, knobs)
};

DesignId id_of(const Design& design);

/// Exactly what was compiled or called.
struct Code {
  std::string target;
  std::string build_options;
  std::string kernel_hash;
  std::string design_hash;
  std::optional<std::string> files_hash;  ///< Set only with `headers`; see Design.
  std::optional<HeaderHashes> headers;
  std::optional<LibrarySetUp> library;
  std::optional<std::string> form;
  Flag matrix_units;
  Flag incumbent;  ///< Whether the other designs are compared with this one.
  CLSWEEP_FIELDS(target, build_options, kernel_hash, design_hash, files_hash, headers, library,
                 form, matrix_units, incumbent)

  const std::string& own_files_hash() const { return files_hash ? *files_hash : design_hash; }
};

struct Problem {
  std::string input;
  Integers dimensions;
  std::string case_hash;
  std::optional<std::string> reference;
  std::optional<double> flops;
  std::optional<double> bytes;
  Json features;
  std::optional<Recipe> recipe;
  std::vector<Recipe> other_recipes;  ///< Other recipes for the same problem, oldest first.
  Flag recipe_added_later;            ///< Whether the record was made without a recipe.
  std::optional<std::string> study;   ///< The folder of a merged record that has no recipe.
  CLSWEEP_FIELDS(input, dimensions, case_hash, reference, flops, bytes, features, recipe,
                 other_recipes, recipe_added_later, study)
};

/// Where and how a record was measured.
struct Bench {
  std::string device;
  std::string driver;
  std::string cache;
  Flag emulated;
  std::optional<std::string> machine;
  std::string platform;
  std::string platform_version;
  std::optional<int> device_index;
  std::string device_type;
  std::string environment;
  std::optional<std::uint64_t> compute_units;
  std::optional<std::string> fingerprint;
  double timeout_s = 0;
  double build_timeout_s = 0;
  Flag lacks_gate;                   ///< Whether the time includes the wait of a GPU for the host.
  Flag includes_set_up;              ///< Whether the time includes a library's allocation.
  std::optional<std::string> label;  ///< The user's short name for the device and its set-up.
  CLSWEEP_FIELDS(device, driver, cache, emulated, machine, platform, platform_version, device_index,
                 device_type, environment, compute_units, fingerprint, timeout_s, build_timeout_s,
                 lacks_gate, includes_set_up, label)
};

/// What an FPGA vendor's compiler reports. A figure is an integer or a real, as the report has it.
struct Area {
  Json logic, registers, ram_blocks, dsp, fmax_mhz, clock_mhz;
  Json logic_unit, area_scope, area_stage, initiation_interval;
  CLSWEEP_FIELDS(logic, registers, ram_blocks, dsp, fmax_mhz, clock_mhz, logic_unit, area_scope,
                 area_stage, initiation_interval)

  bool operator==(const Area&) const = default;
};

struct BuildFacts {
  std::optional<double> build_ms;
  std::optional<std::string> binary_hash;  ///< Set only for a binary from a vendor's compiler.
  std::optional<std::string> synthesis;    ///< The manifests' hash, if they name no binary.
  CLSWEEP_FIELDS(build_ms, binary_hash, synthesis)
};

/// What a contestant allocates, launches and moves.
struct Usage {
  std::optional<double> layout_ms;
  std::optional<std::uint64_t> layout_bytes;
  std::optional<std::int64_t> cycles;
  std::optional<double> padding_percent;
  Json launch;  ///< The buffers and the steps, with every size worked out.
  std::optional<std::uint64_t> launches, data_bytes, moved_bytes, written_bytes, scattered_reads,
      far_reads;
  std::optional<double> own_flops;
  std::optional<double> gate_gap_ms;  ///< The least time that a GPU was idle before a sample.
  std::optional<double> wait_ms;
  std::optional<std::string> properties;  ///< The properties of the values that the layout uses.
  Flag calling_thread;
  Flag host_clock;  ///< Whether a library can only be timed on the host.
  Flag may_use_matrix_units;
  CLSWEEP_FIELDS(layout_ms, layout_bytes, cycles, padding_percent, launch, launches, data_bytes,
                 moved_bytes, written_bytes, scattered_reads, far_reads, own_flops, gate_gap_ms,
                 wait_ms, properties, calling_thread, host_clock, may_use_matrix_units)
};

/// The samples of a contestant that verified, and what follows from them.
struct Times {
  std::vector<double> samples_ms;
  std::optional<double> wall_ms, wall_low_ms, wall_high_ms;
  std::optional<double> max_error;
  double time_ms = 0;
  double min_ms = 0;
  std::size_t samples = 0;
  std::optional<double> ci_low_ms, ci_high_ms, gflops, gbps, items_per_s;
  std::optional<std::string> item_unit;
  CLSWEEP_FIELDS(samples_ms, wall_ms, wall_low_ms, wall_high_ms, max_error, time_ms, min_ms,
                 samples, ci_low_ms, ci_high_ms, gflops, gbps, items_per_s, item_unit)
};

/// How a time compares with the plain speed of light, and with the design's own limit.
struct Light {
  std::optional<double> sol_ms, sol_percent, peak_gflops, peak_gbps;
  std::optional<std::string> bound, ceiling, profile, sol_note;
  std::optional<double> limit_ms, limit_percent, limit_gbps;
  std::optional<std::string> limit;
  CLSWEEP_FIELDS(sol_ms, sol_percent, peak_gflops, peak_gbps, bound, ceiling, profile, sol_note,
                 limit_ms, limit_percent, limit_gbps, limit)
};

struct History {
  std::string version;
  std::string key;  ///< The hash of all that decides the outcome.
  std::string measured_at;
  std::optional<std::string> reused_at;
  std::optional<int> attempt;
  Flag merged;  ///< Whether another machine made the record.
  CLSWEEP_FIELDS(version, key, measured_at, reused_at, attempt, merged)
};

/// One contestant on one case on one device. As JSON, its parts make one flat object.
struct Record {
  static constexpr int schema = 2;

  DesignId id;
  Problem problem;
  Bench bench;
  Outcome outcome;
  std::optional<Times> times;
  BuildFacts build;
  Area area;
  Usage usage;
  Light light;  ///< Judged by the ceilings that were known at the measurement.
  Code code;
  History history;

  bool is_library() const { return code.library.has_value(); }

  /// Whether the record competes for a rank, which a failed or emulated record does not.
  bool is_ranked() const { return times && !bench.emulated; }

  /// Identifies one timing, and is the same in every copy of the record.
  std::string measurement() const { return history.key + history.measured_at; }

  /// When a sweep last made or reused the record. Of the records for one row, the latest is shown.
  std::string last_use() const { return history.reused_at.value_or(history.measured_at); }

  /// Names the machine that made a merged record, fit for a folder's name. Empty if not merged.
  std::string origin() const;

  /// The input's name without any folders.
  std::string plain_name() const { return problem.input.substr(problem.input.rfind('/') + 1); }
};

using SharedRecord = std::shared_ptr<const Record>;

/// Gives a record's keys, with another judgement and area in place of the stored ones.
Json fields_of(const Record& record, const Light& light, const Area& area);

void to_json(Json& json, const Record& record);
void from_json(const Json& json, Record& record);

std::string machine_name();

/// The current time in UTC as ISO 8601, which sorts as text.
std::string timestamp();

/// Makes timestamps go on from this time since 1970. They order the records of a merge, and a board
/// may start with any time.
void set_clock(std::chrono::microseconds now);

}  // namespace clsweep
