// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "arrays/array.hpp"
#include "model/expression.hpp"
#include "model/fields.hpp"
#include "model/headers.hpp"
#include "model/images.hpp"
#include "model/interface.hpp"
#include "model/steps.hpp"
#include "support/files.hpp"

namespace clsweep {

inline constexpr std::array common_knobs{"BLOCKDIM", "COMP_U", "UNROLL_F", "VECT_WIDTH"};

/// The name of a kernel argument that the host sets: 1 for y = A x, and 0 for y += A x.
inline constexpr const char* overwrite_flag = "clsweep_overwrite";

/// Turns a number, a text or a truth value into what an expression can name.
Value value_from(const Json& value);

struct LayoutUse {
  std::string name;
  std::map<std::string, Expression> parameters;
  std::vector<std::string> operands;
  std::string prefix{};  ///< Starts each name, so that a design can use a layout twice.
};

struct Scratch {
  std::string name;
  ElementType type = ElementType::f32;
  Expression count;
};

/// One way in which a vendor's library can do an operation.
struct LibrarySetUp {
  std::string name;
  std::string set_up;
  std::string file;
  std::string version;
  /// Whether the device has no room for an OpenCL context beside the library. This is not stored.
  bool runs_alone = false;
  CLSWEEP_FIELDS(name, set_up, file, version)
};

/// A folder with kernel.cl and design.json, which docs/formats.md describes. A library's set-up
/// takes part in a sweep as a design without a folder or steps.
struct Design {
  fs::path folder;
  std::string name;
  std::string operation;
  std::string variant;
  std::string target;
  ElementType precision = ElementType::f32;
  Json knobs = Json::object();  ///< Sorted by name.
  std::string build_options;
  Interface operands;             ///< Empty if design.json states no operands.
  bool unaligned_inputs = false;  ///< Whether the kernels accept inputs at any address.
  bool calling_thread = false;    ///< Whether a small problem may run on the calling thread.
  std::string incumbent;  ///< The variant that a program uses today, with which all are compared.
  std::vector<std::string> required_extensions;
  bool requires_warps = false;
  std::set<std::string> forms{"ptx"};  ///< The native forms of warps that the kernels support.
  bool requires_matrix_units = false;
  int max_registers = 0;  ///< The limit on a work-item's registers, or 0 for no limit.
  std::vector<LayoutUse> layouts;
  std::vector<Scratch> scratch;
  std::map<std::string, ImageUse> images;
  std::vector<Step> steps;
  std::vector<Expression> constraints;  ///< The conditions that a case must meet.
  Integers specialized_dimensions;
  std::map<std::string, std::string> specialized_operands;  ///< Each operand's hash.
  std::string source_file = "kernel.cl";                    ///< A design in HLS C++ has kernel.cpp.
  std::string source;
  std::string source_hash;
  std::string files_hash;  ///< The hash of kernel.cl and design.json, as they are on disk.
  std::string hash;        ///< The hash of those two files and of the headers.
  HeaderHashes headers;
  bool is_outdated = false;  ///< Whether the operation has changed since generation.
  /// The number of elements in each operand of a user's operation, where op.toml states it.
  std::map<std::string, Expression> lengths;
  std::optional<LibrarySetUp> library;

  /// Returns the knob COMP_U, and refuses a value out of range.
  std::int64_t parts() const;

  /// The names that any expression of the design may use: knobs, dimensions and `real_bytes`.
  Scope names(const Integers& dimensions) const;

  /// Whether the kernels take `overwrite_flag`, and so can ignore what their outputs hold.
  bool can_overwrite() const;

  /// The first launch's own build options. The design's binary is built with them, and a launch
  /// with other options needs a program of its own.
  std::string first_launch_options() const;

  /// The hash of all included files, or an empty text if there are none.
  std::string headers_hash() const;

  bool is_hls() const { return source_file == "kernel.cpp"; }
  bool is_for_fpga() const { return target == "intel-fpga" || target == "amd-fpga"; }
};

/// Refuses a folder that holds no valid design, naming the file and the field.
Design load_design(const fs::path& folder);

/// Names a merged design whose own name is taken by another version of the design.
std::string name_of_version(const std::string& name, const std::string& hash);

Design design_of(const LibrarySetUp& library, const std::string& operation, ElementType precision);

/// Returns a reason if the design is specialized on other sizes or index tables than these.
std::optional<std::string> specialization_mismatch(const Design& design, const Integers& dimensions,
                                                   const Arrays& operands);

/// Names a broken constraint, or else a specialization_mismatch(). Refuses a faulty constraint.
std::optional<std::string> unsuitability(const Design& design, const Integers& dimensions,
                                         const Arrays& operands);

}  // namespace clsweep
