// SPDX-License-Identifier: BSD-3-Clause
#include "cli/commands.hpp"

#include <algorithm>

#include "arrays/npy.hpp"
#include "bench/laid_out_case.hpp"
#include "cases/cache_folder.hpp"
#include "results/results_folder.hpp"
#include "sparse/dense.hpp"
#include "sparse/write.hpp"
#include "support/memory.hpp"
#include "support/outputs.hpp"

namespace clsweep {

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

ExitStatus devices_command(const Options& options) {
  std::vector<DeviceInfo> devices = discover_devices();
  if (!options.settings.device.empty() || !options.target.empty() || devices.empty()) {
    devices = {choose_device(devices, options.settings.device, options.target)};
  }
  for (const DeviceInfo& device : devices) {
    Json fields = device;
    fields.update({{"target", device.target()},
                   {"has_compiler", device.has_compiler()},
                   {"gpu_kind", device.gpu_kind()}});
    print(options.format == "json"
              ? to_text(fields) + '\n'
              : fmt::format("{}: {} ({}, {}, driver {})\n", device.index, device.name, device.type,
                            device.platform, device.driver));
  }
  return ExitStatus::fine;
}

ExitStatus layout_command(const Options& options) {
  const Design design = load_design(options.design);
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

/// Without sources, a merge brings results.csv up to date with what was synthesized.
ExitStatus merge_command(const Options& options) {
  const std::vector<std::string>& sources = options.sources;
  const fs::path& out = options.out;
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

ExitStatus rows_command(const Options& options) {
  if (!holds_a_sweep(options.out)) {
    refuse("{}: found no records and no designs, expected a sweep's folder", options.out.string());
  }
  const ResultsFolder results(options.out, Access::read);
  print_json({{"columns", results.columns()}});
  for (const std::string& line :
       results.all_rows([](const Json& cells) { return to_text(cells) + '\n'; })) {
    print(line);
  }
  return ExitStatus::fine;
}

ExitStatus convert_command(const Options& options) {
  const fs::path& out = options.out;
  require_replaceable(out, matrix_kind);
  if (out.extension() == ".npy") {
    write_npy(out, read_dense(options.file, ElementType::f64, options.variable), matrix_kind);
    return ExitStatus::fine;
  }
  const FileFormat format = format_of(out);
  const std::vector<Csr> matrices =
      read_matrices(options.file, ElementType::f64, options.problem.edges);
  MatrixWriter writer(out, format, static_cast<std::int32_t>(matrices.size()));
  std::ranges::for_each(matrices, [&](const Csr& matrix) { writer.write(matrix); });
  writer.commit();
  return ExitStatus::fine;
}

ExitStatus cache_command(const Options& options) {
  const CaseCache cases;
  if (options.clear) {
    cases.shrink_to(0);
    remove_cached_files();
  }
  print(fmt::format("{}: {} of cases, capped at {}\n", cache_folder().string(),
                    format_bytes(cases.size_bytes()), format_bytes(cases.cap_bytes())));
  return ExitStatus::fine;
}

}  // namespace clsweep
