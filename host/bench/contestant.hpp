// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "model/case.hpp"
#include "model/record.hpp"

namespace clsweep {

/// Returns the pattern for memory that must not be read: a signalling NaN, or a huge index.
constexpr std::uint64_t poison_for(ElementType type) {
  if (type == ElementType::f16) {
    return 0x7DA57DA5'7DA57DA5;
  }
  if (type == ElementType::f32) {
    return 0x7FA5A5A5'7FA5A5A5;
  }
  return type == ElementType::f64 ? 0x7FF5A5A5'A5A5A5A5 : 0xA5A5A5A5'A5A5A5A5;
}

/// An array in a contestant's memory, on the host or on a device.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  virtual void poison() = 0;
  virtual void write(const Array& elements) = 0;
  /// Returns the elements, possibly as a view that is valid only until the buffer changes.
  virtual Array read() const = 0;
  /// Returns whether the guard zone behind the elements is untouched.
  virtual bool guard_is_intact() const { return true; }
  /// Returns the address or the cl_mem by which a library knows the buffer.
  virtual void* handle() const = 0;
};

/// A design or a library that computes a case's outputs in named buffers. Verification, timing and
/// finals use only this interface.
class Contestant {
 public:
  Contestant(const Contestant&) = delete;
  Contestant& operator=(const Contestant&) = delete;
  virtual ~Contestant() = default;

  /// Writes the inputs of one value set to the buffers.
  void load(ValueKind kind);

  /// Erases the last application: updated operands get their first values back, and the other
  /// outputs and the scratch buffers are poisoned.
  void restore();

  /// Computes the outputs once and returns the time on the device. With `gated`, the device starts
  /// only when all work is enqueued. Returns no time if the gate opened early; the caller retries.
  virtual std::optional<double> apply(bool gated) = 0;

  /// Waits until the contestant has stopped using the processors, so that a rival can be timed.
  virtual void rest() {}

  /// Returns whether the times come from the host's clock, for want of a clock on the device.
  virtual bool has_host_clock() const { return false; }

  virtual Array read(const std::string& output) const {
    return buffers_.at(holder_of(output))->read();
  }

  /// Returns a message if the contestant has changed an input or written past the end of a buffer.
  std::optional<std::string> damage() const;

  /// Returns a message if overwriting the outputs gives other results than adding to zeros.
  virtual std::optional<std::string> fault_of_overwriting() { return std::nullopt; }

  virtual Usage usage() const { return usage_; }

  /// Returns the total size of the buffers.
  std::uint64_t bytes() const { return bytes_; }

  const Case& test_case() const { return test_case_; }

 protected:
  explicit Contestant(const Case& test_case) : test_case_(test_case) {}

  /// Returns the buffers' first contents. A buffer that is not listed is a pure output or scratch.
  virtual Arrays contents_of(ValueKind kind) const { return test_case_.values(kind).operands; }

  /// Does any set-up work on the inputs that have just been loaded.
  virtual void prepare() {}

  /// Names the buffer in which the last application left an output.
  virtual std::string holder_of(const std::string& output) const { return output; }

  /// Names all buffers in which an application may leave an output.
  virtual std::set<std::string> possible_holders_of(const std::string& output) const {
    return {output};
  }

  Buffer& buffer(const std::string& name) const { return *buffers_.at(name); }

  ValueKind loaded() const { return loaded_; }

  void add_buffer(const std::string& name, std::unique_ptr<Buffer> buffer, std::uint64_t bytes) {
    buffers_[name] = std::move(buffer);
    bytes_ += bytes;
  }

  Usage& noted_usage() { return usage_; }

 private:
  bool is_input(const std::string& name) const {
    return contents_.contains(name) && !test_case_.real.outputs.contains(name);
  }

  const Case& test_case_;
  ValueKind loaded_ = ValueKind::real;
  Arrays contents_;
  Arrays own_poison_;  ///< Replaces the usual poison where that would pass for a result.
  std::map<std::string, std::unique_ptr<Buffer>> buffers_;
  std::uint64_t bytes_ = 0;
  Usage usage_;
};

}  // namespace clsweep
