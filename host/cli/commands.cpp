// SPDX-License-Identifier: BSD-3-Clause
#include "cli/commands.hpp"

#include <algorithm>

#include "arrays/excerpt.hpp"
#include "arrays/npy.hpp"
#include "bench/laid_out_case.hpp"
#include "cases/cache_folder.hpp"
#include "cli/mirror.hpp"
#include "results/results_folder.hpp"
#include "runtime/boards.hpp"
#include "sparse/dense.hpp"
#include "sparse/write.hpp"
#include "support/memory.hpp"
#include "support/outputs.hpp"
#include "sweep/answers.hpp"
#include "sweep/builds.hpp"
#include "sweep/retime.hpp"

namespace clsweep {
namespace {

/// Sets the variables that the workers inherit.
void prepare_driver_for(const std::vector<Design>& designs) {
  point_to_emulated_board(designs);
  if (std::ranges::any_of(designs, [](const Design& each) { return !each.incumbent.empty(); })) {
    compile_as_in_a_program();
  }
}

DeviceInfo device_for(const std::vector<Design>& designs, const Settings& settings) {
  prepare_driver_for(designs);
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

void print_json(const Json& value, int descriptor) {
  if (descriptor >= 0) {
    print(to_text(value) + '\n', descriptor);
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

ExitStatus designs_command(const DesignOptions& designs) {
  for (const fs::path& folder : complete_designs(named_designs(designs), designs.shard)) {
    print(folder.string() + '\0');
  }
  return ExitStatus::fine;
}

ExitStatus compile_command(const DesignOptions& designs, const Settings& settings) {
  const LoadedDesigns loaded = load_designs(designs);
  if (loaded.designs.empty()) {
    return loaded.exit_status;
  }
  Worker worker(settings.limits, device_for(loaded.designs, settings));
  const std::vector<Build> builds = build_designs(loaded.designs, settings, worker);
  const auto failed = std::ranges::count_if(builds, &Outcome::is_failure, &Build::outcome);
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
    columns.add_knobs(design.knobs);
  }
  bool first = true;
  const auto print_row = [&](const Row& row) {
    if (output.format != "csv") {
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
  Mirror mirror(options.out, output.mirrored);
  const auto print_record = [&](const Row& row) {
    mirror.send(*row.record);
    const Json cells = cells_of(row);
    print_json(cells, output.format == "json" ? STDOUT_FILENO : -1);
    print_json(cells, output.json_descriptor);
  };
  const auto print_refusal = [&](const std::string& input, const std::string& reason) {
    print_json({{"refused", input}, {"reason", reason}}, output.json_descriptor);
  };
  const DeviceInfo device = device_for(loaded.designs, options.settings);
  if (!designs.gpu_kinds.empty() && std::ranges::count(designs.gpu_kinds, device.gpu_kind()) == 0) {
    note("these {} designs are for another kind of GPU", loaded.designs.size());
    return loaded.exit_status;
  }
  Worker worker(options.settings.limits, device);
  const ExitStatus status =
      sweep(loaded.designs, worker, options, {print_record, print_row, print_refusal});
  mirror.send_the_rest();
  return std::max(loaded.exit_status, status);
}

ExitStatus retime_command(const DesignOptions& designs, const SweepOptions& options,
                          const std::string& case_hash) {
  std::vector<Design> pairs;
  std::ranges::transform(named_designs(designs), std::back_inserter(pairs), load_design);
  prepare_driver_for(pairs);
  const DeviceInfo device = choose_device(discover_devices({}), options.settings.device, "");
  for (const Retimed& result : retime(pairs, device, options, case_hash)) {
    Json fields = result;
    to_json(fields, result.outcome);
    print_json(fields);
  }
  return ExitStatus::fine;
}

ExitStatus answer_command(const fs::path& folder, const Settings& settings) {
  Worker worker(settings.limits, choose_device(discover_devices({}), settings.device, "cpu"));
  answers_to({fs::absolute(folder), load_case(folder)}, settings, worker);
  return ExitStatus::fine;
}

ExitStatus layout_command(const fs::path& folder, const SweepOptions& options) {
  const Design design = load_design(folder);
  const std::vector<Input> inputs = list_inputs(options.problem);
  const CacheEntry entry = prepare_cases(inputs.front(), design.operation, design.precision);
  if (inputs.size() > 1 || entry.cases.size() > 1) {
    refuse("found several inputs, expected one");
  }
  const Case& test_case = entry.cases.front().problem;
  const LaidOutCase laid_out = lay_out(design, test_case);
  Arrays arrays = laid_out.arrays.at(ValueKind::real);
  arrays.insert(test_case.real.operands.begin(), test_case.real.operands.end());
  for (const auto& [name, array] : arrays) {
    require_replaceable(options.save / (name + ".npy"), "layout");
  }
  for (const auto& [name, array] : arrays) {
    write_npy(options.save / (name + ".npy"), array, "layout");
  }
  Integers dimensions = test_case.dimensions;
  dimensions.insert(laid_out.dimensions.begin(), laid_out.dimensions.end());
  print_json(dimensions);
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

ExitStatus rows_command(const fs::path& folder) {
  const ResultsFolder results(folder, Access::read);
  print_json({{"columns", results.columns()}});
  for (const std::string& line :
       results.all_rows([](const Json& cells) { return to_text(cells) + '\n'; })) {
    print(line);
  }
  return ExitStatus::fine;
}

ExitStatus convert_command(const fs::path& file, const fs::path& out, const EdgeOptions& edges,
                           const std::string& variable) {
  require_replaceable(out, matrix_kind);
  if (out.extension() == ".npy") {
    write_npy(out, read_dense(file, ElementType::f64, variable), matrix_kind);
    return ExitStatus::fine;
  }
  const FileFormat format = format_of(out);
  const std::vector<Csr> matrices = read_matrices(file, ElementType::f64, edges);
  MatrixWriter writer(out, format, static_cast<std::int32_t>(matrices.size()));
  std::ranges::for_each(matrices, [&](const Csr& matrix) { writer.write(matrix); });
  writer.commit();
  return ExitStatus::fine;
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
