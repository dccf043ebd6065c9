// SPDX-License-Identifier: BSD-3-Clause
#include "support/outputs.hpp"

#include <algorithm>
#include <fstream>
#include <vector>

#include "support/error.hpp"
#include "support/file_lock.hpp"
#include "support/hash.hpp"

namespace clsweep {
namespace {

/// One file's entries in its folder's `.clsweep-written`. Each line there is a hash of a file's
/// name and kind, followed by a hash of its content.
class Ledger {
 public:
  Ledger(const fs::path& file, std::string_view kind)
      : path_(file.parent_path() / ".clsweep-written"),
        key_(hash_of(fmt::format("{}/{}", kind, file.filename().string()))) {
    if (fs::exists(path_)) {
      read();
    }
  }

  bool has(const std::string& content) const {
    return std::ranges::count(lines_, key_ + content) > 0;
  }

  /// Replaces the file's hashes. The lock keeps other commands' lines from being lost.
  void set(const std::vector<std::string>& contents) {
    const FileLock lock(path_, LockMode::exclusive, "");
    read();
    std::erase_if(lines_, [&](const std::string& line) { return line.starts_with(key_); });
    for (const std::string& content : contents) {
      lines_.push_back(key_ + content);
    }
    std::string text;
    for (const std::string& line : lines_) {
      text += line + '\n';
    }
    // The list is written in place, because the lock is on this very file.
    if (!(std::fstream(path_, std::ios::in | std::ios::out) << text << std::flush)) {
      throw std::system_error(errno, std::generic_category(), "cannot write " + path_.string());
    }
    fs::resize_file(path_, text.size());
    if (text.empty()) {
      fs::remove(path_);
    }
  }

 private:
  void read() {
    lines_.clear();
    std::ifstream stream(path_);
    for (std::string line; stream >> line;) {
      lines_.push_back(line);
    }
  }

  fs::path path_;
  std::string key_;
  std::vector<std::string> lines_;
};

std::string content_of(const fs::path& file) {
  return hash_of(MappedFile(file).bytes());
}

void set_aside(const fs::path& file) {
  fs::path kept = fs::path(file) += ".kept";
  for (int copy = 2; fs::exists(fs::symlink_status(kept)); ++copy) {
    kept = fs::path(file) += fmt::format(".kept{}", copy);
  }
  fs::rename(file, kept);
  note("{} is not as clsweep wrote it, and is kept as {}", file.string(), kept.filename().string());
}

}  // namespace

bool is_replaceable(const fs::path& file, std::string_view kind) {
  std::error_code reported_on_writing;
  if (!fs::is_regular_file(file, reported_on_writing) || fs::is_empty(file)) {
    return !fs::is_directory(file, reported_on_writing);
  }
  return Ledger(fs::canonical(file), kind).has(content_of(file));
}

void require_replaceable(const fs::path& file, std::string_view kind) {
  if (fs::is_directory(file)) {
    refuse("{}: found a folder, expected the name of a file", file.string());
  }
  if (!is_replaceable(file, kind)) {
    refuse(
        "{}: found a file that this command did not write or that has changed since; move it, or "
        "choose another place",
        file.string());
  }
}

void put_in_place(const fs::path& draft, const fs::path& file, std::string_view kind) {
  const fs::path target = fs::weakly_canonical(fs::absolute(file));
  if (fs::exists(target) && !fs::is_regular_file(target)) {
    refuse("{}: found a folder, a pipe or a device, expected the name of a file", file.string());
  }
  fs::create_directories(target.parent_path());
  Ledger ledger(target, kind);
  std::vector<std::string> contents{content_of(draft)};
  if (fs::is_regular_file(target) && !fs::is_empty(target)) {
    if (const std::string present = content_of(target); ledger.has(present)) {
      contents.push_back(present);  // The old file stays ours if the renaming fails.
    } else if (present != contents.front()) {
      set_aside(target);
    }
  }
  ledger.set(contents);
  fs::rename(draft, target);
}

void remove_output(const fs::path& file, std::string_view kind) {
  if (!is_replaceable(file, kind)) {
    set_aside(file);
  } else if (fs::remove(file)) {
    Ledger(fs::absolute(file), kind).set({});
  }
}

}  // namespace clsweep
