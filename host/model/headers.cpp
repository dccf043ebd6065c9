// SPDX-License-Identifier: BSD-3-Clause
#include "model/headers.hpp"

#include <iomanip>
#include <set>
#include <sstream>
#include <vector>

#include "support/hash.hpp"

namespace clsweep {
namespace {

/// What may be a file's name: each quoted text, and each word.
std::vector<std::string> names_in(const std::string& text) {
  std::vector<std::string> names;
  for (const char* separators : {"\"<>", "\"<>\\ \t\r\n(),=#'"}) {
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find_first_of(separators, start), text.size());
      names.push_back(text.substr(start, end - start));
    }
  }
  return names;
}

class HeaderSearch {
 public:
  HeaderSearch(const std::string& options, const fs::path& design_folder)
      : folders_{".", design_folder} {
    std::istringstream words(options);
    for (std::string word; words >> std::quoted(word);) {
      if (word == "-I" || word == "-isystem" || word == "-iquote") {
        words >> std::quoted(word);
        folders_.emplace_back(word);
      } else if (word.starts_with("-I")) {
        std::erase(word, '"');
        folders_.emplace_back(word.substr(2));
      }
    }
    visit_files_in(options, ".");
  }

  void visit_directives(const std::string& text, const fs::path& beside) {
    std::istringstream lines(text);
    bool continues = false;
    for (std::string line; std::getline(lines, line);) {
      const std::size_t start = line.find_first_not_of(" \t");
      if (!continues && (start == line.npos || line[start] != '#')) {
        continue;
      }
      continues = line.ends_with('\\') || line.ends_with("\\\r");
      const bool is_quoted = line.find("include") != line.npos && line.find('"') != line.npos;
      are_incomplete_ |= !visit_files_in(line.substr(0, line.find("// ")), beside) && is_quoted;
    }
  }

  Headers result() const { return {hashes_.empty() ? "" : hash_of(hashes_), are_incomplete_}; }

 private:
  /// Returns whether the text names any.
  bool visit_files_in(const std::string& text, const fs::path& beside) {
    std::vector<fs::path> folders = folders_;
    folders.push_back(beside);
    bool found = false;
    for (const std::string& name : names_in(text)) {
      for (const fs::path& folder : folders) {
        std::error_code missing;
        const fs::path file = fs::canonical(folder / name, missing);
        if (missing || !fs::is_regular_file(file, missing)) {
          continue;
        }
        found = true;
        if (seen_.insert(file).second) {
          const std::string content = read_file(file);
          hashes_ += hash_of(content);
          visit_directives(content, file.parent_path());
        }
      }
    }
    return found;
  }

  std::vector<fs::path> folders_;
  std::set<fs::path> seen_;
  std::string hashes_;
  bool are_incomplete_ = false;
};

bool has_include(const std::string& source) {
  std::istringstream lines(source);
  for (std::string line; std::getline(lines, line);) {
    std::erase_if(line, [](char letter) { return letter == ' ' || letter == '\t'; });
    if (line.starts_with("#include")) {
      return true;
    }
  }
  return false;
}

}  // namespace

Headers headers_of(const std::string& source, const std::string& build_options,
                   const fs::path& design_folder) {
  const bool may_include = source.find("include") != source.npos && has_include(source);
  if (!may_include && build_options.find("-include") == build_options.npos) {
    return {};
  }
  HeaderSearch search(build_options, design_folder);
  search.visit_directives(source, design_folder);
  return search.result();
}

}  // namespace clsweep
