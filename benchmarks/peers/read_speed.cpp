// SPDX-License-Identifier: BSD-3-Clause
// Reads one matrix file for read_speed.py, and prints what that took as JSON.
#include <chrono>
#include <fstream>
#include <string>

#include "sparse/read.hpp"
#include "support/error.hpp"

namespace {

/// getrusage() would also count the peak of the process that started this one.
std::int64_t peak_resident_bytes() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::int64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

void measure(const clsweep::fs::path& path) {
  const auto start = std::chrono::steady_clock::now();
  const std::vector<clsweep::Csr> matrices = clsweep::read_matrices(path);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
  const clsweep::Csr& matrix = matrices.front();
  double checksum = 0;
  for (std::int32_t entry = 0; entry < matrix.nnz(); ++entry) {
    checksum += matrix.values[entry] * matrix.columns[entry];
  }
  fmt::print("{{\"seconds\": {}, \"peak_bytes\": {}, \"nnz\": {}, \"checksum\": {}}}\n",
             elapsed.count(), peak_resident_bytes(), matrix.nnz(), checksum);
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) {
    std::fputs("usage: read_speed MATRIX\n", stderr);
    return 2;
  }
  try {
    measure(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 2;
  }
  return 0;
}
