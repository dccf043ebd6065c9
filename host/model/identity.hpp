// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "arrays/array.hpp"
#include "model/json.hpp"

// What makes two records the same, in each sense. Everything here is a function of a record alone.

namespace clsweep {

/// One timing. It is the same in every copy of the record.
std::string measurement_of(const Json& record);

/// When a sweep last made or reused it. Of the records for one row, the latest is shown.
std::string last_use_of(const Json& record);

/// Empty for a folder's own record, and else the machine that made it, fit for a folder's name.
std::string origin_of(const Json& record);

/// Its input's name without folders, which earlier releases added where two names were alike.
std::string plain_name_of(const Json& record);

/// An operation and an input's plain name, which several problems may share.
std::string family_of(const Json& record);

/// Its family, precision and the hash of its case.
std::string content_of(const Json& record);

/// What a recipe rested on when the record was made, with the hash of each: its files on that
/// machine, and the recipe as a whole. A null recipe, as of an earlier release, has only its name.
std::map<std::string, std::string> sources_of(const Json& record, const Json& recipe);

/// The device in its slot and machine, and the cache mode. A design has one row on each.
std::string bench_of(const Json& record);

/// Whether it is a library's, and not a design's.
inline bool is_library(const Json& record) {
  return record.contains("library");
}

/// Whether a design was timed on a GPU without a gate that held. Such a time is microseconds
/// longer.
bool lacks_gate(const Json& record);

/// The hash of the design's own two files, without its headers.
inline std::string files_hash_of(const Json& record) {
  return field_or(record, "files_hash", field<std::string>(record, "design_hash"));
}

/// The case's dimensions, by their names in `--size`.
Json dimensions_of(const Json& record);

/// The column of a case's dimension: rows, cols and nnz as they are, any other as size_NAME.
std::string column_of(std::string_view dimension);

/// As a record has it: empty for none.
std::string_view cell_of(ElementType precision);

std::string machine_name();

/// ISO 8601 in UTC, which sorts as text.
std::string timestamp();

}  // namespace clsweep
