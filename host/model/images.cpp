// SPDX-License-Identifier: BSD-3-Clause
#include "model/images.hpp"

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "support/text.hpp"

namespace clsweep {
namespace {

/// One of OpenCL's constants, with the number of channels or axes that it stands for.
struct Constant {
  std::uint32_t value;
  std::size_t count = 0;
  ElementType element = ElementType::none;
};

using Constants = std::map<std::string, Constant>;

const Constants channel_orders{{"R", {CL_R, 1}},
                               {"A", {CL_A, 1}},
                               {"RG", {CL_RG, 2}},
                               {"RA", {CL_RA, 2}},
                               {"RGB", {CL_RGB, 3}},
                               {"RGBx", {CL_RGBx, 4}},
                               {"RGBA", {CL_RGBA, 4}},
                               {"BGRA", {CL_BGRA, 4}},
                               {"ARGB", {CL_ARGB, 4}},
                               {"ABGR", {CL_ABGR, 4}},
                               {"sRGBA", {CL_sRGBA, 4}},
                               {"sBGRA", {CL_sBGRA, 4}},
                               {"DEPTH", {CL_DEPTH, 1}},
                               {"INTENSITY", {CL_INTENSITY, 1}},
                               {"LUMINANCE", {CL_LUMINANCE, 1}}};

/// A type with a count packs all channels into one number.
const Constants channel_types{{"SNORM_INT8", {CL_SNORM_INT8, 0, ElementType::i8}},
                              {"SNORM_INT16", {CL_SNORM_INT16, 0, ElementType::i16}},
                              {"UNORM_INT8", {CL_UNORM_INT8, 0, ElementType::u8}},
                              {"UNORM_INT16", {CL_UNORM_INT16, 0, ElementType::u16}},
                              {"UNORM_SHORT_565", {CL_UNORM_SHORT_565, 1, ElementType::u16}},
                              {"UNORM_SHORT_555", {CL_UNORM_SHORT_555, 1, ElementType::u16}},
                              {"UNORM_INT_101010", {CL_UNORM_INT_101010, 1, ElementType::u32}},
                              {"SIGNED_INT8", {CL_SIGNED_INT8, 0, ElementType::i8}},
                              {"SIGNED_INT16", {CL_SIGNED_INT16, 0, ElementType::i16}},
                              {"SIGNED_INT32", {CL_SIGNED_INT32, 0, ElementType::i32}},
                              {"UNSIGNED_INT8", {CL_UNSIGNED_INT8, 0, ElementType::u8}},
                              {"UNSIGNED_INT16", {CL_UNSIGNED_INT16, 0, ElementType::u16}},
                              {"UNSIGNED_INT32", {CL_UNSIGNED_INT32, 0, ElementType::u32}},
                              {"HALF_FLOAT", {CL_HALF_FLOAT, 0, ElementType::f16}},
                              {"FLOAT", {CL_FLOAT, 0, ElementType::f32}}};

const Constants image_kinds{{"image1d_t", {CL_MEM_OBJECT_IMAGE1D, 1}},
                            {"image1d_buffer_t", {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1}},
                            {"image1d_array_t", {CL_MEM_OBJECT_IMAGE1D_ARRAY, 2}},
                            {"image2d_t", {CL_MEM_OBJECT_IMAGE2D, 2}},
                            {"image2d_depth_t", {CL_MEM_OBJECT_IMAGE2D, 2}},
                            {"image2d_array_t", {CL_MEM_OBJECT_IMAGE2D_ARRAY, 3}},
                            {"image2d_array_depth_t", {CL_MEM_OBJECT_IMAGE2D_ARRAY, 3}},
                            {"image3d_t", {CL_MEM_OBJECT_IMAGE3D, 3}}};

const Constants coordinate_modes{{"CLK_NORMALIZED_COORDS_FALSE", {CL_FALSE}},
                                 {"CLK_NORMALIZED_COORDS_TRUE", {CL_TRUE}}};
const Constants addressing_modes{{"CLK_ADDRESS_NONE", {CL_ADDRESS_NONE}},
                                 {"CLK_ADDRESS_CLAMP", {CL_ADDRESS_CLAMP}},
                                 {"CLK_ADDRESS_CLAMP_TO_EDGE", {CL_ADDRESS_CLAMP_TO_EDGE}},
                                 {"CLK_ADDRESS_REPEAT", {CL_ADDRESS_REPEAT}},
                                 {"CLK_ADDRESS_MIRRORED_REPEAT", {CL_ADDRESS_MIRRORED_REPEAT}}};
const Constants filter_modes{{"CLK_FILTER_NEAREST", {CL_FILTER_NEAREST}},
                             {"CLK_FILTER_LINEAR", {CL_FILTER_LINEAR}}};

const Constant& constant_named(const Constants& known, std::string_view what,
                               const std::string& name) {
  const auto found = known.find(name);
  if (found == known.end()) {
    refuse("found the {} '{}', expected one of {}", what, name, list_keys(known));
  }
  return found->second;
}

const std::string& name_among(const Constants& known, std::string_view what, std::uint32_t value) {
  const auto found =
      std::ranges::find(known, value, [](const auto& entry) { return entry.second.value; });
  if (found == known.end()) {
    refuse("found the {} {:#x}, expected one of {}", what, value, list_keys(known));
  }
  return found->first;
}

}  // namespace

PixelFormat pixel_format_named(const std::string& name) {
  const std::size_t gap = name.find(' ');
  if (gap == std::string::npos) {
    refuse("found the format '{}', expected channels and a type, such as 'RGBA UNORM_INT8'", name);
  }
  const Constant& order = constant_named(channel_orders, "channels", name.substr(0, gap));
  const Constant& type = constant_named(channel_types, "type of channel", name.substr(gap + 1));
  return {order.value, type.value, type.element, type.count > 0 ? type.count : order.count};
}

std::string name_of_pixel_format(std::uint32_t order, std::uint32_t type) {
  return name_among(channel_orders, "channels", order) + ' ' +
         name_among(channel_types, "type of channel", type);
}

std::uint32_t ImageUse::object_type() const {
  return image_kinds.at(kind).value;
}

ImageUse image_from(const Json& fields) {
  allow_only(fields, {"kind", "format", "size"});
  ImageUse image{field<std::string>(fields, "kind"), field<std::string>(fields, "format"), {}};
  std::ranges::transform(field<std::vector<Json>>(fields, "size"), std::back_inserter(image.size),
                         expression_from);
  pixel_format_named(image.format);
  const std::size_t axes = constant_named(image_kinds, "kind of image", image.kind).count;
  if (image.size.size() != axes) {
    refuse("found a size of {} numbers, expected {} for an {}", image.size.size(), axes,
           image.kind);
  }
  return image;
}

SamplerSettings sampler_named(const std::string& text) {
  SamplerSettings sampler{false, CL_ADDRESS_NONE, CL_FILTER_NEAREST};
  std::string words = text;
  std::ranges::replace(words, '|', ' ');
  std::istringstream stream(words);
  for (std::string word; stream >> word;) {
    if (word.starts_with("CLK_NORMALIZED")) {
      sampler.normalized = constant_named(coordinate_modes, "setting", word).value == CL_TRUE;
    } else if (word.starts_with("CLK_FILTER")) {
      sampler.filter = constant_named(filter_modes, "setting", word).value;
    } else {
      sampler.addressing = constant_named(addressing_modes, "setting", word).value;
    }
  }
  return sampler;
}

std::string name_of(const SamplerSettings& sampler) {
  return fmt::format("{} | {} | {}",
                     name_among(coordinate_modes, "setting", sampler.normalized ? 1 : 0),
                     name_among(addressing_modes, "addressing mode", sampler.addressing),
                     name_among(filter_modes, "filter", sampler.filter));
}

}  // namespace clsweep
