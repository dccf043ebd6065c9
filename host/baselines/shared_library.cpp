// SPDX-License-Identifier: BSD-3-Clause
#include "baselines/shared_library.hpp"

#include <dlfcn.h>
#include <link.h>

#include <map>

namespace clsweep {
namespace {

cpu_set_t affinity() {
  cpu_set_t processors;
  ::sched_getaffinity(0, sizeof processors, &processors);
  return processors;
}

cpu_set_t& affinity_inside(const std::string& file) {
  static std::map<std::string, cpu_set_t> by_file;
  return by_file.try_emplace(fs::path(file).filename(), affinity()).first->second;
}

}  // namespace

SharedLibrary::Visit::Visit(const SharedLibrary& library)
    : outside_(affinity()), inside_(*library.affinity_) {
  ::sched_setaffinity(0, sizeof inside_, &inside_);
}

SharedLibrary::Visit::~Visit() {
  inside_ = affinity();
  ::sched_setaffinity(0, sizeof outside_, &outside_);
}

SharedLibrary::SharedLibrary(const std::string& file) : affinity_(&affinity_inside(file)) {
  const Visit visit(*this);
  handle_ = ::dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (handle_ == nullptr) {
    refuse("{}", ::dlerror());
  }
}

std::string SharedLibrary::file() const {
  link_map* loaded = nullptr;
  ::dlinfo(handle_, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  return fs::absolute(loaded->l_name);
}

void* SharedLibrary::find(const std::string& function) const {
  return ::dlsym(handle_, function.c_str());
}

}  // namespace clsweep
