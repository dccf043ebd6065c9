// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/importer.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <system_error>

#include "arrays/archive_reader.hpp"
#include "arrays/excerpt.hpp"
#include "sparse/limits.hpp"
#include "sparse/numpy_matrices.hpp"
#include "sparse/words.hpp"
#include "support/error.hpp"
#include "support/memory.hpp"

namespace clsweep {
namespace {

constexpr int refusal_status = 2;
constexpr int not_started_status = 127;

/// A temporary file loses its name at once, so that not even a killed run leaves it behind.
class UnnamedFile {
 public:
  /// Messages name `user_file`.
  explicit UnnamedFile(std::string user_file) : user_file_(std::move(user_file)) {
    const char* folder = std::getenv("TMPDIR");
    std::string path = fs::path(folder != nullptr ? folder : "/tmp") / "clsweep-XXXXXX";
    const Descriptor created(::mkostemp(path.data(), O_CLOEXEC));
    if (!created) {
      fail();
    }
    ::unlink(path.c_str());
    // The number must be above the standard streams, which the child replaces.
    file_ = Descriptor(::fcntl(created.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
  }

  void write(std::string_view bytes) const {
    if (!file_.write_all(bytes)) {
      fail();
    }
  }

  int rewound() const {
    ::lseek(file_.get(), 0, SEEK_SET);
    return file_.get();
  }

  std::unique_ptr<Source> read() && {
    rewound();
    return open_descriptor(user_file_, std::move(file_));
  }

 private:
  [[noreturn]] void fail() const {
    refuse("{}: cannot copy it to a temporary file: {} (set TMPDIR to a folder with room)",
           user_file_, std::strerror(errno));
  }

  std::string user_file_;
  Descriptor file_;
};

/// The folder of this program comes before PATH, since a virtual environment may not be activated.
fs::path find_importer(std::string_view file) {
  std::error_code no_proc;
  const std::string own_folder = fs::read_symlink("/proc/self/exe", no_proc).parent_path();
  const char* path = std::getenv("PATH");
  Words folders = words_of(path != nullptr ? path : "", ":");
  folders.insert(folders.begin(), own_folder);
  for (const std::string_view folder : folders) {
    fs::path program = fs::path(folder) / "clsweep-import";
    if (!folder.empty() && ::access(program.c_str(), X_OK) == 0) {
      return program;
    }
  }
  refuse_without_importer(file);
}

/// Runs `command` with the three descriptors as its standard streams, and returns its exit status,
/// or -1 if a signal ended it. The kernel ends it after `seconds` of processor time.
int run_limited(std::vector<std::string> command, const std::array<int, 3>& streams,
                rlim_t seconds) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });
  const pid_t child = ::fork();
  if (child == 0) {
    const rlimit processor_time{seconds, seconds};
    const rlimit no_core{0, 0};
    ::setrlimit(RLIMIT_CPU, &processor_time);
    ::setrlimit(RLIMIT_CORE, &no_core);
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int stream = 0; stream < std::ssize(streams); ++stream) {
      ::dup2(streams[stream], stream);
    }
    ::execv(arguments[0], arguments.data());
    ::_exit(not_started_status);
  }
  int status = 0;
  while (child < 0 || ::waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) {
      throw std::system_error(errno, std::generic_category(), "cannot run " + command[0]);
    }
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/// Prints the importer's notes if it succeeded, and otherwise throws its refusal.
void pass_on_messages(const std::string& file, int status, std::string_view messages) {
  const Words lines = filled_lines_of(messages);
  const std::string last = lines.empty() ? "" : printable(lines.back());
  if (status == not_started_status) {
    refuse_without_importer(file);
  }
  if (status == refusal_status) {
    throw Refusal(last);
  }
  if (status != 0) {
    refuse("{}: found data on which clsweep-import crashes or hangs, expected an intact file{}",
           file, last.empty() ? "" : fmt::format(" ({})", last));
  }
  std::ranges::for_each(lines, print_note);
}

/// `next_piece` gives the file's content piece by piece, and returns false at the end.
Csr run_importer(const std::string& file, std::vector<std::string> command,
                 const std::function<bool(std::string&)>& next_piece) {
  command.insert(command.begin(), find_importer(file));
  const UnnamedFile input(file);
  UnnamedFile output(file);
  UnnamedFile messages(file);
  std::uint64_t bytes = 0;
  for (std::string piece; next_piece(piece); bytes += piece.size()) {
    input.write(piece);
  }
  command.push_back("--name=" + file);
  command.push_back(fmt::format("--memory={}", free_memory_bytes()));
  // HDF5 loops forever on some damaged files. The slowest intact files are compressed MAT-files,
  // which may expand a thousandfold.
  constexpr rlim_t seconds_to_start = 20;
  constexpr std::uint64_t fewest_bytes_per_second = 50'000;
  const int status =
      run_limited(std::move(command), {input.rewound(), output.rewound(), messages.rewound()},
                  seconds_to_start + bytes / fewest_bytes_per_second);
  pass_on_messages(file, status, std::move(messages).read()->take(1 << 20));

  const auto npz = std::move(output).read();
  ArchiveReader archive(*npz, Packing::zip);
  NpzMembers members;
  while (const auto name = archive.next_file()) {
    members.emplace(*name, StoredArray(*archive.open_current()));
  }
  return sparse_from_npz(file, std::move(members), ElementType::f64);
}

}  // namespace

/// The header ends in a version and "MI", both as 16-bit numbers in the file's byte order. The
/// version is 0x0100 for MATLAB's versions 5 to 7, and 0x0200 for 7.3.
bool is_matlab(Source& source) {
  using namespace std::string_view_literals;
  constexpr std::size_t header_bytes = 128;
  constexpr std::array endings{"\0\1IM"sv, "\0\2IM"sv, "\1\0MI"sv, "\2\0MI"sv};
  const std::string_view header = source.peek(header_bytes);
  return header.size() == header_bytes && header.find_first_of("%#") != 0 &&
         std::ranges::count(endings, header.substr(header_bytes - 4)) > 0;
}

Csr import_matlab(Source& source, ElementType precision, std::string_view wanted) {
  const auto next_piece = [&](std::string& piece) {
    piece = source.take(1 << 20);
    return !piece.empty();
  };
  Csr matrix =
      run_importer(source.name(), {"matlab", fmt::format("--variable={}", wanted)}, next_piece);
  require_fitting_sums(source.name(), matrix, precision, 1);
  return matrix;
}

Csr import_edge_list(TextReader& text, ElementType precision, const EdgeOptions& edges) {
  std::vector<std::string> arguments{"edges", "--columns=" + edges.columns};
  if (edges.undirected) {
    arguments.emplace_back("--undirected");
  }
  Csr matrix = run_importer(text.name(), std::move(arguments),
                            [&](std::string& piece) { return text.take_lines(piece); });
  require_fitting_sums(text.name(), matrix, precision, 0);
  return matrix;
}

void refuse_without_importer(std::string_view file) {
  refuse(
      "{}: found a MAT-file or text that may be an edge list, and no clsweep-import to read it, "
      "expected a format that needs no Python (run 'clsweep convert FILE --out FILE.npz' on a "
      "machine with Python)",
      file);
}

}  // namespace clsweep
