// SPDX-License-Identifier: BSD-3-Clause
#include "baselines/baselines.hpp"

#include <cstdlib>
#include <set>

#include "baselines/library.hpp"
#include "support/text.hpp"

namespace clsweep {
namespace {

const std::map<std::string, const Library*> libraries{
    {"clblast", &clblast}, {"cublas", &cublas}, {"cusparse", &cusparse}, {"librsb", &librsb},
    {"mkl", &mkl},         {"mops", &mops},     {"openblas", &openblas}};

const Library& library_named(const std::string& name) {
  if (!libraries.contains(name)) {
    refuse("--baseline: found '{}', expected all or some of {}", name, list_keys(libraries));
  }
  return *libraries.at(name);
}

void add_files_in(const fs::path& folder, const Library& library, std::vector<std::string>& files) {
  std::set<std::string> found;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(folder, missing)) {
    if (std::ranges::any_of(library.files, [&](const std::string& start) {
          return file.filename().string().starts_with(start);
        })) {
      found.insert(fs::absolute(file));
    }
  }
  files.insert(files.end(), found.begin(), found.end());
}

}  // namespace

std::vector<std::string> library_names() {
  std::vector<std::string> names;
  std::ranges::transform(libraries, std::back_inserter(names),
                         [](auto& entry) { return entry.first; });
  return names;
}

std::vector<std::string> set_ups_of(const std::string& library, const std::string& operation,
                                    const DeviceInfo& device) {
  for (const Offer& offer : library_named(library).offers) {
    if (!device.emulated && offer.suits(device) &&
        std::ranges::count(offer.operations, operation) > 0) {
      return offer.set_ups;
    }
  }
  return {};
}

void set_library_defaults() {
  // Intel's OpenMP threads spin for 200 ms after a call. 20 ms still span the gap between samples,
  // and shorten the wait before the next contestant.
  ::setenv("KMP_BLOCKTIME", "20", 0);
  // Without binding, a thread that has slept may wake on its caller's core and stay there a while.
  ::setenv("OMP_PROC_BIND", "spread", 0);
#ifdef __x86_64__
  // OpenBLAS takes its oldest kernels on a processor that it does not know.
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    ::setenv("OPENBLAS_CORETYPE", "SkylakeX", 0);
  }
#endif
}

LibrarySetUp find_library(const std::string& library, const fs::path& path,
                          const std::vector<fs::path>& folders) {
  const Library& known = library_named(library);
  std::vector<std::string> files;
  if (path.empty()) {
    files = known.files;
    std::ranges::for_each(folders,
                          [&](const fs::path& folder) { add_files_in(folder, known, files); });
  } else if (fs::is_directory(path)) {
    add_files_in(path, known, files);
  } else {
    files = {fs::absolute(path)};
  }
  std::string reason =
      fmt::format("found no {}{}", known.files.front(), path.empty() ? "" : " in " + path.string());
  for (const std::string& file : files) {
    try {
      const SharedLibrary loaded(file);
      const SharedLibrary::Visit visit(loaded);
      return {library, "", loaded.file(), known.version(loaded)};
    } catch (const std::runtime_error& failure) {
      // The loader's reason is shown, unless it only says that a guessed file name is missing.
      if (!std::string_view(failure.what()).starts_with(file + ": cannot open") || !path.empty()) {
        reason = failure.what();
      }
    }
  }
  refuse("{}; install it, or name its file as {}=PATH", reason, library);
}

bool needs_start(const std::string& library, const DeviceInfo& device) {
  return device.is_nvidia() && library_named(library).start_on_cuda;
}

void start_library(const LibrarySetUp& chosen, const DeviceInfo& device) {
  try {
    if (needs_start(chosen.name, device)) {
      library_named(chosen.name).start_on_cuda(SharedLibrary(chosen.file), device);
    }
  } catch (const std::runtime_error& failure) {
    throw Unsupported(failure.what());
  }
}

std::unique_ptr<Contestant> contestant_for(const LibrarySetUp& chosen, const Case& test_case,
                                           const DeviceInfo& device, const Session* session) {
  const SharedLibrary library(chosen.file);
  const SharedLibrary::Visit visit(library);
  std::unique_ptr<LibraryContestant> contestant =
      library_named(chosen.name).contestant({library, chosen.set_up, test_case, device, session});
  contestant->allocate_buffers();
  return contestant;
}

}  // namespace clsweep
