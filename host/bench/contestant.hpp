// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "model/case.hpp"
#include "model/json.hpp"

namespace clsweep {

/// Eight bytes to repeat over what must not be read: a signalling NaN, or a huge index.
constexpr std::uint64_t poison_for(ElementType type) {
  if (type == ElementType::f16) {
    return 0x7DA57DA5'7DA57DA5;
  }
  if (type == ElementType::f32) {
    return 0x7FA5A5A5'7FA5A5A5;
  }
  return type == ElementType::f64 ? 0x7FF5A5A5'A5A5A5A5 : 0xA5A5A5A5'A5A5A5A5;
}

/// An array in a contestant's memory, wherever that is.
class Buffer {
 public:
  Buffer() = default;
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  virtual ~Buffer() = default;

  virtual void poison() = 0;
  virtual void write(const Array& elements) = 0;
  /// It may be a view, which holds until the buffer changes.
  virtual Array read() const = 0;
  /// Whether what lies behind the elements is untouched.
  virtual bool guard_is_intact() const { return true; }
};

/// Something that computes a case's outputs in named buffers: a design, or a library. Verification,
/// timing and finals know nothing else of it.
class Contestant {
 public:
  Contestant(const Contestant&) = delete;
  Contestant& operator=(const Contestant&) = delete;
  virtual ~Contestant() = default;

  /// Takes that set's inputs.
  void load(ValueKind kind);

  /// Leaves nothing of an earlier application. Outputs that are also operands get their first
  /// values back, and the other outputs and scratch are poisoned.
  void restore();

  /// Computes the outputs once and returns the time on the device. With `gated`, the device starts
  /// only when all of the work is enqueued. If that failed there is no time, and it is tried again.
  virtual std::optional<double> apply(bool gated) = 0;

  /// Returns once it has stopped using the processors, so that another can be timed.
  virtual void rest() {}

  /// Whether its times are from the host's clock, for want of another.
  virtual bool has_host_clock() const { return false; }

  virtual Array read(const std::string& output) const {
    return buffers_.at(holder_of(output))->read();
  }

  /// Says so if it has changed an input or written past the end of a buffer.
  std::optional<std::string> damage() const;

  /// Says so if it can also overwrite its outputs, and then gives other results than from zeros.
  virtual std::optional<std::string> fault_of_overwriting() { return std::nullopt; }

  /// The fields that it gives a record.
  virtual Json facts() const { return facts_; }

  /// Of all its buffers.
  std::uint64_t bytes() const { return bytes_; }

  const Case& problem() const { return problem_; }

 protected:
  explicit Contestant(const Case& problem) : problem_(problem) {}

  /// What its buffers start from. One that is not named here is a pure output, or scratch.
  virtual Arrays contents_of(ValueKind kind) const { return problem_.values(kind).operands; }

  /// For set-up work on inputs that have just been loaded.
  virtual void prepare() {}

  /// The buffer in which the last application left an output.
  virtual std::string holder_of(const std::string& output) const { return output; }

  /// All buffers in which an application may leave it.
  virtual std::set<std::string> possible_holders_of(const std::string& output) const {
    return {output};
  }

  Buffer& buffer(const std::string& name) const { return *buffers_.at(name); }

  ValueKind loaded() const { return loaded_; }

  void add_buffer(const std::string& name, std::unique_ptr<Buffer> buffer, std::uint64_t bytes) {
    buffers_[name] = std::move(buffer);
    bytes_ += bytes;
  }

  void add_facts(const Json& facts) { facts_.update(facts); }

 private:
  bool is_input(const std::string& name) const {
    return contents_.contains(name) && !problem_.real.outputs.contains(name);
  }

  const Case& problem_;
  ValueKind loaded_ = ValueKind::real;
  Arrays contents_;
  Arrays own_poison_;  ///< For the buffers in which the usual poison would pass for a result.
  std::map<std::string, std::unique_ptr<Buffer>> buffers_;
  std::uint64_t bytes_ = 0;
  Json facts_ = Json::object();
};

}  // namespace clsweep
