// SPDX-License-Identifier: BSD-3-Clause
#include "sweep/progress.hpp"

#include <sys/ioctl.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"

namespace clsweep {
namespace {

constexpr std::size_t bar_width = 24;

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Progress::Progress(std::string title, std::size_t total)
    : title_(std::move(title)), total_(total), on_terminal_(::isatty(STDERR_FILENO) != 0) {
  draw();
}

Progress::~Progress() {
  if (on_terminal_) {
    std::fputs("\r\033[K", stderr);
  }
}

void Progress::advance(std::string_view line, bool important) {
  ++done_;
  if (important || !on_terminal_) {
    note("[{} {}/{}] {}", title_, done_ + skipped_, total_, line);
  }
  draw();
}

void Progress::skip() {
  ++skipped_;
  draw();
}

void Progress::draw() const {
  if (!on_terminal_ || total_ == 0) {
    return;
  }
  const std::size_t behind = std::min(done_ + skipped_, total_);
  std::string line =
      fmt::format("{} [{:<{}}] {}/{}", title_, std::string(bar_width * behind / total_, '#'),
                  bar_width, behind, total_);
  if (done_ > 0) {
    const auto left_s = std::lround(stopwatch_.seconds() * static_cast<double>(total_ - behind) /
                                    static_cast<double>(done_));
    line += fmt::format(", {}:{:02} left", left_s / 60, left_s % 60);
  }
  std::fputs(("\r\033[K" + line.substr(0, terminal_width() - 1)).c_str(), stderr);
}

}  // namespace clsweep
