// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace clsweep {

/// Bad usage or a bad input. The message names the cause, and the exit status is 2.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// This device or this problem cannot take a design that is sound. That is not a failure.
class Unsupported : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine failed for a reason that no design caused, so no record may store the failure.
class SetUpFailure : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Refusal(fmt::format(format, std::forward<Args>(args)...));
}

/// Calls `task`, and starts the message of any refusal with the name of the file at fault.
template <typename Task>
auto naming_file(std::string_view file, Task task) {
  try {
    return task();
  } catch (const Refusal& refusal) {
    refuse("{}: {}", file, refusal.what());
  }
}

/// Prints one line of diagnostics on standard error, over the progress bar if there is one.
void print_note(std::string_view line);

template <typename... Args>
void note(fmt::format_string<Args...> format, Args&&... args) {
  print_note(fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace clsweep
