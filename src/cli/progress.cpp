#include "cli/progress.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "cli/commands.hpp"
#include "core/text.hpp"
#include "parallel/session.hpp"

namespace credence {
namespace {

constexpr double long_run_seconds = 15;

// Under mpirun standard error is never a terminal. Open MPI makes standard output one, which has a
// width only if mpirun's own does. MPICH does not, so --ranks hands the terminal down.
int terminal_columns() {
  const char* style = std::getenv("CREDENCE_PROGRESS");
  if (style != nullptr) return std::string_view(style) == "bar" ? 80 : 0;
  winsize size{};
  ioctl(MpiSession::launched() ? STDOUT_FILENO : STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col;
}

// Unlike fmt::print it never throws: a terminal that has gone is no reason to end a run.
void draw(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

void hand_down_terminal() {
  if (terminal_columns() >= 80) setenv("CREDENCE_PROGRESS", "bar", 0);
}

ProgressDisplay::ProgressDisplay(int cores) : cores_(cores), columns_(terminal_columns()) {}

void ProgressDisplay::suggest_ranks() {
  clear();
  print_note(
      fmt::format("this run uses 1 of {0} cores. --ranks {0} (in Python, ranks={0}) shares the "
                  "replicates, or a "
                  "large network, among them all, and the result is the same",
                  std::exchange(cores_, 1)));
}

void ProgressDisplay::show(double share) {
  const auto now = std::chrono::steady_clock::now();
  if (++reports_ <= 2) {  // the first round includes the set-up, and says little about the pace
    first_share_ = share;
    began_ = now;
  }
  if (share >= 1) return clear();
  const double seconds = std::chrono::duration<double>(now - began_).count();
  std::string text = fmt::format("{:3.0f}%", std::floor(100 * share));
  if (share > first_share_) {
    const double left = seconds * (1 - share) / (share - first_share_);
    text += fmt::format(", {} left", format_duration(left));
    if (cores_ > 1 && seconds > 1 && left > long_run_seconds) suggest_ranks();
  }
  if (columns_ > 0) {
    const int width = std::clamp(columns_ - 28, 4, 50), filled = int(share * width);
    draw(fmt::format("\r[{:#<{}}{:<{}}] {:<22}", "", filled, "", width - filled, text));
    drawn_ = true;
  } else if (seconds >= next_line_) {
    print_note(text);
    next_line_ = seconds + std::min(seconds, 1800.0);
  }
}

void ProgressDisplay::clear() {
  if (std::exchange(drawn_, false)) draw(fmt::format("\r{:{}}\r", "", std::min(columns_ - 1, 76)));
}

}  // namespace credence
