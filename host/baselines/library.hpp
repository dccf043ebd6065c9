// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <memory>

#include "baselines/shared_library.hpp"
#include "bench/contestant.hpp"
#include "runtime/session.hpp"
#include "support/hash.hpp"

namespace clsweep {

/// One of a library's ways to do an operation, on one case.
struct LibraryUse {
  SharedLibrary library;
  std::string set_up;
  const Case& test_case;
  const DeviceInfo& device;
  const Session* session;  ///< The session may be null for a library on CUDA.

  bool is_single() const { return test_case.precision == ElementType::f32; }
  int size(const std::string& dimension) const {
    return static_cast<int>(test_case.dimensions.at(dimension));
  }
  int threads() const { return static_cast<int>(device.compute_units); }

  /// Both functions return the address of their number in the case's precision.
  const void* zero() const {
    static constexpr double all_bits_clear = 0;
    return &all_bits_clear;
  }
  const void* one() const {
    static constexpr float single = 1;
    static constexpr double twice = 1;
    return is_single() ? static_cast<const void*>(&single) : &twice;
  }
};

class LibraryContestant;

/// A library's set-ups for some operations, on the devices that suit it.
struct Offer {
  std::function<bool(const DeviceInfo&)> suits;
  std::vector<std::string> operations;
  std::vector<std::string> set_ups;
};

inline const std::vector<std::string> dense_products{"gemm", "strassen"};

inline bool is_processor(const DeviceInfo& device) {
  return device.type == "cpu";
}

/// Describes how to find and to call a baseline library.
struct Library {
  /// The file names that the loader knows. In a folder, any file with such a prefix is tried.
  std::vector<std::string> files;
  std::vector<Offer> offers;
  /// Returns the version, or throws Unsupported if the file is some other library.
  std::function<std::string(const SharedLibrary&)> version;
  std::function<std::unique_ptr<LibraryContestant>(const LibraryUse&)> contestant;
  /// A CUDA library makes its context and its handles with this function, which may throw.
  std::function<void(const SharedLibrary&, const DeviceInfo&)> start_on_cuda{};
};

/// Hashes the file of a library that cannot tell its version, and that `function` identifies.
inline auto version_by_content(const char* function) {
  return [function](const SharedLibrary& library) {
    library.bound(function);
    return hash_of(read_file(library.file()));
  };
}

extern const Library clblast;
extern const Library cublas;
extern const Library cusparse;
extern const Library librsb;
extern const Library mkl;
extern const Library mops;
extern const Library openblas;

/// Calls `task` with a 1 in the case's precision, so that `task` can deduce the type.
template <typename Task>
auto in_precision_of(const LibraryUse& use, Task task) {
  return use.is_single() ? task(1.0F) : task(1.0);
}

/// A library's call on the case's operands, in the kind of buffers that the library takes.
class LibraryContestant : public Contestant {
 public:
  using Call = std::function<void()>;

  explicit LibraryContestant(const LibraryUse& use) : Contestant(use.test_case), use_(use) {}
  ~LibraryContestant() override { release(); }

  /// Must be called once after the constructor, in which virtual functions would not work.
  void allocate_buffers();

  /// Waits for the library's threads, which spin for a while after each call.
  void rest() override;

 protected:
  /// Does the library's own set-up on the loaded inputs, and returns the call to time.
  virtual Call set_up() = 0;

  virtual std::unique_ptr<Buffer> allocate(const std::string& name, ElementType type,
                                           std::size_t count) = 0;

  void* at(const std::string& name) const { return buffer(name).handle(); }
  const LibraryUse& use() const { return use_; }
  const SharedLibrary& library() const { return use_.library; }
  void call() const { call_(); }

  /// Calls `release` before the next set-up, to free one of the library's objects.
  void on_next_set_up(Call release) {
    held_.emplace_back(nullptr, [release = std::move(release)](void* /*nothing*/) { release(); });
  }

 private:
  void release();
  void prepare() override;

  LibraryUse use_;
  Call call_;
  std::vector<std::shared_ptr<void>> held_;
};

/// A library that works in the host's memory, and is timed by the host's clock.
class HostLibraryContestant : public LibraryContestant {
 public:
  using LibraryContestant::LibraryContestant;

  std::optional<double> apply(bool gated) override;
  bool has_host_clock() const override { return true; }

 protected:
  std::unique_ptr<Buffer> allocate(const std::string& name, ElementType type,
                                   std::size_t count) override;
};

template <typename Kind>
std::unique_ptr<LibraryContestant> make_contestant(const LibraryUse& use) {
  return std::make_unique<Kind>(use);
}

}  // namespace clsweep
