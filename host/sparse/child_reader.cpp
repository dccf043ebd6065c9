// SPDX-License-Identifier: LGPL-2.1-only
#include "sparse/child_reader.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <memory>
#include <system_error>

#include "support/error.hpp"

namespace clsweep {
namespace {

using Stream = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

template <typename List>
void send_list(std::FILE* pipe, const List& list) {
  const std::size_t size = list.size();
  std::fwrite(&size, sizeof size, 1, pipe);
  if (size > 0) {
    std::fwrite(list.data(), sizeof list[0], size, pipe);
  }
}

template <typename List>
bool receive_list(std::FILE* pipe, List& list) {
  std::size_t size = 0;
  if (std::fread(&size, sizeof size, 1, pipe) != 1) {
    return false;
  }
  list.resize(size);
  return size == 0 || std::fread(list.data(), sizeof list[0], size, pipe) == size;
}

/// Sends a refusal, which is empty on success, and then the matrix.
[[noreturn]] void answer(std::FILE* pipe, const std::string& file,
                         const std::function<Csr()>& read) {
  constexpr std::int64_t first_seconds = 5;
  const rlimit no_core{0, 0};
  ::setrlimit(RLIMIT_CORE, &no_core);
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::signal(SIGPROF, SIG_DFL);
  extend_child_time(first_seconds);
  std::string refusal;
  Csr matrix;
  try {
    matrix = read();
  } catch (const Refusal& error) {
    refusal = error.what();
  } catch (const std::exception& error) {
    refusal = fmt::format("{}: {}", file, error.what());
  }
  send_list(pipe, refusal);
  send_list(pipe, std::vector{matrix.rows, matrix.cols});
  send_list(pipe, matrix.row_starts);
  send_list(pipe, matrix.columns);
  send_list(pipe, matrix.values);
  std::fflush(pipe);
  ::_exit(0);  // The parent's destructors and buffers are not the child's to run.
}

/// Ends and reaps the child, however the parent leaves.
class ChildProcess {
 public:
  explicit ChildProcess(pid_t id) : id_(id) {}
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  ~ChildProcess() {
    ::kill(id_, SIGKILL);
    while (::waitpid(id_, nullptr, 0) < 0 && errno == EINTR) {
    }
  }

 private:
  pid_t id_;
};

}  // namespace

void extend_child_time(std::int64_t seconds) {
  itimerval timer{};
  ::getitimer(ITIMER_PROF, &timer);
  timer.it_value.tv_sec += seconds;
  ::setitimer(ITIMER_PROF, &timer, nullptr);
}

Csr read_in_child(const std::string& file, const std::function<Csr()>& read) {
  std::array<int, 2> ends{-1, -1};
  const bool piped = ::pipe2(ends.data(), O_CLOEXEC) == 0;
  const Stream from_child(::fdopen(ends[0], "r"), std::fclose);
  Stream to_parent(::fdopen(ends[1], "w"), std::fclose);
  const pid_t id = piped && from_child && to_parent ? ::fork() : -1;
  if (id < 0) {
    throw std::system_error(errno, std::generic_category(), file + ": starting its reader");
  }
  if (id == 0) {
    answer(to_parent.get(), file, read);
  }
  const ChildProcess child(id);
  to_parent.reset();

  std::FILE* const pipe = from_child.get();
  std::string refusal;
  std::vector<std::int32_t> shape;
  Csr matrix;
  if (!receive_list(pipe, refusal) || !receive_list(pipe, shape) ||
      !receive_list(pipe, matrix.row_starts) || !receive_list(pipe, matrix.columns) ||
      !receive_list(pipe, matrix.values)) {
    refuse("{}: found data on which its reader crashes or hangs, expected an intact file", file);
  }
  if (!refusal.empty()) {
    throw Refusal(refusal);
  }
  matrix.rows = shape[0];
  matrix.cols = shape[1];
  return matrix;
}

}  // namespace clsweep
