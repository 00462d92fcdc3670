// What a run tells the user about its inputs. The result keeps it too.
#pragma once

#include <algorithm>
#include <functional>
#include <string>
#include <vector>

namespace credence {

class Notes {
 public:
  explicit Notes(std::function<void(const std::string&)> tell) : tell_(std::move(tell)) {}

  /// A note that has been made before is not repeated.
  void add(const std::string& note) {
    if (std::ranges::count(notes_, note) > 0) return;
    notes_.push_back(note);
    tell_(note);
  }

  /// A sweep may read hundreds of networks, and a line on each would bury the rest.
  void add_about_file(const std::string& note) {
    constexpr int most = 8;
    add(++files_ <= most ? note : "and more networks; `credence network` describes any of them");
  }

  const std::vector<std::string>& all() const { return notes_; }

 private:
  std::function<void(const std::string&)> tell_;
  std::vector<std::string> notes_;
  int files_ = 0;
};

}  // namespace credence
