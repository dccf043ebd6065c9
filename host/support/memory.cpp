// SPDX-License-Identifier: BSD-3-Clause
#include "support/memory.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <optional>
#include <set>

#include "support/arithmetic.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace clsweep {
namespace {

constexpr std::uint64_t unlimited = std::numeric_limits<std::uint64_t>::max();

/// Reads the number after `label` in a file of /proc or /sys, or without a label the first word.
std::optional<std::uint64_t> number_in(const fs::path& path, std::string_view label = {}) {
  std::ifstream file(path);
  std::string word;
  while (word != label && file >> word) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

std::uint64_t left_of(std::uint64_t limit, std::uint64_t used) {
  return limit - std::min(limit, used);
}

/// Containers and batch schedulers set their limit on this process's group or on one above it.
std::uint64_t free_in_control_group() {
  std::ifstream groups("/proc/self/cgroup");
  std::string line;
  while (std::getline(groups, line) && !line.starts_with("0::")) {
  }
  std::uint64_t free = unlimited;
  for (fs::path group = groups ? line.substr(3) : "/";; group = group.parent_path()) {
    const fs::path folder = "/sys/fs/cgroup" / group.relative_path();
    if (const auto limit = number_in(folder / "memory.max")) {
      free = std::min(free, left_of(*limit, number_in(folder / "memory.stat", "anon").value_or(0)));
    }
    if (!group.has_relative_path()) {
      return free;
    }
  }
}

std::uint64_t free_address_space() {
  rlimit limit{};
  if (::getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) {
    return unlimited;
  }
  return left_of(limit.rlim_cur, number_in("/proc/self/status", "VmSize:").value_or(0) * 1024);
}

}  // namespace

std::uint64_t free_memory_bytes() {
  const auto available_kb = number_in("/proc/meminfo", "MemAvailable:");
  return std::min({available_kb ? *available_kb * 1024 : unlimited, free_in_control_group(),
                   free_address_space()});
}

void require_memory(std::uint64_t bytes, std::string_view what) {
  constexpr std::uint64_t not_worth_asking = 1 << 20;
  if (bytes <= not_worth_asking) {
    return;
  }
  if (const std::uint64_t free = free_memory_bytes(); bytes > free) {
    refuse("{} needs {} of memory, but {} is free", what, format_bytes(bytes), format_bytes(free));
  }
}

std::shared_ptr<char> raw_memory(std::size_t bytes) {
  constexpr std::size_t page = 4 << 10;
  constexpr std::size_t huge_page = 2 << 20;
  const std::size_t unit = bytes > 2 * huge_page ? huge_page : page;
  const std::size_t length = round_up(bytes + 1, unit);
  auto* memory = static_cast<char*>(std::aligned_alloc(unit, length));
  if (memory == nullptr) {
    throw std::bad_alloc();
  }
  if (unit == huge_page) {
    ::madvise(memory, length, MADV_HUGEPAGE);
  }
  return {memory, std::free};
}

std::uint64_t last_level_cache_bytes() {
  std::set<std::string> seen;
  std::uint64_t kibibytes = 0;
  std::error_code missing;
  for (const fs::path& cpu : fs::directory_iterator("/sys/devices/system/cpu", missing)) {
    std::string sharers;
    if (std::ifstream(cpu / "cache/index3/shared_cpu_list") >> sharers &&
        seen.insert(sharers).second) {
      kibibytes += number_in(cpu / "cache/index3/size").value_or(0);
    }
  }
  return kibibytes << 10;
}

std::string format_bytes(std::uint64_t bytes) {
  if (bytes < 1000) {
    return fmt::format("{} bytes", bytes);
  }
  auto amount = static_cast<double>(bytes);
  for (const char* unit : {"kB", "MB", "GB"}) {
    amount /= 1000;
    if (amount < 1000) {
      return fmt::format("{:.1f} {}", amount, unit);
    }
  }
  return fmt::format("{:.1f} TB", amount / 1000);
}

}  // namespace clsweep
