// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "bench/host_buffer.hpp"
#include "runtime/device_image.hpp"

namespace clsweep {

/// A contestant's image. It has no guard zone, since OpenCL gives an image no room behind it.
class ImageBuffer : public Buffer {
 public:
  ImageBuffer(DeviceImage image, ElementType type, std::size_t count)
      : image_(std::move(image)), in_host_(type, count) {}

  void poison() override {
    in_host_.poison();
    image_.write(in_host_.memory().get());
  }

  void write(const Array& elements) override { image_.write(elements.bytes().data()); }

  Array read() const override {
    image_.read(in_host_.memory().get());
    return in_host_.read();
  }

  void* handle() const override { return image_.memory()(); }

 private:
  DeviceImage image_;
  HostBuffer in_host_;
};

}  // namespace clsweep
