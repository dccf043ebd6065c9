// SPDX-License-Identifier: BSD-3-Clause
#include "cli/commands.hpp"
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

}  // namespace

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
