// SPDX-License-Identifier: BSD-3-Clause
#include "cli/mirror.hpp"

#include <sstream>

#include "cli/commands.hpp"
#include "results/record_store.hpp"

namespace clsweep {

Mirror::Mirror(fs::path folder, const fs::path& known) {
  if (!known.empty()) {
    folder_ = std::move(folder);
    std::istringstream lines(read_file(known));
    for (std::string line; std::getline(lines, line);) {
      sent_.insert(line);
    }
  }
}

void Mirror::send(const Record& record) {
  // A record that replaces a damaged one has the same name.
  sent_.erase("records" / file_of(record));
  send_file("records" / file_of(record));
  if (case_hash_ != record.problem.case_hash) {
    case_hash_ = record.problem.case_hash;
    send_all_in("ceilings");
    send_all_in("finals");
  }
}

void Mirror::send_the_rest() {
  // Ceilings that were measured again keep their file's name.
  std::erase_if(sent_, [](const fs::path& file) { return file.parent_path() == "ceilings"; });
  for (const char* part : {"records", "ceilings", "finals"}) {
    send_all_in(part);
  }
}

void Mirror::send_all_in(const char* part) {
  std::error_code none_yet;
  for (const fs::path& file : fs::directory_iterator(folder_ / part, none_yet)) {
    if (file.extension() == ".json") {
      send_file(part / file.filename());
    }
  }
}

void Mirror::send_file(const fs::path& file) {
  if (!folder_.empty() && sent_.insert(file).second) {
    print_json({{"file", file}, {"text", read_file(folder_ / file)}});
  }
}

}  // namespace clsweep
