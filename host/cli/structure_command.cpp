// SPDX-License-Identifier: BSD-3-Clause
#include "cli/commands.hpp"
#include "model/interface.hpp"
#include "runtime/layouts/features.hpp"
#include "sparse/read.hpp"
#include "support/hash.hpp"
#include "sweep/device_lock.hpp"

namespace clsweep {
namespace {

/// No kernel's source should hold a longer table.
constexpr std::size_t longest_table = 1 << 16;

Json structure_of(const Case& problem) {
  Json tables = Json::object();
  for (const auto& [name, array] : problem.real.operands) {
    if (array.type() == ElementType::i32) {
      tables[name] = {{"hash", hash_of(array.bytes())}};
      if (const auto indices = array.as<std::int32_t>(); indices.size() <= longest_table) {
        tables[name]["indices"] = std::vector(indices.begin(), indices.end());
      }
    }
  }
  return {{"dimensions", problem.dimensions}, {"tables", tables}};
}

/// For each of the input's matrices, or else once.
std::vector<Json> features_in(const Input& input, const std::string& operation,
                              ElementType precision) {
  const auto described = [](const Integers& dimensions, const Arrays& operands) {
    return Json{{"dimensions", dimensions}, {"features", features_of(dimensions, operands)}};
  };
  std::vector<Json> found;
  if (input.kind == Input::Kind::matrix) {
    for (Csr& matrix : read_matrices(input.path, precision)) {
      Recipe recipe{precision, std::move(matrix), input.operands};
      const Integers dimensions = work_of(operation, recipe).dimensions;
      Csr read = std::move(recipe.matrix).value_or(Csr());
      found.push_back(described(dimensions, {{"Ap", Array(std::move(read.row_starts))},
                                             {"Aj", Array(std::move(read.columns))}}));
    }
  } else if (input.kind == Input::Kind::generated &&
             std::ranges::count(interface_of(operation, precision), "Aj", &Operand::name) == 0) {
    found.push_back(described(work_of(operation, {precision, {}, input.operands}).dimensions, {}));
  } else {
    const CacheEntry entry = prepare_cases(input, operation, precision);
    const Case& problem = entry.cases.front().problem;
    found.push_back(described(problem.dimensions, problem.real.operands));
  }
  return found;
}

}  // namespace

ExitStatus features_command(const std::string& operation, const std::string& precision,
                            const ProblemOptions& problem) {
  for (const Input& input : list_inputs(problem)) {
    std::vector<Json> found = features_in(input, operation, precision_named(precision));
    for (std::size_t index = 0; index < found.size(); ++index) {
      found[index]["input"] = label_of(input, name_of_case(input.name, index, found.size()));
      print(to_text(found[index]) + '\n');
    }
  }
  return ExitStatus::fine;
}

ExitStatus structure_command(const std::string& operation, const std::string& precision,
                             const ProblemOptions& problem) {
  const FileLock cpu_lock = lock_for_cpu_work();
  for (const Input& input : list_inputs(problem)) {
    try {
      const CacheEntry entry = prepare_cases(input, operation, precision_named(precision));
      for (std::size_t index = 0; index < entry.cases.size(); ++index) {
        Json structure = structure_of(entry.cases[index].problem);
        structure.update(
            {{"input", label_of(input, name_of_case(input.name, index, entry.cases.size()))},
             {"folder", entry.cases[index].folder}});
        print(to_text(structure) + '\n');
      }
    } catch (const Refusal& refusal) {
      print(to_text({{"refusal", refusal.what()}}) + '\n');
    }
  }
  return ExitStatus::fine;
}

}  // namespace clsweep
