// SPDX-License-Identifier: BSD-3-Clause
#include "kept_process.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <set>
#include <string>

namespace clsweep {
namespace {

std::atomic<pid_t> driver_process = 0;

std::mutex keeping_mutex;
int keepers = 0;
std::array<struct sigaction, NSIG> own_handlers;
std::set<std::string> own_variables;

/// Lists only the drivers' variables, since another thread of the program may be setting others.
std::set<std::string> driver_variables() {
  constexpr std::array prefixes{"POCL_", "HWLOC_", "CL_CONFIG_", "EMCONFIG_"};
  std::set<std::string> names;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    const std::string_view setting = *entry;
    if (std::ranges::any_of(prefixes,
                            [&](const char* each) { return setting.starts_with(each); })) {
      names.emplace(setting.substr(0, setting.find('=')));
    }
  }
  return names;
}

/// Whether a handler's code is in the program or in Python's library, and so not in a driver.
bool belongs_to_program(void (*handler)(int)) {
  Dl_info object{};
  link_map* loaded = nullptr;
  if (::dladdr1(reinterpret_cast<void*>(handler), &object, reinterpret_cast<void**>(&loaded),
                RTLD_DL_LINKMAP) == 0) {
    return false;
  }
  const std::string_view file = loaded->l_name;
  return file.empty() || file.find("/libpython") != file.npos;
}

}  // namespace

KeptProcess::KeptProcess() {
  driver_process = ::getpid();
  const std::lock_guard lock(keeping_mutex);
  if (keepers++ == 0) {
    own_variables = driver_variables();
    for (int signal = 1; signal < NSIG; ++signal) {
      ::sigaction(signal, nullptr, &own_handlers[signal]);
    }
  }
}

KeptProcess::~KeptProcess() {
  const std::lock_guard lock(keeping_mutex);
  if (--keepers > 0) {
    return;
  }
  for (const std::string& name : driver_variables()) {
    if (!own_variables.contains(name)) {
      ::unsetenv(name.c_str());
    }
  }
  for (int signal = 1; signal < NSIG; ++signal) {
    if (struct sigaction now{}; ::sigaction(signal, nullptr, &now) == 0 &&
                                now.sa_handler != own_handlers[signal].sa_handler &&
                                !belongs_to_program(now.sa_handler)) {
      ::sigaction(signal, &own_handlers[signal], nullptr);
    }
  }
}

bool is_forked() {
  return driver_process != 0 && driver_process != ::getpid();
}

}  // namespace clsweep
