// SPDX-License-Identifier: BSD-3-Clause
#include "cli/commands.hpp"

#include <algorithm>

#include "arrays/excerpt.hpp"
#include "arrays/npy.hpp"
#include "bench/laid_out_case.hpp"
#include "cases/cache_folder.hpp"
#include "model/status.hpp"
#include "results/results_folder.hpp"
#include "runtime/boards.hpp"
#include "support/memory.hpp"
#include "support/outputs.hpp"
#include "sweep/builds.hpp"
#include "sweep/retime.hpp"

namespace clsweep {
namespace {

DeviceInfo device_for(const std::vector<Design>& designs, const Settings& settings) {
  point_to_emulated_board(designs);
  DeviceInfo device = choose_device(discover_devices({}), settings.device, designs.front().target);
  note("device {}: {}, driver {}", device.index, device.name, device.driver);
  if (device.is_fpga() && !device.emulated && !settings.profile) {
    note("an FPGA's speed of light needs the board's datasheet, as a --profile");
  }
  return device;
}

}  // namespace

void print(std::string_view text, int descriptor) {
  while (!text.empty()) {
    const ssize_t written = ::write(descriptor, text.data(), text.size());
    if (written < 0 && errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot print the results");
    }
    text.remove_prefix(std::max<ssize_t>(written, 0));
  }
}

ExitStatus devices_command(const std::string& choice, const std::string& target,
                           const OutputOptions& output) {
  std::vector<DeviceInfo> devices = discover_devices({});
  if (!choice.empty() || !target.empty() || devices.empty()) {
    devices = {choose_device(devices, choice, target)};
  }
  for (const DeviceInfo& device : devices) {
    Json fields = device;
    fields.update({{"target", device.target()},
                   {"has_compiler", device.has_compiler()},
                   {"gpu_kind", device.gpu_kind()}});
    print(output.format == "json"
              ? to_text(fields) + '\n'
              : fmt::format("{}: {} ({}, {}, driver {})\n", device.index, device.name, device.type,
                            device.platform, device.driver));
  }
  return ExitStatus::fine;
}

ExitStatus compile_command(const DesignOptions& designs, const Settings& settings) {
  const LoadedDesigns loaded = load_designs(designs);
  if (loaded.designs.empty()) {
    return loaded.exit_status;
  }
  Worker worker(settings.limits);
  const std::vector<Build> builds =
      build_designs(loaded.designs, device_for(loaded.designs, settings), settings, worker);
  const auto failed = std::count_if(builds.begin(), builds.end(), [](const Build& build) {
    return is_failure(status_of(build.outcome));
  });
  note("{} designs, of which {} failed to build", builds.size(), failed);
  return std::max(loaded.exit_status, failed > 0 ? ExitStatus::design_failed : ExitStatus::fine);
}

ExitStatus run_command(const DesignOptions& designs, const SweepOptions& options,
                       const OutputOptions& output) {
  const LoadedDesigns loaded = load_designs(designs);
  if (loaded.designs.empty()) {
    return loaded.exit_status;
  }
  CsvColumns columns;
  for (const Design& design : loaded.designs) {
    columns.add_those_of(design_fields(design));
  }
  bool first = true;
  const auto print_row = [&](const Json& fields) {
    if (output.format != "csv") {
      return;
    }
    if (std::exchange(first, false)) {
      columns.add_those_of(fields);
      print(columns.header());
    }
    std::string row = columns.row(fields);
    row.pop_back();
    print((::isatty(STDOUT_FILENO) != 0 ? printable(row) : row) + '\n');
  };
  const auto print_record = [&](const Json& record) {
    if (output.format == "json") {
      print(to_text(record) + '\n');
    }
    if (output.json_descriptor >= 0) {
      print(to_text(record) + '\n', output.json_descriptor);
    }
  };
  const auto print_refusal = [&](const std::string& input) {
    if (output.json_descriptor >= 0) {
      print(to_text({{"refused", input}}) + '\n', output.json_descriptor);
    }
  };
  const DeviceInfo device = device_for(loaded.designs, options.settings);
  if (!designs.gpu_kinds.empty() && std::ranges::count(designs.gpu_kinds, device.gpu_kind()) == 0) {
    note("these {} designs are for another kind of GPU", loaded.designs.size());
    return loaded.exit_status;
  }
  return std::max(loaded.exit_status,
                  sweep(loaded.designs, device, options, {print_record, print_row, print_refusal}));
}

ExitStatus retime_command(const DesignOptions& designs, const SweepOptions& options,
                          const std::string& case_hash) {
  std::vector<Design> pairs;
  std::ranges::transform(design_folders(designs), std::back_inserter(pairs), load_design);
  const DeviceInfo device = choose_device(discover_devices({}), options.settings.device, "");
  for (const Json& result : retime(pairs, device, options, case_hash)) {
    print(to_text(result) + '\n');
  }
  return ExitStatus::fine;
}

ExitStatus layout_command(const fs::path& folder, const SweepOptions& options) {
  const Design design = load_design(folder);
  const std::vector<Input> inputs = list_inputs(options.problem);
  const CacheEntry entry = prepare_cases(inputs.front(), design.operation, design.precision);
  if (inputs.size() > 1 || entry.cases.size() > 1) {
    refuse("found several inputs, expected one");
  }
  const Case& problem = entry.cases.front().problem;
  const LaidOutCase laid_out = lay_out(design, problem);
  Arrays arrays = laid_out.arrays.at(ValueKind::real);
  arrays.insert(problem.real.operands.begin(), problem.real.operands.end());
  for (const auto& [name, array] : arrays) {
    require_replaceable(options.save / (name + ".npy"), "layout");
  }
  for (const auto& [name, array] : arrays) {
    write_npy(options.save / (name + ".npy"), array, "layout");
  }
  Integers dimensions = problem.dimensions;
  dimensions.insert(laid_out.dimensions.begin(), laid_out.dimensions.end());
  print(to_text(dimensions) + '\n');
  return ExitStatus::fine;
}

ExitStatus merge_command(const std::vector<std::string>& sources, const fs::path& out) {
  std::vector<StoredFiles> sound;
  for (const std::string& source : sources) {
    try {
      StoredFiles files(source);
      files.require_records();
      sound.push_back(std::move(files));
    } catch (const Refusal& refusal) {
      note("error: {}", refusal.what());
    }
  }
  if (sources.empty() && !fs::exists(out / "records") && !fs::exists(out / "designs")) {
    StoredFiles(out).require_records();
  }
  if (sources.empty() || !sound.empty()) {
    ResultsFolder results(out, Access::write);
    results.merge(sound);
    results.write_csv();
  }
  return sound.size() == sources.size() ? ExitStatus::fine : ExitStatus::refused;
}

ExitStatus cache_command(bool clear) {
  const CaseCache cases;
  if (clear) {
    cases.shrink_to(0);
    remove_cached_files();
  }
  print(fmt::format("{}: {} of cases, capped at {}\n", cache_folder().string(),
                    format_bytes(cases.size_bytes()), format_bytes(cases.cap_bytes())));
  return ExitStatus::fine;
}

}  // namespace clsweep
