// Shows how far a run has come: a bar on a terminal, and a few plain lines in a log.
#pragma once

#include <chrono>

namespace credence {

/// Ranks have no terminal of their own, so this tells them whether their launcher has one.
void hand_down_terminal();

class ProgressDisplay {
 public:
  /// If there are several `cores` to suggest, a long run says once how to use them.
  explicit ProgressDisplay(int cores);
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;

  void show(double share);
  /// Takes the bar away, so that something else can be printed.
  void clear();

 private:
  void suggest_ranks();

  int cores_;
  int columns_;  // of the terminal; 0 for a log
  bool drawn_ = false;
  std::chrono::steady_clock::time_point began_;
  int reports_ = 0;
  double first_share_ = 0;  // at `began_`
  double next_line_ = 2;    // seconds
};

}  // namespace credence
