// SPDX-License-Identifier: BSD-3-Clause
#include "model/headers.hpp"

#include <algorithm>
#include <iomanip>
#include <sstream>
#include <vector>

#include "support/hash.hpp"

namespace clsweep {
namespace {

/// Lists everything in `text` that may name a file: each quoted text, and each word.
std::vector<std::string> included_names(const std::string& text) {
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
      : design_folder_(fs::canonical(design_folder)), folders_{".", design_folder} {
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
      visit_files_in(line.substr(0, line.find("// ")), beside);
    }
  }

  HeaderHashes result() const { return found_; }

 private:
  void visit_files_in(const std::string& text, const fs::path& beside) {
    std::vector<fs::path> folders = folders_;
    folders.push_back(beside);
    for (const std::string& name : included_names(text)) {
      for (const fs::path& folder : folders) {
        std::error_code missing;
        const fs::path file = fs::canonical(folder / name, missing);
        if (missing || !fs::is_regular_file(file, missing)) {
          continue;
        }
        const fs::path within = file.lexically_relative(design_folder_);
        std::string& hash = found_[*within.begin() == ".." ? file : within];
        if (hash.empty()) {
          const std::string content = read_file(file);
          hash = hash_of(content);
          visit_directives(content, file.parent_path());
        }
      }
    }
  }

  fs::path design_folder_;
  std::vector<fs::path> folders_;
  HeaderHashes found_;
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

HeaderHashes headers_of(const std::string& source, const std::string& build_options,
                        const fs::path& design_folder) {
  const bool may_include = source.find("include") != source.npos && has_include(source);
  if (!may_include && build_options.find("-include") == build_options.npos) {
    return {};
  }
  HeaderSearch search(build_options, design_folder);
  search.visit_directives(source, design_folder);
  return search.result();
}

bool have_changed(const HeaderHashes& files, const fs::path& design_folder) {
  return std::ranges::any_of(files, [&](const auto& header) {
    const fs::path file = design_folder / header.first;
    std::error_code elsewhere;
    return fs::is_regular_file(file, elsewhere) && hash_of(read_file(file)) != header.second;
  });
}

}  // namespace clsweep
