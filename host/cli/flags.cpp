// SPDX-License-Identifier: BSD-3-Clause
#include "cli/flags.hpp"

#include <fmt/ranges.h>

#include "baselines/baselines.hpp"
#include "cases/flag_values.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

using Texts = std::vector<std::string>;

constexpr int max_samples = 1'000'000;
constexpr int max_finalists = 1000;
constexpr int max_jobs = 1024;
constexpr std::size_t max_label_bytes = 60;

/// A path may hold commas, so a comma starts the next item only if a library's name follows.
void add_baselines(const std::string& text, std::map<std::string, std::string>& baselines) {
  std::vector<std::string> known = library_names();
  known.emplace_back("all");
  std::string* path = nullptr;
  for (const std::string& item : CLI::detail::split(text, ',')) {
    const std::size_t sign = item.find('=');
    const std::string name = lower_case(CLI::detail::trim_copy(item.substr(0, sign)));
    if (name == "all" && sign != item.npos) {
      refuse("--baseline: found '{}', but a path belongs to one library", item);
    }
    if (std::ranges::count(known, name) > 0) {
      baselines.try_emplace(name);
      path = sign != item.npos
                 ? &(baselines[name] = split_assignment("--baseline", item, "NAME=PATH").second)
                 : nullptr;
    } else if (path != nullptr) {
      *path += ',' + item;
    } else {
      refuse("--baseline: found '{}', expected some of {}", item, fmt::join(known, ", "));
    }
  }
}

void add_seconds(CLI::App& command, const std::string& flag, double& seconds,
                 const std::string& help) {
  const auto store = [&seconds, flag](double value) {
    if (!(value > 0 && value <= 1e9)) {
      refuse("{}: found {}, expected a positive number of seconds", flag, value);
    }
    seconds = value;
  };
  command.add_option_function<double>(flag, store, fmt::format("{} (default {:g})", help, seconds))
      ->type_name("SECONDS")
      ->take_last();
}

std::string checked_label(const std::string& text) {
  std::string label = CLI::detail::trim_copy(text);
  if (label.empty() || label.size() > max_label_bytes) {
    refuse("--label: found {} bytes, expected a name of 1 to {}", label.size(), max_label_bytes);
  }
  return Json::parse(to_text(label));  // A record stores only UTF-8.
}

/// A repeatable flag takes one value each time, so that it swallows no design folder.
void add_repeatable(CLI::App& command, const std::string& flag, const std::string& value,
                    const std::string& help, const std::function<void(const std::string&)>& take) {
  const auto take_all = [take](const Texts& texts) { std::ranges::for_each(texts, take); };
  command.add_option_function<Texts>(flag, take_all, help)
      ->type_name(value)
      ->allow_extra_args(false);
}

}  // namespace

void add_design_flags(CLI::App& command, Options& options) {
  command.add_option_function<Texts>(
      "DESIGN_DIR", [&](const Texts& texts) { options.designs.assign(texts.begin(), texts.end()); },
      "Designs, or folders of designs");
  command.add_flag("--designs-from-stdin", options.more_on_stdin,
                   "Read more designs from standard input, separated by NUL");
  add_repeatable(command, "--shard", "I/N", "Only every Nth design by name, from the Ith on",
                 [&](const std::string& text) { options.shard = Shard::parse(text); });
}

void add_build_flags(CLI::App& command, Settings& settings) {
  command.add_option("--device", settings.device,
                     "Index, type (cpu, gpu, accelerator) or part of the name; by default the "
                     "first that suits the designs' target");
  command
      .add_option("--jobs", settings.jobs,
                  "Builds at once; by default one per processor, and at most 8 for a GPU")
      ->take_last()
      ->check(CLI::Range(1, max_jobs));
  add_seconds(command, "--build-timeout", settings.limits.build_s,
              "Time limit for building a design");
  command.add_flag_callback(
      "--retry-failed", [&] { settings.redo = std::max(settings.redo, Redo::failures); },
      "Redo what is on record as anything but ok");
  command.add_flag_callback(
      "--force", [&] { settings.redo = Redo::everything; }, "Redo everything");
}

void add_edge_flags(CLI::App& command, EdgeOptions& edges) {
  command.add_option("--columns", edges.columns, "An edge list's columns, by name or position")
      ->type_name("SOURCE,TARGET[,WEIGHT]")
      ->take_last();
  command.add_flag("--undirected", edges.undirected, "Each edge of an edge list counts both ways");
}

void add_problem_flags(CLI::App& command, ProblemOptions& problem) {
  add_repeatable(command, "--input", "MATRIX", "A matrix file or a folder of them; repeatable",
                 [&](const std::string& path) { problem.matrices.emplace_back(path); });
  add_repeatable(command, "--case", "DIR", "A ready case of your own; repeatable",
                 [&](const std::string& path) { problem.cases.emplace_back(path); });
  add_repeatable(command, "--operand", "NAME=FILE", "An operand as .npy, .mtx or .mat; repeatable",
                 [&](const std::string& text) { problem.add_operand(text); });
  add_edge_flags(command, problem.edges);
  add_repeatable(command, "--size", "m=M,n=N1,N2,...",
                 "The problem's sizes; several values are an axis",
                 [&](const std::string& text) { problem.add_sizes(text); });
  add_repeatable(command, "--seed", "N", "For the operands that are not given (default 1)",
                 [&](const std::string& text) {
                   problem.operands.seed = whole_number<std::uint64_t>("--seed", text);
                 });
}

void add_profile_flag(CLI::App& command, Settings& settings) {
  command.add_option_function<std::string>(
      "--profile-json", [&](const std::string& json) { settings.profile = parse_profile(json); },
      "A datasheet in place of the measured ceilings, as `clsweep --profile` passes it");
}

void add_baseline_flags(CLI::App& command, Settings& settings) {
  add_repeatable(command, "--baseline", "NAME[=PATH],...",
                 fmt::format("Libraries to run beside the designs: {} or all",
                             fmt::join(library_names(), ", ")),
                 [&](const std::string& text) { add_baselines(text, settings.baselines); });
  add_repeatable(command, "--library-folder", "DIR",
                 "Where to look for libraries after the loader's folders",
                 [&](const std::string& folder) { settings.library_folders.emplace_back(folder); });
}

// The last value counts, so that a user's flags replace the flags in a bundle's script.
void add_measure_flags(CLI::App& command, Settings& settings) {
  add_profile_flag(command, settings);
  add_repeatable(command, "--label", "NAME", "A short name for the device and its set-up",
                 [&](const std::string& name) { settings.label = checked_label(name); });
  command
      .add_option("--samples", settings.stopping.samples,
                  "Exactly this many samples; by default until the median's interval is tight")
      ->take_last()
      ->check(CLI::Range(1, max_samples));
  add_seconds(command, "--sample-time", settings.stopping.budget_s,
              "Time after which sampling a design ends, tight or not");
  command
      .add_option("--finalists", settings.finalists,
                  "With --out, at most this many designs are timed again, in rounds (default 24)")
      ->take_last()
      ->check(CLI::Range(0, max_finalists));
  command
      .add_option("--cache", settings.cache, "cold flushes the device's cache before each sample")
      ->take_last()
      ->check(CLI::IsMember({"warm", "cold"}));
  add_seconds(command, "--timeout", settings.limits.run_s,
              "Time limit for one application of a design");
}

}  // namespace clsweep
