// SPDX-License-Identifier: BSD-3-Clause
#include "cli/commands.hpp"
#include "model/columns.hpp"
#include "results/light.hpp"
#include "runtime/layouts/layout.hpp"
#include "sparse/read.hpp"
#include "sweep/device_use.hpp"

namespace clsweep {
namespace {

/// Takes the profile's ceilings, or else measures the device's. A machine may have neither.
std::optional<Ceilings> ceilings_for(const std::string& precision, const Settings& settings,
                                     Json& answer) {
  if (settings.profile) {
    return settings.profile->ceilings(precision);
  }
  if (precision == "f16") {
    refuse("f16 is not measured; name a --profile that knows it");
  }
  const std::vector<DeviceInfo> devices = discover_devices();
  if (devices.empty() && settings.device.empty()) {
    note("found no OpenCL device, so the times are left out; a --profile gives them");
    return std::nullopt;
  }
  const DeviceInfo device = choose_device(devices, settings.device, "gpu");
  answer["device"] = device.name;
  Worker worker(settings.limits, device);
  return DeviceUse(worker, settings, nullptr).measured_ceilings(precision_named(precision));
}

void add_figures(Json& answer, const Work& work, std::size_t value_bytes,
                 const std::optional<Ceilings>& ceilings) {
  for (const auto& [dimension, size] : work.dimensions) {
    answer[column_of(dimension)] = size;
  }
  answer["dimensions"] = work.dimensions;
  const double bytes = work.bytes(value_bytes);
  answer.update({{"flops", work.flops}, {"bytes", bytes}, {"intensity", work.flops / bytes}});
  if (!work.unit.empty()) {
    answer.update({{"items", work.items}, {"item_unit", work.unit}});
  }
  if (ceilings) {
    const SpeedOfLight light = speed_of_light(work.flops, bytes, *ceilings);
    to_json(answer, light_of(light, *ceilings));
    answer.update({{"compute_ms", light.compute_ms},
                   {"memory_ms", light.memory_ms},
                   {"gflops", work.flops / light.time_ms() / 1e6},
                   {"gbps", bytes / light.time_ms() / 1e6}});
  }
}

/// Counts the work of each matrix of the input, or of the generated problem.
std::vector<Work> works_of(const std::string& operation, const std::string& precision,
                           const Input& input) {
  const OperandOptions& operands = input.operands;
  if (input.kind == Input::Kind::ready_case) {
    const ElementType type = precision_named(precision);
    const Case test_case = prepare_cases(input, operation, type).cases.front().problem;
    Work work;
    work.dimensions = test_case.dimensions;
    work.flops = test_case.flops.value_or(0);
    work.integer_bytes = test_case.bytes;  // A case's bytes include its values.
    work.items = test_case.items.value_or(0);
    work.unit = test_case.unit;
    return {work};
  }
  if (input.kind == Input::Kind::generated) {
    return {work_of(operation, {ElementType::f64, std::nullopt, operands})};
  }
  std::vector<Work> works;
  for (Csr& matrix : read_matrices(input.path, ElementType::f64, input.edges)) {
    works.push_back(work_of(operation, {ElementType::f64, std::move(matrix), operands}));
  }
  return works;
}

/// Gives the cycles that a design's layout fixes, for each matrix of the input.
std::vector<Json> schedules_of(const Design& design, const Input& input, const Settings& settings) {
  std::vector<Json> found;
  const CacheEntry entry = prepare_cases(input, design.operation, design.precision);
  for (const StoredCase& each : entry.cases) {
    const Case& test_case = each.problem;
    const Layout layout = lay_out(design, operands_of(test_case));
    if (!layout.schedule) {
      refuse("found the design {}, expected one whose layout fixes its cycles", design.name);
    }
    Json& fields = found.emplace_back(Json{{"cycles", layout.schedule->cycles},
                                           {"padding_percent", layout.schedule->padding_percent},
                                           {"design", design.name}});
    if (settings.profile) {
      fields["model_ms"] = layout.schedule->model_ms(*settings.profile);
    }
  }
  return found;
}

}  // namespace

ExitStatus sol_command(const Options& options) {
  const std::string& operation = options.operation;
  const std::string& precision = options.precision;
  const auto design =
      options.design.empty() ? std::nullopt : std::optional(load_design(options.design));
  if (design && (design->operation != operation || name_of(design->precision) != precision)) {
    refuse("found a design of {} in {}, expected one of {} in {} (see --precision)",
           design->operation, name_of(design->precision), operation, precision);
  }
  ExitStatus exit_status = ExitStatus::fine;
  std::vector<std::pair<Json, Work>> problems;
  for (const Input& input : list_inputs(options.problem)) {
    try {
      const std::vector<Work> works = works_of(operation, precision, input);
      std::vector<Json> facts =
          design ? schedules_of(*design, input, options.settings) : std::vector<Json>(works.size());
      for (std::size_t index = 0; index < works.size(); ++index) {
        facts.at(index)["input"] = label_of(input, index, works.size());
        problems.emplace_back(facts[index], works[index]);
      }
    } catch (const Refusal& refusal) {
      note("error: {}", refusal.what());
      exit_status = ExitStatus::refused;
    }
  }
  if (problems.empty()) {
    return exit_status;
  }
  Json common = {{"operation", operation}, {"precision", precision}};
  const std::optional<Ceilings> ceilings = ceilings_for(precision, options.settings, common);
  for (const auto& [facts, work] : problems) {
    Json answer = common;
    answer.update(facts);
    add_figures(answer, work, precision == "f16" ? 2 : size_of(precision_named(precision)),
                ceilings);
    print_json(answer);
  }
  return exit_status;
}

}  // namespace clsweep
