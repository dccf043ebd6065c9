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

  CLI::App& list = *app.add_subcommand("designs", "List design folders, each ended by NUL");
  add_design_flags(list, designs);

  CLI::App& compile = *app.add_subcommand("compile", "Build designs for a device");
  add_design_flags(compile, designs);
  add_build_flags(compile, options.settings);

  CLI::App& run = *app.add_subcommand("run", "Build, verify and time designs");
  CLI::App& retime =
      *app.add_subcommand("retime", "Time pairs of designs in turns, and print JSON");
  for (CLI::App* command : {&run, &retime}) {
    add_design_flags(*command, designs);
    add_problem_flags(*command, options.problem);
    add_build_flags(*command, options.settings);
    add_measure_flags(*command, options.settings);
  }
  run.add_option("--save", options.save, "Write each output after one application to DIR/NAME.npy")
      ->type_name("DIR");
  run.add_option("--out", options.out, "Keep records and results.csv in DIR, and resume from them")
      ->type_name("DIR");
  run.add_option("--format", output.format, "Of standard output; json is a record per line")
      ->take_last()
      ->check(CLI::IsMember({"csv", "json", "none"}));
  run.add_option("--json-fd", output.json_descriptor, "Also write the records to this descriptor");
  run.add_option("--mirror", output.mirrored, "Print the files of --out that this list lacks")
      ->type_name("FILE");
  run.add_option("--for-gpu-kind", designs.gpu_kinds, "Run nothing on a device of another kind")
      ->allow_extra_args(false);
  add_baseline_flags(run, options.settings);

  std::string case_hash;
  retime.add_option("--case-hash", case_hash, "Of the case, as its records have it")->required();

  std::string operation;
  std::string precision = "f32";
  CLI::App& sol = *app.add_subcommand("sol", "Print a problem's speed of light, as JSON");
  sol.add_option("OP", operation, "A built-in operation")->required();
  add_problem_flags(sol, options.problem);
  sol.add_option("--precision", precision)->check(CLI::IsMember({"f16", "f32", "f64", "none"}));
  sol.add_option("--device", options.settings.device, "Whose measured ceilings to use");
  add_profile_flag(sol, options.settings);
  std::string design;
  sol.add_option("--design", design, "Add the cycles that this design's layout fixes");

  CLI::App& structure =
      *app.add_subcommand("structure", "Print a problem's dimensions and index tables, as JSON");
  CLI::App& features = *app.add_subcommand(
      "features", "Print a problem's dimensions and its matrix's features, as JSON");
  for (CLI::App* command : {&structure, &features}) {
    command->add_option("OP", operation, "The operation")->required();
    add_problem_flags(*command, options.problem);
    command->add_option("--precision", precision)->check(CLI::IsMember({"f32", "f64", "none"}));
  }

  CLI::App& layout = *app.add_subcommand(
      "layout", "Write a design's operands and layout arrays, and print their dimensions");
  layout.add_option("DESIGN_DIR", design, "The design")->required();
  add_problem_flags(layout, options.problem);
  layout.add_option("--save", options.save, "Where they go, as DIR/NAME.npy")->required();

  std::string case_folder;
  CLI::App& answer = *app.add_subcommand(
      "answer", "Store what a case's reference design computes, for a board that cannot build it");
  answer.add_option("CASE_DIR", case_folder, "The case")->required();
  add_build_flags(answer, options.settings);

  CLI::App& merge = *app.add_subcommand("merge", "Gather records into one results.csv");
  merge.add_option("FOLDER", sources, "Folders that sweeps have written");
  merge.add_option("--out", options.out, "The folder to gather them in")->required();

  CLI::App& cache = *app.add_subcommand("cache", "Show the size of the cache");
  cache.add_flag("--clear", clear, "Empty it first, except for the cases in use");

  CLI::App& rows =
      *app.add_subcommand("rows", "Print a sweep's columns and then its rows, as JSON");
  rows.add_option("DIR", options.out, "A sweep's folder")
      ->required()
      ->check(CLI::ExistingDirectory);

  std::string file;
  std::string variable;
  CLI::App& convert = *app.add_subcommand("convert", "Write a matrix in another format");
  convert.add_option("FILE", file, "A matrix, or a dense operand")->required();
  convert.add_option("--out", options.out, "Its ending names the format")->required();
  convert.add_option("--variable", variable, "The operand's name, for a .mat file of several");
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
  const std::map<const CLI::App*, std::function<ExitStatus()>> commands{
      {&devices, [&] { return devices_command(options.settings.device, target, output); }},
      {&list, [&] { return designs_command(designs); }},
      {&compile, [&] { return compile_command(designs, options.settings); }},
      {&run, [&] { return run_command(designs, options, output); }},
      {&retime, [&] { return retime_command(designs, options, case_hash); }},
      {&sol, [&] { return sol_command(operation, precision, design, options); }},
      {&structure, [&] { return structure_command(operation, precision, options.problem); }},
      {&features, [&] { return features_command(operation, precision, options.problem); }},
      {&layout, [&] { return layout_command(design, options); }},
      {&answer, [&] { return answer_command(case_folder, options.settings); }},
      {&merge, [&] { return merge_command(sources, options.out); }},
      {&rows, [&] { return rows_command(options.out); }},
      {&convert,
       [&] { return convert_command(file, options.out, options.problem.edges, variable); }},
      {&cache, [&] { return cache_command(clear); }}};
  return static_cast<int>(commands.at(app.get_subcommands().front())());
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
