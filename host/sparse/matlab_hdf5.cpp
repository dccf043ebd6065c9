// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/matlab_hdf5.hpp"

#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "sparse/child_reader.hpp"
#include "sparse/hdf5_file.hpp"
#include "sparse/limits.hpp"
#include "sparse/matlab_variables.hpp"
#include "support/error.hpp"

namespace clsweep {
namespace {

/// HDF5 seeks in a named file, while a source may be compressed or a member of an archive.
class TemporaryCopy {
 public:
  TemporaryCopy() : path_((fs::temp_directory_path() / "clsweep-mat-XXXXXX").string()) {
    created_ = static_cast<bool>(Descriptor(::mkstemp(path_.data())));
  }
  TemporaryCopy(const TemporaryCopy&) = delete;
  TemporaryCopy& operator=(const TemporaryCopy&) = delete;
  ~TemporaryCopy() { ::unlink(path_.c_str()); }

  const std::string& path() const { return path_; }

  void fill(Source& source) const {
    std::ofstream file;
    if (created_) {
      file.open(path_, std::ios::binary);
    }
    while (file && !source.peek(1).empty()) {
      file << source.take(1 << 20);
    }
    file.close();
    if (!file) {
      refuse("{}: cannot copy it to {} for HDF5: {} (set TMPDIR to a folder with room)",
             source.name(), path_, std::strerror(errno));
    }
  }

 private:
  std::string path_;
  bool created_ = false;
};

bool is_numeric_class(std::string_view name) {
  return name == "double" || name == "single" || name == "logical" || name.starts_with("int") ||
         name.starts_with("uint");
}

/// A variable is a dataset, or a group if it is a struct or sparse. An attribute gives its class.
class Hdf5Walker {
 public:
  Hdf5Walker(const Hdf5File& file, MatlabVariables& variables)
      : file_(file), variables_(variables) {}

  void walk() {
    for (const std::string& name : file_.members("/")) {
      const std::string path = "/" + name;
      if (name.starts_with('#')) {
        continue;  // MATLAB keeps the content of cells and objects there.
      }
      if (class_of(path) == "struct" && file_.is_group(path)) {
        for (const std::string& field : file_.members(path)) {
          visit(fmt::format("{}.{}", name, field), fmt::format("{}/{}", path, field));
        }
      } else {
        visit(name, path);
      }
    }
  }

 private:
  std::string class_of(const std::string& path) const {
    return file_.text_attribute(path, "MATLAB_class");
  }

  void visit(const std::string& name, const std::string& path) {
    if (const auto rows = file_.integer_attribute(path, "MATLAB_sparse")) {
      // A matrix of no entries has neither "ir" nor "data".
      const bool filled = file_.exists(path + "/data");
      const MatlabVariable variable{name, *rows, file_.size(path + "/jc") - 1, true,
                                    filled && file_.is_compound(path + "/data")};
      variables_.offer(variable, [&] {
        Csc arrays;
        arrays.column_starts = file_.indices(admitted(variable, path + "/jc"));
        if (filled) {
          arrays.rows = file_.indices(admitted(variable, path + "/ir"));
          arrays.values = file_.values(admitted(variable, path + "/data"));
        }
        return arrays;
      });
    } else if (is_full_matrix(path)) {
      const Shape shape = file_.shape(path);  // HDF5 lists the fastest dimension last.
      const MatlabVariable variable{name, shape[1], shape[0], false, file_.is_compound(path)};
      variables_.offer(variable, [&] {
        return Csc{{}, {}, file_.values(admitted(variable, path))};
      });
    } else {
      variables_.pass_over(name);
    }
  }

  /// An empty variable holds its dimensions in place of values.
  bool is_full_matrix(const std::string& path) const {
    return is_numeric_class(class_of(path)) && !file_.is_group(path) &&
           file_.integer_attribute(path, "MATLAB_empty").value_or(0) == 0 &&
           file_.shape(path).size() == 2;
  }

  /// Checks a dataset against the limits, and allows for the time that it will take.
  std::string admitted(const MatlabVariable& variable, std::string dataset) const {
    constexpr std::int64_t fewest_per_second = 200'000;
    const std::int64_t size = file_.size(dataset);
    require_capacity(variables_.place_of(variable), variable.rows, size);
    extend_child_time((size + variable.rows) / fewest_per_second);
    return dataset;
  }

  const Hdf5File& file_;
  MatlabVariables& variables_;
};

}  // namespace

Csr read_matlab_hdf5(Source& source, ElementType precision, std::string_view wanted) {
  const TemporaryCopy copy;
  copy.fill(source);
  return read_in_child(source.name(), [&] {
    const Hdf5File file(source.name(), copy.path());
    ::unlink(copy.path().c_str());  // From here on, an interrupted run leaves nothing behind.
    MatlabVariables variables(source.name(), wanted);
    Hdf5Walker(file, variables).walk();
    return variables.take_matrix(precision);
  });
}

}  // namespace clsweep
