// SPDX-License-Identifier: BSD-3-Clause
#include "results/labels.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace clsweep {
namespace {

/// Settings by name, such as a recipe's sizes, for each of several problems.
using Settings = std::vector<Json>;

/// Positions of problems that must be told apart.
using Groups = std::map<std::string, std::vector<std::size_t>>;

/// Finds the settings whose values differ within some group.
std::set<std::string> differing(const Settings& settings, const Groups& groups) {
  std::set<std::string> names;
  for (const auto& [key, group] : groups) {
    const Json& first = settings[group.front()];
    for (const std::size_t index : group) {
      for (const Json* side : {&first, &settings[index]}) {
        for (const auto& [name, value] : side->items()) {
          if (field_or(first, name, Json()) != field_or(settings[index], name, Json())) {
            names.insert(name);
          }
        }
      }
    }
  }
  return names;
}

std::string words_for(const Json& settings, const std::set<std::string>& names) {
  std::string words;
  for (const auto& [name, value] : settings.items()) {
    if (names.contains(name)) {
      words += fmt::format(" {}={}", name,
                           value.is_string() ? value.get<std::string>() : to_text(value));
    }
  }
  return words;
}

fs::path last_parts(const fs::path& path, std::ptrdiff_t count) {
  const std::vector<fs::path> parts(path.begin(), path.end());
  fs::path tail;
  std::for_each(parts.end() - std::min(count, std::ssize(parts)), parts.end(),
                [&](const fs::path& part) { tail /= part; });
  return tail;
}

/// Cuts the paths under `name` down to the fewest last parts that still tell the paths apart.
void shorten_paths(Settings& settings, const std::string& name) {
  std::set<fs::path> paths;
  for (const Json& each : settings) {
    paths.insert(field_or<std::string>(each, name, ""));
  }
  std::ptrdiff_t count = 0;
  for (std::set<fs::path> tails; tails.size() < paths.size();) {
    tails.clear();
    ++count;
    std::ranges::transform(paths, std::inserter(tails, tails.end()),
                           [&](const fs::path& path) { return last_parts(path, count); });
  }
  for (Json& each : settings) {
    if (each.contains(name)) {
      each[name] = last_parts(field<std::string>(each, name), count);
    }
  }
}

class Labeller {
 public:
  explicit Labeller(const std::vector<Record>& problems) : problems_(problems) {
    for (const Record& record : problems) {
      labels_.push_back(record.problem.input);
    }
    if (std::ranges::all_of(
            problems, [](const Record& record) { return record.problem.recipe.has_value(); })) {
      add_recipes();
    }
    tell_apart([](const Record& record) { return record.problem.dimensions; });
    tell_apart([](const Record& record) {
      return Json{{"case", record.problem.case_hash.substr(0, 8)}};
    });
  }

  std::vector<std::string> take() { return std::move(labels_); }

 private:
  template <typename Part>
  Settings settings(Part part) const {
    Settings all;
    std::ranges::transform(problems_, std::back_inserter(all),
                           [&](const Record& record) { return Json(part(record)); });
    return all;
  }

  Groups with_the_same_label() const {
    Groups groups;
    for (std::size_t index = 0; index < problems_.size(); ++index) {
      groups[problems_[index].id.precision + labels_[index]].push_back(index);
    }
    return groups;
  }

  /// Files of one name in one command go by their paths as typed, if the typed paths differ.
  void prefer_typed_paths(Settings& files) const {
    const Settings typed = settings([](const Record& record) {
      return Json{{"file", record.problem.recipe->typed}};
    });
    const auto distinct = [](const Settings& all) {
      return std::set<Json>(all.begin(), all.end()).size();
    };
    const bool all_typed = std::ranges::none_of(
        typed, [](const Json& each) { return field<std::string>(each, "file").empty(); });
    if (all_typed && distinct(typed) == distinct(files)) {
      files = typed;
    }
  }

  void add_recipes() {
    std::ranges::transform(problems_, labels_.begin(), &Record::plain_name);
    const Groups groups = with_the_same_label();
    Settings files = settings([](const Record& record) {
      return Json{{"file", record.problem.recipe->file}};
    });
    Settings operands =
        settings([](const Record& record) { return record.problem.recipe->operands; });
    const Settings sizes =
        settings([](const Record& record) { return record.problem.recipe->sizes; });
    const Settings others = settings([](const Record& record) {
      const Recipe& recipe = *record.problem.recipe;
      Json rest = {{"seed", recipe.seed}};
      write_field(rest, "columns", recipe.columns);
      write_field(rest, "undirected", recipe.undirected);
      return rest;
    });

    const bool by_folder = !differing(files, groups).empty();
    shorten_paths(files, "file");
    prefer_typed_paths(files);
    const std::set<std::string> operand_names = differing(operands, groups);
    for (const std::string& name : operand_names) {
      shorten_paths(operands, name);
    }
    // A size that was given as an axis is named from its first row on.
    std::set<std::string> size_names = differing(sizes, groups);
    for (const Record& record : problems_) {
      size_names.merge(std::set(record.problem.recipe->axes));
    }
    const std::set<std::string> other_names = differing(others, groups);
    for (std::size_t index = 0; index < labels_.size(); ++index) {
      if (by_folder) {
        labels_[index] =
            fs::path(field<std::string>(files[index], "file")).parent_path() / labels_[index];
      }
      labels_[index] += words_for(operands[index], operand_names) +
                        words_for(sizes[index], size_names) + words_for(others[index], other_names);
    }
  }

  /// Extends the labels that are still alike by the settings in which their problems differ.
  template <typename Part>
  void tell_apart(Part part) {
    const Settings parts = settings(part);
    for (const auto& [label, group] : with_the_same_label()) {
      const std::set<std::string> names = differing(parts, {{label, group}});
      for (const std::size_t index : group) {
        labels_[index] += words_for(parts[index], names);
      }
    }
  }

  const std::vector<Record>& problems_;
  std::vector<std::string> labels_;
};

}  // namespace

std::vector<std::string> labels_of(const std::vector<Record>& problems) {
  return Labeller(problems).take();
}

}  // namespace clsweep
