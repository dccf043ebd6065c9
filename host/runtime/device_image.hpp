// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>

#include "model/images.hpp"
#include "runtime/session.hpp"

namespace clsweep {

/// An image on the device that stands for an array. Every transfer takes the whole image.
class DeviceImage {
 public:
  /// Refuses an array that does not fill the image exactly, and throws Unsupported for a format or
  /// a size that the device lacks.
  DeviceImage(const Session& session, std::string_view name, const ImageUse& use,
              const Scope& names, ElementType type, std::size_t count);

  const cl::Memory& memory() const { return image_; }

  /// Describes the image for a program that makes it itself.
  const Json& description() const { return description_; }

  /// These two transfers wait until they are done.
  void write(const char* pixels) const;
  void read(char* pixels) const;

  cl::Event copy_from(const cl::Buffer& buffer, const std::vector<cl::Event>& after) const;
  cl::Event copy_to(const cl::Buffer& buffer, const std::vector<cl::Event>& after) const;

 private:
  /// OpenCL's binding has a class for each kind of image, and no constructor for any kind.
  struct AnyImage : cl::Image {
    explicit AnyImage(cl_mem image = nullptr) : cl::Image(image, false) {}
  };

  cl::CommandQueue queue_;
  std::array<std::size_t, 3> region_{1, 1, 1};
  cl::Buffer storage_;  ///< Only an image1d_buffer_t has a buffer.
  AnyImage image_;
  Json description_;
};

}  // namespace clsweep
