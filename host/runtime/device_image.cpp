// SPDX-License-Identifier: BSD-3-Clause
#include "runtime/device_image.hpp"

#include <fmt/ranges.h>

#include "runtime/bound_launch.hpp"

namespace clsweep {
namespace {

constexpr std::array<std::size_t, 3> image_origin{};

}  // namespace

DeviceImage::DeviceImage(const Session& session, std::string_view name, const ImageUse& use,
                         const Scope& names, ElementType type, std::size_t count)
    : queue_(session.queue()) {
  const PixelFormat pixel = pixel_format_named(use.format);
  std::vector<std::size_t> size;
  auto elements = static_cast<double>(pixel.elements);  // Three extents can overflow an integer.
  for (const Expression& extent : use.size) {
    elements *= static_cast<double>(size.emplace_back(evaluate_within(extent, names, 1)));
  }
  std::ranges::copy(size, region_.begin());
  if (type != pixel.element || static_cast<double>(count) != elements) {
    refuse("found {} of {} in {}, expected {} of {} for an image of {} in {}", count, name_of(type),
           name, elements, name_of(pixel.element), fmt::join(size, " x "), use.format);
  }
  description_ = {{"kind", use.kind}, {"format", use.format}, {"size", size}};

  cl_image_desc shape{};
  shape.image_type = use.object_type();
  shape.image_width = size[0];
  if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_ARRAY) {
    shape.image_array_size = size[1];
  } else if (shape.image_type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    storage_ = cl::Buffer(session.context(), CL_MEM_READ_WRITE, count * size_of(type));
    shape.buffer = storage_();
  } else {
    shape.image_height = region_[1];
    (shape.image_type == CL_MEM_OBJECT_IMAGE3D ? shape.image_depth : shape.image_array_size) =
        region_[2];
  }
  const cl_image_format format{pixel.order, pixel.type};
  cl_int status = CL_SUCCESS;
  image_ = AnyImage(
      ::clCreateImage(session.context()(), CL_MEM_READ_WRITE, &format, &shape, nullptr, &status));
  if (status != CL_SUCCESS) {
    throw Unsupported(fmt::format("the device has no {} of {} in {}, for {} ({})", use.kind,
                                  fmt::join(size, " x "), use.format, name,
                                  describe(cl::Error(status, "clCreateImage"))));
  }
}

void DeviceImage::write(const char* pixels) const {
  queue_.enqueueWriteImage(image_, CL_TRUE, image_origin, region_, 0, 0, pixels);
  queue_.finish();  // A blocking write only frees its source.
}

void DeviceImage::read(char* pixels) const {
  queue_.enqueueReadImage(image_, CL_TRUE, image_origin, region_, 0, 0, pixels);
}

cl::Event DeviceImage::copy_from(const cl::Buffer& buffer,
                                 const std::vector<cl::Event>& after) const {
  cl::Event event;
  queue_.enqueueCopyBufferToImage(buffer, image_, 0, image_origin, region_, &after, &event);
  return event;
}

cl::Event DeviceImage::copy_to(const cl::Buffer& buffer,
                               const std::vector<cl::Event>& after) const {
  cl::Event event;
  queue_.enqueueCopyImageToBuffer(image_, buffer, image_origin, region_, 0, &after, &event);
  return event;
}

}  // namespace clsweep
