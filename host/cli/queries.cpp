// SPDX-License-Identifier: BSD-3-Clause
#include "cli/queries.hpp"

#include <fmt/ranges.h>

#include <iostream>

#include "arrays/npy.hpp"
#include "cli/flags.hpp"
#include "model/synthesis.hpp"
#include "results/results_folder.hpp"
#include "sparse/dense.hpp"
#include "support/outputs.hpp"

namespace clsweep {
namespace {

/// For paths and sources, which need not be UTF-8.
std::string in_hex(std::string_view bytes) {
  return fmt::format("{:02x}",
                     fmt::join(std::vector<std::uint8_t>(bytes.begin(), bytes.end()), ""));
}

void print_folders(const DesignOptions& designs) {
  for (const fs::path& folder : find_designs(designs)) {
    print(folder.string() + '\0');
  }
}

Json description_of(const Design& design) {
  Json launches = Json::array();
  for (std::size_t step = 0; step < design.steps.size(); ++step) {
    const std::vector<Step> alone{design.steps[step]};
    for (const Launch* launch : all_of_kind<Launch>(alone)) {
      launches.push_back({{"step", step},
                          {"kernel", launch->kernel},
                          {"parts", launch->may_cut ? Json(design.parts()) : Json()}});
    }
  }
  return {{"target", design.target},
          {"source", in_hex(design.source)},
          {"hash", design.hash},
          {"files_hash", design.files_hash},
          {"name_as_version", name_of_version(design.name, design.hash)},
          {"build_options", design.build_options},
          {"launches", launches},
          {"lacks_binary", design.is_for_fpga() && Synthesis(design).identity("hardware").empty()}};
}

void print_descriptions() {
  for (std::string folder; std::getline(std::cin, folder, '\0');) {
    try {
      print(to_text(description_of(load_design(folder))) + '\n');
    } catch (const Refusal& refusal) {
      print(to_text({{"refusal", refusal.what()}}) + '\n');
    }
  }
}

void print_problem(const ProblemOptions& problem) {
  Json answer = {{"axes", Json::array()}, {"operands", Json::object()}, {"inputs", Json::array()}};
  for (const SizeAxis& axis : problem.sizes) {
    answer["axes"].push_back({{"names", axis.names}, {"values", axis.values}});
  }
  for (const auto& [name, file] : problem.operands.files) {
    answer["operands"][name] = in_hex(file.string());
  }
  for (const Input& input : list_inputs(problem)) {
    answer["inputs"].push_back({{"name", input.full_name()},
                                {"file", in_hex(input.path.string())},
                                {"sizes", input.operands.sizes}});
  }
  print(to_text(answer) + '\n');
}

void print_rows(const fs::path& folder) {
  const ResultsFolder results(folder, Access::read);
  print(to_text({{"columns", results.columns().names()}}) + '\n');
  results.each_row([](const Json& row) { print(to_text(row) + '\n'); });
}

void print_cached_case(const std::string& key) {
  if (const std::optional<Json> entry = CaseCache().find(key)) {
    print(to_text({{"folder", in_hex(field<std::string>(*entry, "folder"))},
                   {"note", (*entry)["note"]}}) +
          '\n');
  }
}

void cache_case(const std::vector<std::string>& key_and_folder) {
  CaseCache().adopt(key_and_folder[0], key_and_folder[1], Json::parse(std::cin));
}

void convert_to_npy(const std::vector<std::string>& files) {
  write_npy(files[1], read_dense(files[0], ElementType::f64));
}

/// `place` takes each draft and then its place. `foreign` prints the files that are not
/// replaceable.
void apply_to_outputs(const std::vector<std::string>& action_and_kind) {
  const std::string& action = action_and_kind[0];
  const std::string& kind = action_and_kind[1];
  for (std::string file; std::getline(std::cin, file, '\0');) {
    if (std::string place; action == "place" && std::getline(std::cin, place, '\0')) {
      put_in_place(file, place, kind);
    } else if (action == "remove") {
      remove_output(file, kind);
    } else if (action == "claim") {
      require_results_folder(file);
    } else if (action == "require") {
      require_replaceable(file, kind);
    } else if (!is_replaceable(file, kind)) {
      print(file + '\0');
    }
  }
}

void print_csv() {
  const Json table = Json::parse(std::cin);
  print(csv_table(table.at("columns"), table.at("rows")));
}

template <typename Options>
void add_query(CLI::App& app, const char* name, const char* help, void (*answer)(const Options&),
               void (*add_flags)(CLI::App&, Options&)) {
  const auto options = std::make_shared<Options>();
  add_flags(*app.add_subcommand(name, help)->callback([=] { answer(*options); }), *options);
}

}  // namespace

void add_queries(CLI::App& app) {
  add_query(app, "designs", "List design folders, each ended by NUL", print_folders,
            add_design_flags);
  app.add_subcommand("describe", "Describe the designs named on standard input, as JSON")
      ->callback(print_descriptions);
  add_query(app, "problem", "Print a problem's axes, operands and inputs, as JSON", print_problem,
            add_problem_flags);
  add_query<fs::path>(app, "rows", "Print a sweep's columns and then its rows, as JSON", print_rows,
                      [](CLI::App& command, fs::path& folder) {
                        command.add_option("DIR", folder, "A sweep's folder")
                            ->required()
                            ->check(CLI::ExistingDirectory);
                      });
  add_query<std::string>(
      app, "cached", "Print where the cache has a script's case, and its note, as JSON",
      print_cached_case,
      [](CLI::App& command, std::string& key) { command.add_option("KEY", key)->required(); });
  add_query<std::vector<std::string>>(
      app, "keep", "Copy a script's case to the cache, with the JSON note on standard input",
      cache_case, [](CLI::App& command, std::vector<std::string>& words) {
        command.add_option("KEY_AND_FOLDER", words)->required()->expected(2);
      });
  add_query<std::vector<std::string>>(
      app, "npy", "Write a dense operand as a .npy file of doubles", convert_to_npy,
      [](CLI::App& command, std::vector<std::string>& files) {
        command.add_option("FROM_AND_TO", files)->required()->expected(2);
      });
  add_query<std::vector<std::string>>(
      app, "outputs", "require, place, remove or list as foreign the files on standard input",
      apply_to_outputs, [](CLI::App& command, std::vector<std::string>& words) {
        command.add_option("ACTION_AND_KIND", words)->required()->expected(2);
      });
  app.add_subcommand("csv", "Turn the JSON table on standard input into CSV")->callback(print_csv);
}

}  // namespace clsweep
