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

Json described(const Integers& dimensions, double bytes, double flops) {
  return {{"dimensions", dimensions}, {"bytes", bytes}, {"flops", flops}};
}

Json described(const Case& test_case) {
  return described(test_case.dimensions, test_case.bytes, test_case.flops.value_or(0));
}

Json structure_of(const Case& test_case) {
  Json tables = Json::object();
  for (const auto& [name, array] : test_case.real.operands) {
    if (array.type() == ElementType::i32) {
      tables[name] = {{"hash", hash_of(array.bytes())}};
      if (const auto indices = array.as<std::int32_t>(); indices.size() <= longest_table) {
        tables[name]["indices"] = std::vector(indices.begin(), indices.end());
      }
    }
  }
  Json structure = described(test_case);
  structure["tables"] = tables;
  return structure;
}

/// Describes each of the input's matrices, or else its one problem.
std::vector<Json> features_in(const Input& input, const std::string& operation,
                              ElementType precision) {
  std::vector<Json> found;
  const auto add = [&](Json size, const Arrays& operands) {
    size["features"] = features_of(size["dimensions"], operands);
    found.push_back(std::move(size));
  };
  const auto add_work = [&](const Work& work, const Arrays& operands) {
    const std::size_t value_bytes = work.unit.empty() ? size_of(precision) : 0;
    add(described(work.dimensions, work.bytes(value_bytes), work.flops), operands);
  };
  if (input.kind == Input::Kind::matrix) {
    for (Csr& matrix : read_matrices(input.path, precision, input.edges)) {
      Ingredients ingredients{precision, std::move(matrix), input.operands};
      const Work work = work_of(operation, ingredients);
      Csr read = std::move(ingredients.matrix).value_or(Csr());
      add_work(work,
               {{"Ap", Array(std::move(read.row_starts))}, {"Aj", Array(std::move(read.columns))}});
    }
  } else if (input.kind == Input::Kind::generated &&
             std::ranges::count(interface_of(operation, precision), "Aj", &Operand::name) == 0) {
    add_work(work_of(operation, {precision, {}, input.operands}), {});
  } else {
    const CacheEntry entry = prepare_cases(input, operation, precision);
    const Case& test_case = entry.cases.front().problem;
    add(described(test_case), test_case.real.operands);
  }
  return found;
}

}  // namespace

/// This command makes no case if it can read or count what it prints.
ExitStatus features_command(const Options& options) {
  for (const Input& input : list_inputs(options.problem)) {
    std::vector<Json> found =
        features_in(input, options.operation, precision_named(options.precision));
    for (std::size_t index = 0; index < found.size(); ++index) {
      found[index]["input"] = label_of(input, index, found.size());
      print_json(found[index]);
    }
  }
  return ExitStatus::fine;
}

/// Designs specialize on what this command prints.
ExitStatus structure_command(const Options& options) {
  const FileLock cpu_lock = lock_for_cpu_work();
  for (const Input& input : list_inputs(options.problem)) {
    try {
      const CacheEntry entry =
          prepare_cases(input, options.operation, precision_named(options.precision));
      for (std::size_t index = 0; index < entry.cases.size(); ++index) {
        Json structure = structure_of(entry.cases[index].problem);
        structure.update(
            {{"input", label_of(input, index, entry.cases.size())},
             {"folder", entry.cases[index].folder},
             {"name", name_of_case(input.name, index, entry.cases.size())},
             {"recipe", input.recipe(fs::path(input.name).filename(), options.operation)}});
        print_json(structure);
      }
    } catch (const Refusal& refusal) {
      print_json({{"refusal", refusal.what()}, {"input", label_of(input)}});
    }
  }
  return ExitStatus::fine;
}

}  // namespace clsweep
