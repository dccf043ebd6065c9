// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <sched.h>

#include <optional>
#include <string>
#include <vector>

#include "support/error.hpp"
#include "support/files.hpp"

namespace clsweep {

/// A library that is loaded at run time. It is never unloaded, since its threads may live on.
class SharedLibrary {
 public:
  /// A library that pins its threads pins the calling thread too. A visit undoes the pinning when
  /// it ends, so that the host and the next library keep all processors.
  class Visit {
   public:
    explicit Visit(const SharedLibrary& library);
    Visit(const Visit&) = delete;
    Visit& operator=(const Visit&) = delete;
    ~Visit();

   private:
    cpu_set_t outside_;
    cpu_set_t& inside_;
  };

  /// Takes a path, or a name for the loader to find. Refuses with the loader's reason.
  explicit SharedLibrary(const std::string& file);

  /// Returns the path of the file that was loaded.
  std::string file() const;

  bool has(const std::string& function) const { return find(function) != nullptr; }

  /// Calls a function. The arguments must have exactly the types of the function's declaration.
  template <typename Result = int, typename... Arguments>
  Result call(const std::string& function, Arguments... arguments) const {
    return bound<Result>(function, arguments...)();
  }

  /// Binds a call into a closure, so that a timed call has nothing left to look up.
  template <typename Result = int, typename... Arguments>
  auto bound(const std::string& function, Arguments... arguments) const {
    auto* address = reinterpret_cast<Result (*)(Arguments...)>(find(function));
    if (address == nullptr) {
      throw Unsupported(fmt::format("{} has no function {}", file(), function));
    }
    return [=] { return address(arguments...); };
  }

  /// Binds a function that returns 0 on success. The closure throws on any other status.
  template <typename... Arguments>
  auto checked(const std::string& function, Arguments... arguments) const {
    return [function, run = bound(function, arguments...)] {
      if (const int status = run(); status != 0) {
        throw std::runtime_error(fmt::format("{} returned {}", function, status));
      }
    };
  }

  template <typename... Arguments>
  void require(const std::string& function, Arguments... arguments) const {
    checked(function, arguments...)();
  }

 private:
  void* find(const std::string& function) const;

  cpu_set_t* affinity_;
  void* handle_ = nullptr;
};

}  // namespace clsweep
