// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <memory>

#include "baselines/shared_library.hpp"
#include "bench/contestant.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// One of a library's ways to do an operation, on one case.
struct LibraryUse {
  SharedLibrary library;
  std::string set_up;
  const Case& problem;
  const DeviceInfo& device;
  const Session* session;  ///< It may be null for a library on CUDA.

  bool is_single() const { return problem.precision == ElementType::f32; }
  int size(const std::string& dimension) const {
    return static_cast<int>(problem.dimensions.at(dimension));
  }
  int threads() const { return static_cast<int>(device.compute_units); }
};

class LibraryContestant;

using SetUps = std::vector<std::string>;

inline SetUps only_if(bool condition, const SetUps& set_ups) {
  return condition ? set_ups : SetUps();
}

/// All that the host knows of another library.
struct Library {
  /// The names of its files, as the loader knows them. In a folder, any file that starts so will
  /// do.
  std::vector<std::string> files;
  /// Its set-ups for an operation on a device. None if it does not do that there.
  std::function<SetUps(const std::string& operation, const DeviceInfo&)> set_ups;
  /// Throws Unsupported for a file that is some other library.
  std::function<std::string(const SharedLibrary&)> version;
  std::function<std::unique_ptr<LibraryContestant>(const LibraryUse&)> contestant;
  /// Makes its context and handles on an NVIDIA GPU, or throws. Empty if it does not use CUDA.
  std::function<void(const SharedLibrary&, const DeviceInfo&)> start_on_cuda{};
};

extern const Library clblast;
extern const Library cublas;
extern const Library cusparse;
extern const Library mkl;
extern const Library mops;
extern const Library openblas;

inline bool is_dense_product(const std::string& operation) {
  return operation == "gemm" || operation == "strassen";
}

/// Calls `task` with a 1 of the case's precision, whose type it can then use.
template <typename Task>
auto in_precision_of(const LibraryUse& use, Task task) {
  return use.is_single() ? task(1.0F) : task(1.0);
}

/// A library's call, on the case's operands in buffers of the kind that it takes.
class LibraryContestant : public Contestant {
 public:
  using Call = std::function<void()>;

  explicit LibraryContestant(const LibraryUse& use) : Contestant(use.problem), use_(use) {}
  ~LibraryContestant() override { release(); }

  /// Comes once, after the constructor.
  void allocate_buffers();

  /// Waits for the library's threads, which spin for a while after each call.
  void rest() override;

 protected:
  /// Does the library's own set-up on the inputs as they are now, and returns the call to time.
  virtual Call set_up() = 0;

  /// Returns a new buffer, and sets what the library knows it by.
  virtual std::unique_ptr<Buffer> allocate(const std::string& name, ElementType type,
                                           std::size_t count, void*& handle) = 0;

  void* at(const std::string& name) const { return handles_.at(name); }
  const LibraryUse& use() const { return use_; }
  const SharedLibrary& library() const { return use_.library; }
  void call() const { call_(); }

  /// Keeps something of the library's alive until the next set-up.
  void on_next_set_up(Call release) {
    held_.emplace_back(nullptr, [release = std::move(release)](void* /*nothing*/) { release(); });
  }

 private:
  void release();
  void prepare() override;

  LibraryUse use_;
  std::map<std::string, void*> handles_;
  Call call_;
  std::vector<std::shared_ptr<void>> held_;
};

/// One that works in the host's memory, and is timed by the host's clock.
class HostLibraryContestant : public LibraryContestant {
 public:
  using LibraryContestant::LibraryContestant;

  std::optional<double> apply(bool gated) override;
  bool has_host_clock() const override { return true; }

 protected:
  std::unique_ptr<Buffer> allocate(const std::string& name, ElementType type, std::size_t count,
                                   void*& handle) override;
};

template <typename Kind>
std::unique_ptr<LibraryContestant> make_contestant(const LibraryUse& use) {
  return std::make_unique<Kind>(use);
}

}  // namespace clsweep
