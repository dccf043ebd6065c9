// SPDX-License-Identifier: BSD-3-Clause
// What the host asks of a worker.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/rounds.hpp"
#include "bench/trial.hpp"
#include "model/ceilings.hpp"

namespace clsweep {

/// What a worker answers. `value` means something only if the outcome is `ok`.
template <typename Value>
struct Reply {
  Outcome outcome;
  std::optional<std::size_t> at_fault{};  ///< The position of the entry that failed.
  Value value{};
  CLSWEEP_FIELDS(outcome, at_fault, value)
};

/// The case that contestants run on, and the cache mode in which they are timed.
struct Workload {
  fs::path case_folder;
  std::string cache;
  fs::path answers{};  ///< The folder with the answers of the case's reference design, if any.
  CLSWEEP_FIELDS(case_folder, cache, answers)
};

/// Tells a worker where to find a contestant: a library, or else a design and its binary.
struct Entry {
  std::optional<LibrarySetUp> library;
  fs::path design{};
  std::string design_hash{};
  fs::path binary{};
  Flag calling_thread{};
  CLSWEEP_FIELDS(library, design, design_hash, binary, calling_thread)
};

/// What a worker must have set up before a request.
struct Needs {
  bool device = true;
  bool without_opencl = false;  ///< A CUDA library may need the card for itself.
  std::optional<Workload> workload{};
};

struct Compiled {
  std::string log;
  std::optional<std::string> failure;
  std::string binary;
  double build_ms = 0;
  Json parameters = Json::object();
  CLSWEEP_FIELDS(log, failure, binary, build_ms, parameters)
};

namespace request {

using clsweep::from_json;
using clsweep::to_json;

struct ListDevices {
  static constexpr const char* task = "devices";
  using Answer = std::vector<DeviceInfo>;
  template <typename Visit>
  void with_fields(Visit /*visit*/) {}
  static Needs needs() { return {false}; }
};

struct FindLibrary {
  static constexpr const char* task = "library";
  using Answer = LibrarySetUp;
  std::string name;
  fs::path path;
  std::vector<fs::path> folders;
  CLSWEEP_FIELDS(name, path, folders)
  static Needs needs() { return {false}; }
};

/// Open and Prepare are separate requests, so that no design is blamed if the driver fails there.
struct Open {
  static constexpr const char* task = "open";
  using Answer = Json;
  DeviceInfo device;
  bool without_opencl = false;
  CLSWEEP_FIELDS(device, without_opencl)
};

struct Prepare {
  static constexpr const char* task = "prepare";
  using Answer = Json;
  Workload workload;
  CLSWEEP_FIELDS(workload)
};

struct StartLibrary {
  static constexpr const char* task = "start";
  using Answer = Json;
  LibrarySetUp library;
  CLSWEEP_FIELDS(library)
  Needs needs() const { return {true, library.runs_alone}; }
};

struct Compile {
  static constexpr const char* task = "compile";
  using Answer = Compiled;
  std::string source;
  std::string options;
  CLSWEEP_FIELDS(source, options)
  static Needs needs() { return {}; }
};

struct BuildSimulation {
  static constexpr const char* task = "simulation";
  using Answer = Compiled;
  Entry entry;
  CLSWEEP_FIELDS(entry)
  static Needs needs() { return {false}; }
};

struct Probe {
  static constexpr const char* task = "probe";
  using Answer = MeasuredCeilings;
  template <typename Visit>
  void with_fields(Visit /*visit*/) {}
  static Needs needs() { return {}; }
};

struct Measure {
  static constexpr const char* task = "measure";
  using Answer = Trial;
  Workload workload;
  Entry entry;
  StoppingRule stopping;
  fs::path save_folder;
  CLSWEEP_FIELDS(entry, stopping, save_folder)
  Needs needs() const { return {true, entry.library && entry.library->runs_alone, workload}; }
};

/// Saves what the case's reference design computes, and gives warnings.
struct RunReference {
  static constexpr const char* task = "reference";
  using Answer = std::vector<std::string>;
  Workload workload;
  Entry entry;
  fs::path answers;
  CLSWEEP_FIELDS(entry, answers)
  Needs needs() const { return {true, false, workload}; }
};

/// Libraries come first in `entries`. Designs are then loaded until they fill half of the memory.
struct TimeInRounds {
  static constexpr const char* task = "rounds";
  using Answer = Rounds;
  Workload workload;
  std::vector<Entry> entries;
  double budget_s = 0;
  double tie_margin = widest_tie_margin;
  Flag by_host{};  ///< See RoundRules.
  CLSWEEP_FIELDS(entries, budget_s, tie_margin, by_host)
  Needs needs() const { return {true, false, workload}; }
};

}  // namespace request

/// A worker's sign of life during a request. With `fatal`, it reports a fault of the machine.
struct Heartbeat {
  /// A message per sample would wake the host while short kernels are being timed.
  static constexpr double period_s = 0.1;

  std::optional<bool> running;        ///< Whether a contestant is on the device.
  std::optional<std::size_t> turn{};  ///< The position of the entry whose turn begins.
  std::optional<std::string> fatal{};
  CLSWEEP_FIELDS(running, turn, fatal)
};

}  // namespace clsweep
