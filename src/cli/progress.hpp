// Shows how far a run has come: a bar on a terminal, and a few plain lines in a log.
#pragma once

#include <chrono>

namespace credence {

class ProgressDisplay {
 public:
  ProgressDisplay();
  ~ProgressDisplay() { clear(); }
  ProgressDisplay(const ProgressDisplay&) = delete;

  void show(double share);
  /// Takes the bar away, so that something else can be printed.
  void clear();

 private:
  int columns_;  // of the terminal; 0 for a log
  bool drawn_ = false;
  std::chrono::steady_clock::time_point began_;
  int reports_ = 0;
  double first_share_ = 0;  // at `began_`
  double next_line_ = 2;    // seconds
};

}  // namespace credence
