// SPDX-License-Identifier: BSD-3-Clause
#include <fcntl.h>
#include <sys/prctl.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "cli/flags.hpp"
#include "cli/queries.hpp"
#include "worker/serve.hpp"

namespace clsweep {
namespace {

/// Otherwise the next file to be opened would take a closed stream's number, and its output.
void fill_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) {
      ::open("/dev/null", O_RDWR);
    }
  }
}

int run_host(int argc, char** argv) {
  CLI::App app("Builds, verifies and times OpenCL designs. Results go to standard output.",
               "clsweep-host");
  app.set_version_flag("--version", "clsweep-host " CLSWEEP_VERSION);
  app.footer(
      "Exit status: 0 if no design failed, 1 if one did, 2 for bad usage, no device or a refused "
      "input.");
  app.require_subcommand(1);
  app.add_flag_callback(
      "--end-with-parent", [] { ::prctl(PR_SET_PDEATHSIG, SIGKILL); },
      "End when the process that started this one ends");

  DesignOptions designs;
  SweepOptions options;
  OutputOptions output;
  std::string target;
  std::vector<std::string> sources;
  bool clear = false;

  CLI::App& devices = *app.add_subcommand("devices", "List the OpenCL devices");
  devices.add_option("--device", options.settings.device, "Only the one that this would choose");
  devices.add_option("--target", target, "Only the one that designs of this target would choose");
  devices.add_option("--format", output.format)->check(CLI::IsMember({"text", "json"}));

  CLI::App& compile = *app.add_subcommand("compile", "Build designs for a device");
  add_design_flags(compile, designs);
  add_build_flags(compile, options.settings);

  CLI::App& run = *app.add_subcommand("run", "Build, verify and time designs");
  add_design_flags(run, designs);
  add_problem_flags(run, options.problem);
  add_build_flags(run, options.settings);
  add_measure_flags(run, options.settings);
  run.add_option("--save", options.save, "Write each output after one application to DIR/NAME.npy")
      ->type_name("DIR");
  run.add_option("--out", options.out, "Keep records and results.csv in DIR, and resume from them")
      ->type_name("DIR");
  run.add_option("--format", output.format, "Of standard output; json is a record per line")
      ->take_last()
      ->check(CLI::IsMember({"csv", "json", "none"}));
  run.add_option("--json-fd", output.json_descriptor, "Also write the records to this descriptor");
  run.add_option("--for-gpu-kind", designs.gpu_kinds, "Run nothing on a device of another kind")
      ->allow_extra_args(false);
  add_baseline_flags(run, options.settings);

  std::string case_hash;
  CLI::App& retime =
      *app.add_subcommand("retime", "Time pairs of designs in turns, and print JSON");
  add_design_flags(retime, designs);
  add_problem_flags(retime, options.problem);
  add_build_flags(retime, options.settings);
  add_measure_flags(retime, options.settings);
  retime.add_option("--case-hash", case_hash, "Of the case, as its records have it")->required();

  std::string operation;
  std::string precision = "f32";
  CLI::App& sol = *app.add_subcommand("sol", "Print a problem's speed of light, as JSON");
  sol.add_option("OP", operation, "A built-in operation")->required();
  add_problem_flags(sol, options.problem);
  sol.add_option("--precision", precision)->check(CLI::IsMember({"f16", "f32", "f64", "none"}));
  sol.add_option("--device", options.settings.device, "Whose measured ceilings to use");
  add_profile_flag(sol, options.settings);
  std::string modelled;
  sol.add_option("--design", modelled, "Add the cycles that this design's layout fixes");

  CLI::App& structure =
      *app.add_subcommand("structure", "Print a problem's dimensions and index tables, as JSON");
  CLI::App& features = *app.add_subcommand(
      "features", "Print a problem's dimensions and its matrix's features, as JSON");
  for (CLI::App* command : {&structure, &features}) {
    command->add_option("OP", operation, "The operation")->required();
    add_problem_flags(*command, options.problem);
    command->add_option("--precision", precision)->check(CLI::IsMember({"f32", "f64", "none"}));
  }

  std::string design;
  CLI::App& layout = *app.add_subcommand(
      "layout", "Write a design's operands and layout arrays, and print their dimensions");
  layout.add_option("DESIGN_DIR", design, "The design")->required();
  add_problem_flags(layout, options.problem);
  layout.add_option("--save", options.save, "Where they go, as DIR/NAME.npy")->required();

  CLI::App& merge = *app.add_subcommand("merge", "Gather records into one results.csv");
  merge.add_option("FOLDER", sources, "Folders that sweeps have written");
  merge.add_option("--out", options.out, "The folder to gather them in")->required();

  CLI::App& cache = *app.add_subcommand("cache", "Show the size of the cache");
  cache.add_flag("--clear", clear, "Empty it first, except for the cases in use");

  add_queries(app);
  const CLI::App& worker = *app.add_subcommand("worker")->group("");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : static_cast<int>(ExitStatus::refused);
  }
  if (worker.parsed()) {
    serve();
  }
  if (devices.parsed()) {
    return static_cast<int>(devices_command(options.settings.device, target, output));
  }
  if (retime.parsed()) {
    return static_cast<int>(retime_command(designs, options, case_hash));
  }
  if (sol.parsed()) {
    return static_cast<int>(sol_command(operation, precision, modelled, options));
  }
  if (structure.parsed()) {
    return static_cast<int>(structure_command(operation, precision, options.problem));
  }
  if (features.parsed()) {
    return static_cast<int>(features_command(operation, precision, options.problem));
  }
  if (layout.parsed()) {
    return static_cast<int>(layout_command(design, options));
  }
  if (merge.parsed()) {
    return static_cast<int>(merge_command(sources, options.out));
  }
  if (compile.parsed()) {
    return static_cast<int>(compile_command(designs, options.settings));
  }
  if (run.parsed()) {
    return static_cast<int>(run_command(designs, options, output));
  }
  return static_cast<int>(cache.parsed() ? cache_command(clear) : ExitStatus::fine);
}

}  // namespace
}  // namespace clsweep

int main(int argc, char** argv) {
  std::signal(SIGXFSZ, SIG_IGN);  // A file size limit is then an error like a full disk.
  clsweep::fill_closed_streams();
  try {
    return clsweep::run_host(argc, argv);
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    clsweep::print_note(std::string("error: ") + error.what());
  }
  return static_cast<int>(clsweep::ExitStatus::refused);
}
