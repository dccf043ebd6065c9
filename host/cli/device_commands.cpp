// SPDX-License-Identifier: BSD-3-Clause
// The commands that build or run designs on a device.
#include <algorithm>
#include <iostream>
#include <set>

#include "arrays/excerpt.hpp"
#include "cli/commands.hpp"
#include "cli/mirror.hpp"
#include "runtime/boards.hpp"
#include "sweep/answers.hpp"
#include "sweep/builds.hpp"
#include "sweep/retime.hpp"

namespace clsweep {
namespace {

void require_comparable(const std::vector<Design>& designs) {
  if (designs.empty()) {
    refuse("found no design to run");
  }
  std::set<std::string> names;
  for (const Design& design : designs) {
    if (design.operation != designs.front().operation) {
      refuse("found designs of both {} and {}, expected one operation", design.operation,
             designs.front().operation);
    }
    if (!names.insert(design.name).second) {
      refuse("found two designs named {}, whose rows could not be told apart", design.name);
    }
  }
}

std::vector<fs::path> named_designs(const Options& options) {
  std::vector<fs::path> given = options.designs;
  for (std::string path; options.more_on_stdin && std::getline(std::cin, path, '\0');) {
    given.emplace_back(path);
  }
  return design_folders(given);
}

struct LoadedDesigns {
  std::vector<Design> designs;
  ExitStatus exit_status = ExitStatus::fine;
};

/// A design that cannot be read is reported, and the others go on.
LoadedDesigns load_designs(const Options& options) {
  LoadedDesigns loaded;
  const std::vector<fs::path> named = named_designs(options);
  const std::vector<fs::path> chosen = options.shard.of(named);
  if (chosen.empty() && !named.empty()) {
    note("this shard has no design");
    return loaded;
  }
  for (const fs::path& folder : chosen) {
    try {
      loaded.designs.push_back(load_design(folder));
    } catch (const Refusal& refusal) {
      note("error: {}", refusal.what());
      loaded.exit_status = ExitStatus::refused;
    }
  }
  require_comparable(loaded.designs);
  return loaded;
}

/// Sets the variables that the workers inherit.
void prepare_driver_for(const std::vector<Design>& designs) {
  point_to_emulated_board(designs);
  if (std::ranges::any_of(designs, [](const Design& each) { return !each.incumbent.empty(); })) {
    compile_as_in_a_program();
  }
}

DeviceInfo device_for(const std::vector<Design>& designs, const Settings& settings) {
  prepare_driver_for(designs);
  DeviceInfo device = choose_device(discover_devices(), settings.device, designs.front().target);
  note("device {}: {}, driver {}", device.index, device.name, device.driver);
  if (device.is_fpga() && !device.emulated && !settings.profile) {
    note("an FPGA's speed of light needs the board's datasheet, as a --profile");
  }
  return device;
}

}  // namespace

ExitStatus compile_command(const Options& options) {
  const LoadedDesigns loaded = load_designs(options);
  if (loaded.designs.empty()) {
    return loaded.exit_status;
  }
  Worker worker(options.settings.limits, device_for(loaded.designs, options.settings));
  const std::vector<Build> builds = build_designs(loaded.designs, options.settings, worker);
  const auto failed = std::ranges::count_if(builds, &Outcome::is_failure, &Build::outcome);
  note("{} designs, of which {} failed to build", builds.size(), failed);
  return std::max(loaded.exit_status, failed > 0 ? ExitStatus::design_failed : ExitStatus::fine);
}

ExitStatus run_command(const Options& options) {
  const LoadedDesigns loaded = load_designs(options);
  if (loaded.designs.empty()) {
    return loaded.exit_status;
  }
  CsvColumns columns;
  for (const Design& design : loaded.designs) {
    columns.add_knobs(design.knobs);
  }
  bool first = true;
  const auto print_row = [&](const Row& row) {
    if (options.format != "csv") {
      return;
    }
    if (std::exchange(first, false)) {
      columns.add_sizes(row.record->problem.dimensions);
      print(csv_header(columns.names()));
    }
    std::string line = csv_line(columns.names(), cells_of(row));
    line.pop_back();
    print((::isatty(STDOUT_FILENO) != 0 ? printable(line) : line) + '\n');
  };
  Mirror mirror(options.out, options.mirrored);
  const auto print_record = [&](const Row& row) {
    mirror.send(*row.record);
    const Json cells = cells_of(row);
    print_json(cells, options.format == "json" ? STDOUT_FILENO : -1);
    print_json(cells, options.json_descriptor);
  };
  const auto print_refusal = [&](const std::string& input, const std::string& reason) {
    print_json({{"refused", input}, {"reason", reason}}, options.json_descriptor);
  };
  const DeviceInfo device = device_for(loaded.designs, options.settings);
  if (!options.gpu_kinds.empty() && std::ranges::count(options.gpu_kinds, device.gpu_kind()) == 0) {
    note("these {} designs are for another kind of GPU", loaded.designs.size());
    return loaded.exit_status;
  }
  Worker worker(options.settings.limits, device);
  const ExitStatus status =
      sweep(loaded.designs, worker, options, {print_record, print_row, print_refusal});
  mirror.send_the_rest();
  return std::max(loaded.exit_status, status);
}

ExitStatus retime_command(const Options& options) {
  std::vector<Design> pairs;
  std::ranges::transform(named_designs(options), std::back_inserter(pairs), load_design);
  prepare_driver_for(pairs);
  const DeviceInfo device = choose_device(discover_devices(), options.settings.device, "");
  for (const Retimed& result : retime(pairs, device, options, options.case_hash)) {
    Json fields = result;
    to_json(fields, result.outcome);
    print_json(fields);
  }
  return ExitStatus::fine;
}

ExitStatus answer_command(const Options& options) {
  Worker worker(options.settings.limits,
                choose_device(discover_devices(), options.settings.device, "cpu"));
  answers_to({fs::absolute(options.case_folder), load_case(options.case_folder)}, options.settings,
             worker);
  return ExitStatus::fine;
}

}  // namespace clsweep
