// SPDX-License-Identifier: BSD-3-Clause
#include "cases/inputs.hpp"

#include <algorithm>
#include <set>

#include "arrays/excerpt.hpp"
#include "model/properties.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Raise this number when a reader or an operation makes a different case from the same input.
constexpr int case_version = 6;

constexpr std::size_t most_sizes = 1000;

/// Escapes a path that is not UTF-8, since JSON would turn all such bytes into one character.
std::string as_text(const fs::path& path) {
  return Json::parse(to_text(path.string())) == path.string() ? path.string()
                                                              : printable(path.string());
}

/// Returns the same path however the file is named. A missing file is refused when it is read.
fs::path resolved(const fs::path& path) {
  std::error_code missing;
  const fs::path found = fs::canonical(path, missing);
  return missing ? fs::absolute(path) : found;
}

/// Hashes a file once for all sizes and precisions, unless the file is written meanwhile.
std::string hash_of_file(const fs::path& path) {
  static std::map<std::pair<fs::path, fs::file_time_type>, std::string> known;
  std::error_code refused_below;
  std::string& hash = known[{path, fs::last_write_time(path, refused_below)}];
  if (hash.empty()) {
    hash = hash_of(MappedFile(path).bytes());
  }
  return hash;
}

/// Lists the files under a folder, without the hidden files that editors and file managers leave.
std::vector<fs::path> files_in(const fs::path& folder) {
  std::vector<fs::path> files;
  for (fs::recursive_directory_iterator entry(folder), end; entry != end; ++entry) {
    if (entry->path().filename().string().starts_with('.')) {
      entry.disable_recursion_pending();
    } else if (entry->is_symlink() && entry->is_directory()) {
      note("{} is a link to a folder, and is not followed", entry->path().string());
    } else if (!entry->is_directory()) {
      files.push_back(entry->path());
    }
  }
  if (files.empty()) {
    return {folder};  // The empty folder is refused later, so that the other inputs still run.
  }
  std::sort(files.begin(), files.end());
  return files;
}

std::string with_settings(std::string name, const OperandOptions& options) {
  for (const auto& [operand, file] : options.files) {
    name += fmt::format(" {}={}", operand, as_text(file.filename()));
  }
  for (const auto& [dimension, size] : options.sizes) {
    name += fmt::format(" {}={}", dimension, size);
  }
  return options.seed == OperandOptions().seed ? name
                                               : fmt::format("{} seed={}", name, options.seed);
}

/// Lists the combinations, with the last axis varying fastest. No axes give one empty combination.
std::vector<Integers> combinations_of(const std::vector<SizeAxis>& axes) {
  std::vector<Integers> all(1);
  for (const SizeAxis& axis : axes) {
    if (all.size() * axis.values.size() > most_sizes) {
      refuse("--size: found over {} combinations of sizes, expected at most that", most_sizes);
    }
    for (Integers& sizes : std::exchange(all, {})) {
      for (const std::int64_t value : axis.values) {
        for (const std::string& name : axis.names) {
          sizes[name] = value;
        }
        all.push_back(sizes);
      }
    }
  }
  return all;
}

std::vector<Input> at_every_size(const std::vector<Input>& files, const ProblemOptions& options) {
  const std::vector<Integers> combinations = combinations_of(options.sizes);
  std::set<std::string> axes;
  for (const SizeAxis& axis : options.sizes) {
    axes.insert(axis.names.begin(), axis.values.size() > 1 ? axis.names.end() : axis.names.begin());
  }
  std::vector<Input> inputs;
  for (const Input& file : files) {
    if (file.kind == Input::Kind::ready_case) {
      inputs.push_back(file);  // A ready case has its operands and sizes already.
      continue;
    }
    for (const Integers& sizes : combinations) {
      Input& input = inputs.emplace_back(file);
      input.operands = {options.operands.files, sizes, options.operands.seed};
      input.edges = input.kind == Input::Kind::matrix ? options.edges : EdgeOptions();
      if (input.kind == Input::Kind::generated) {
        input.name = input.full_name();
      } else {
        input.axes = axes;
      }
    }
  }
  return inputs;
}

std::string cache_key(const Input& input, const std::string& operation, ElementType precision) {
  const OperandOptions& options = input.operands;
  Json key =
      Json::array({case_version, operation, name_of(precision), options.sizes, options.seed});
  if (input.kind == Input::Kind::matrix) {
    key.push_back({hash_of_file(input.path), input.edges.columns, input.edges.undirected});
  }
  for (const auto& [name, path] : options.files) {
    key.push_back({name, hash_of_file(path)});
  }
  return hash_of(to_text(key));
}

