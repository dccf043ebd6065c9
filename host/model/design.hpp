// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "arrays/array.hpp"
#include "model/expression.hpp"
#include "model/headers.hpp"
#include "model/json.hpp"
#include "model/steps.hpp"
#include "support/files.hpp"

namespace clsweep {

inline constexpr std::array common_knobs{"BLOCKDIM", "COMP_U", "UNROLL_F", "VECT_WIDTH"};

/// An argument that the host gives: 1 for y = A x, and 0 for y += A x.
inline constexpr const char* overwrite_flag = "clsweep_overwrite";

struct LayoutUse {
  std::string name;
  std::map<std::string, Expression> parameters;
  std::vector<std::string> operands;
  std::string prefix{};  ///< Goes before all its names, so that a design can use a layout twice.
};

struct Scratch {
  std::string name;
  ElementType type = ElementType::f32;
  Expression count;
};

/// One of another library's ways to do an operation.
struct LibrarySetUp {
  std::string name;
  std::string set_up;
  std::string file;
  std::string version;
  /// Whether the device has no room for an OpenCL context beside it today. No record keeps this.
  bool runs_alone = false;
};

void to_json(Json& json, const LibrarySetUp& library);
void from_json(const Json& json, LibrarySetUp& library);

/// A folder with kernel.cl and design.json, which docs/formats.md describes. A library's set-up
/// takes part in a sweep as a design without a folder or steps.
// NOLINTNEXTLINE(bugprone-exception-escape): the check misreads Json's move.
struct Design {
  fs::path folder;
  std::string name;
  std::string operation;
  std::string variant;
  std::string target;
  ElementType precision = ElementType::f32;
  Json knobs = Json::object();  ///< In the order of their names.
  std::string build_options;
  bool requires_warps = false;
  bool requires_matrix_units = false;
  int max_registers = 0;  ///< For a work-item, where the compiler takes a limit. 0 for none.
  std::vector<LayoutUse> layouts;
  std::vector<Scratch> scratch;
  std::vector<Step> steps;
  std::vector<Expression> constraints;  ///< What a case must meet.
  Integers specialized_dimensions;
  std::map<std::string, std::string> specialized_operands;  ///< The hash of each one's elements.
  std::string source;
  std::string source_hash;
  std::string files_hash;  ///< Covers kernel.cl and design.json, as they are on disk.
  std::string hash;        ///< Covers the headers too.
  Headers headers;
  bool is_outdated = false;  ///< Whether the operation that it was generated from has changed.
  /// The elements of each operand of a user's operation, where op.toml states them.
  std::map<std::string, Expression> lengths;
  std::optional<LibrarySetUp> library;

  /// COMP_U. Refuses one out of range.
  std::int64_t parts() const;

  /// What its expressions may name anywhere: the knobs, the dimensions, and `real_bytes`.
  Scope names(const Integers& dimensions) const;

  /// Whether its kernels take `overwrite_flag`, and then ignore what their outputs hold.
  bool can_overwrite() const;

  /// Empty if the source includes no file.
  std::string headers_hash() const;

  bool is_for_fpga() const { return target == "intel-fpga" || target == "amd-fpga"; }
};

/// Refuses a folder that holds no valid design, naming the file and the field.
Design load_design(const fs::path& folder);

/// The name under which a merge keeps a design whose own name is another version's.
std::string name_of_version(const std::string& name, const std::string& hash);

Design design_of(const LibrarySetUp& library, const std::string& operation, ElementType precision);

}  // namespace clsweep
