// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/expression.hpp"
#include "model/steps.hpp"

namespace clsweep {

/// A pixel is stored as `elements` numbers of one type.
struct PixelFormat {
  std::uint32_t order = 0;  ///< OpenCL's cl_channel_order.
  std::uint32_t type = 0;   ///< OpenCL's cl_channel_type.
  ElementType element = ElementType::u8;
  std::size_t elements = 0;
};

/// Reads a format such as "RGBA UNORM_INT8", and refuses any other text.
PixelFormat pixel_format_named(const std::string& name);

/// Names a format by OpenCL's constants, and refuses a vendor's own format.
std::string name_of_pixel_format(std::uint32_t order, std::uint32_t type);

/// Says that the kernels get an operand or a scratch buffer as an image. Its rows have no gaps.
struct ImageUse {
  std::string kind;  ///< The type in OpenCL C, such as image2d_t.
  std::string format;
  std::vector<Expression> size;  ///< The width comes first, and an array's length last.

  /// OpenCL's cl_mem_object_type.
  std::uint32_t object_type() const;
};

/// Refuses what docs/formats.md does not describe.
ImageUse image_from(const Json& fields);

struct SamplerSettings {
  bool normalized = false;
  std::uint32_t addressing = 0;  ///< OpenCL's cl_addressing_mode.
  std::uint32_t filter = 0;      ///< OpenCL's cl_filter_mode.
};

/// Reads a sampler as OpenCL C spells it, such as "CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR".
SamplerSettings sampler_named(const std::string& text);

std::string name_of(const SamplerSettings& sampler);

}  // namespace clsweep