/// Opens a user's case. The folder may hold the case in several precisions, as f32/ and f64/.
CacheEntry open_ready_case(fs::path folder, const std::string& operation, ElementType precision) {
  if (!fs::exists(folder / "case.json") && fs::exists(folder / name_of(precision))) {
    folder /= name_of(precision);
  }
  if (const fs::path reason = folder / "refusal.txt"; fs::exists(reason)) {
    refuse("{}", read_file(reason));  // A script could not make the case.
  }
  Case test_case = load_case(folder);
  if (test_case.operation != operation || test_case.precision != precision) {
    refuse("{}: found a case of {} in {}, expected {} in {} like the designs", folder.string(),
           test_case.operation, name_of(test_case.precision), operation, name_of(precision));
  }
  naming_file(folder.string(), [&] { require_stated_properties(test_case); });
  return {{{fs::absolute(folder), std::move(test_case)}}, std::nullopt};
}

}  // namespace

std::string Input::full_name() const {
  const char* source = operands.files.empty() ? "generated" : "operands";
  return with_settings(kind == Kind::generated ? source : as_text(path.filename()), operands);
}

std::string Input::true_path() const {
  return kind == Kind::generated ? name : as_text(resolved(path));
}

Recipe Input::recipe(const std::string& record_name, const std::string& operation) const {
  if (original) {
    return *original;
  }
  const char* source = kind == Kind::matrix ? "matrix" : "case";
  Recipe made{kind == Kind::generated ? "generated" : source,
              record_name,
              fs::path(name).has_parent_path() ? name : "",
              true_path(),
              {},
              {},
              operands.sizes,
              operands.seed,
              axes,
              {},
              edges.undirected};
  if (!edges.columns.empty()) {
    made.columns = edges.columns;
  }
  if (kind == Kind::matrix) {
    made.hashes[true_path()] = hash_of_file(path);
  }
  // The sweep's folder has the script's hash, so that an edit withdraws the rows of all its cases.
  if (const fs::path script = path.parent_path().parent_path() / (".script-" + hash_of(operation));
      kind == Kind::ready_case && fs::is_regular_file(script)) {
    made.hashes[as_text(resolved(script))] = hash_of_file(script);
  }
  for (const auto& [operand, file] : operands.files) {
    made.operands[operand] = as_text(resolved(file));
    made.hashes[as_text(resolved(file))] = hash_of_file(file);
  }
  return made;
}

std::vector<Input> list_inputs(const ProblemOptions& options) {
  std::vector<Input> inputs;
  std::set<fs::path> seen;
  std::map<std::string, int> uses_of_name;
  const auto add = [&](Input::Kind kind, const fs::path& path) {
    const fs::path whole = (fs::absolute(path) / "").lexically_normal().parent_path();
    if (seen.insert(resolved(whole)).second) {
      inputs.push_back({kind, path, as_text(whole.filename()), {}, {}});
      ++uses_of_name[inputs.back().name];
    }
  };
  for (const fs::path& given : options.matrices) {
    std::error_code refused_later;
    const bool is_folder = fs::is_directory(given, refused_later);
    for (const fs::path& file : is_folder ? files_in(given) : std::vector{given}) {
      add(Input::Kind::matrix, file);
    }
  }
  for (const fs::path& folder : options.cases) {
    add(Input::Kind::ready_case, folder);
  }
  for (Input& input : inputs) {
    if (uses_of_name[input.name] > 1) {
      input.name = as_text(input.path);
    }
    if (const fs::path file = input.path / "input.json";
        input.kind == Input::Kind::ready_case && fs::exists(file)) {
      const Json carried = parse_document(read_file(file));
      input.name = field<std::string>(carried, "name");
      input.original = field<Recipe>(carried, "recipe");
      input.axes = input.original->axes;
      input.operands.sizes = input.original->sizes;
    }
  }
  if (inputs.empty()) {
    inputs.push_back({});
  }
  return at_every_size(inputs, options);
}

std::string label_of(const Input& input, std::size_t index, std::size_t count) {
  std::string label = name_of_case(input.name, index, count);
  for (const std::string& axis : input.axes) {
    label += fmt::format(" {}={}", axis, input.operands.sizes.at(axis));
  }
  return label;
}

std::string name_of_case(const std::string& name, std::size_t index, std::size_t count) {
  return count > 1 ? fmt::format("{}#{}", name, index + 1) : name;
}

CacheEntry prepare_cases(const Input& input, const std::string& operation, ElementType precision) {
  const OperandOptions& operands = input.operands;
  if (input.kind == Input::Kind::ready_case) {
    return open_ready_case(input.path, operation, precision);
  }
  if (std::error_code refused_later; fs::is_directory(input.path, refused_later)) {
    refuse("{}: found an empty folder, expected matrix files in it", input.path.string());
  }

  return CaseCache().get(cache_key(input, operation, precision), [&] {
    std::vector<Case> cases;
    if (input.kind == Input::Kind::generated) {
      cases.push_back(make_case(operation, {precision, std::nullopt, operands}));
      return cases;
    }
    for (Csr& matrix : read_matrices(input.path, precision, input.edges)) {
      cases.push_back(naming_file(input.path.string(), [&] {
        return make_case(operation, {precision, std::move(matrix), operands});
      }));
    }
    return cases;
  });
}

}  // namespace clsweep
