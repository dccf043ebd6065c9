// SPDX-License-Identifier: BSD-3-Clause
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>

#include <CLI/CLI.hpp>
#include <csignal>
#include <thread>

#include "cli/flags.hpp"
#include "worker/serve.hpp"

namespace clsweep {
namespace {

/// A host behind ssh gets no signal when its link ends, and would keep the device busy.
void end_with_reader() {
  std::thread([] {
    pollfd output{.fd = STDOUT_FILENO, .events = 0, .revents = 0};
    while (::poll(&output, 1, -1) < 0) {
    }
    ::kill(::getpid(), SIGKILL);
  }).detach();
}

/// Fills closed standard streams, since the next file opened would otherwise get their output.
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
  app.add_flag_callback("--end-with-reader", end_with_reader,
                        "End when standard output has no reader");
  app.add_option_function<std::int64_t>(
      "--now", [](std::int64_t now) { set_clock(std::chrono::microseconds(now)); },
      "The time for records, in microseconds since 1970");

  Options options;
  using Command = ExitStatus (*)(const Options&);
  std::map<const CLI::App*, Command> commands;
  const auto add = [&](const char* name, Command command, const char* help) -> CLI::App& {
    CLI::App* subcommand = app.add_subcommand(name, help);
    commands[subcommand] = command;
    return *subcommand;
  };

  CLI::App& devices = add("devices", devices_command, "List the OpenCL devices");
  devices.add_option("--device", options.settings.device, "List only the device of this choice");
  devices.add_option("--target", options.target, "List only the device for designs of this target");
  devices.add_option("--format", options.format)->check(CLI::IsMember({"text", "json"}));

  CLI::App& compile = add("compile", compile_command, "Build designs for a device");
  add_design_flags(compile, options);
  add_build_flags(compile, options.settings);

  CLI::App& run = add("run", run_command, "Build, verify and time designs");
  CLI::App& retime =
      add("retime", retime_command, "Time pairs of designs in turns, and print JSON");
  for (CLI::App* command : {&run, &retime}) {
    add_design_flags(*command, options);
    add_problem_flags(*command, options.problem);
    add_build_flags(*command, options.settings);
    add_measure_flags(*command, options.settings);
  }
  run.add_option("--save", options.save, "Write each output after one application to DIR/NAME.npy")
      ->type_name("DIR");
  run.add_option("--out", options.out, "Keep records and results.csv in DIR, and resume from them")
      ->type_name("DIR");
  run.add_option("--format", options.format,
                 "The format of standard output; json is a record per line")
      ->take_last()
      ->check(CLI::IsMember({"csv", "json", "none"}));
  run.add_option("--json-fd", options.json_descriptor, "Also write the records to this descriptor");
  run.add_option("--mirror", options.mirrored, "Print the files of --out that this list lacks")
      ->type_name("FILE");
  run.add_option("--for-gpu-kind", options.gpu_kinds, "Run nothing on a device of another kind")
      ->allow_extra_args(false);
  add_baseline_flags(run, options.settings);

  retime.add_option("--case-hash", options.case_hash, "The case's hash, as in its records")
      ->required();

  CLI::App& sol = add("sol", sol_command, "Print a problem's speed of light, as JSON");
  sol.add_option("OP", options.operation, "A built-in operation")->required();
  add_problem_flags(sol, options.problem);
  sol.add_option("--precision", options.precision)
      ->check(CLI::IsMember({"f16", "f32", "f64", "none"}));
  sol.add_option("--device", options.settings.device, "The device whose measured ceilings apply");
  add_profile_flag(sol, options.settings);
  sol.add_option("--design", options.design, "Add the cycles that this design's layout fixes");

  CLI::App& structure =
      add("structure", structure_command, "Print a problem's dimensions and index tables, as JSON");
  CLI::App& features = add("features", features_command,
                           "Print a problem's dimensions and its matrix's features, as JSON");
  for (CLI::App* command : {&structure, &features}) {
    command->add_option("OP", options.operation, "The operation")->required();
    add_problem_flags(*command, options.problem);
    command->add_option("--precision", options.precision)
        ->check(CLI::IsMember({"f32", "f64", "none"}));
  }

  CLI::App& layout = add("layout", layout_command,
                         "Write a design's operands and layout arrays, and print their dimensions");
  layout.add_option("DESIGN_DIR", options.design, "The design")->required();
  add_problem_flags(layout, options.problem);
  layout.add_option("--save", options.save, "Write each array to DIR/NAME.npy")->required();

  CLI::App& answer =
      add("answer", answer_command,
          "Store what a case's reference design computes, for a board that cannot build it");
  answer.add_option("CASE_DIR", options.case_folder, "The case")->required();
  add_build_flags(answer, options.settings);

  CLI::App& merge = add("merge", merge_command, "Gather records into one results.csv");
  merge.add_option("FOLDER", options.sources, "Folders that sweeps have written");
  merge.add_option("--out", options.out, "The folder to gather them in")->required();

  CLI::App& cache = add("cache", cache_command, "Show the size of the cache");
  cache.add_flag("--clear", options.clear, "Empty the cache first, except for the cases in use");

  CLI::App& rows = add("rows", rows_command, "Print a sweep's columns and then its rows, as JSON");
  rows.add_option("DIR", options.out, "A sweep's folder")
      ->required()
      ->check(CLI::ExistingDirectory);

  CLI::App& convert = add("convert", convert_command, "Write a matrix in another format");
  convert.add_option("FILE", options.file, "A matrix, or a dense operand")->required();
  convert.add_option("--out", options.out, "The new file, whose ending names the format")
      ->required();
  convert.add_option("--variable", options.variable,
                     "The operand's name, for a .mat file of several");
  add_edge_flags(convert, options.problem.edges);
  const CLI::App& worker = *app.add_subcommand("worker")->group("");

  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : static_cast<int>(ExitStatus::refused);
  }
  if (worker.parsed()) {
    serve();
  }
  return static_cast<int>(commands.at(app.get_subcommands().front())(options));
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
