// A hash of all that decides a condition's numbers, by which another run can recognise it.
//
// It covers the keys that the condition uses, whether stated, swept or left to their defaults, and
// what its files hold. It leaves out how many replicates and steps there are, and which of them are
// recorded.
#pragma once

#include "study/phase.hpp"

namespace credence {

class Fingerprint {
 public:
  /// Describes the contents of the file that a setting names.
  using Contents = std::function<std::string(const Setting&)>;
  /// For settings that a condition has read.
  Fingerprint(const Settings& settings, const std::deque<Phase>& phases, const Contents& contents);

  /// That of the same condition without its events after `step`.
  std::uint64_t through(std::uint64_t step) const;
  std::uint64_t whole() const { return through(UINT64_MAX); }

  /// As a result stores them.
  static std::string as_lines(std::span<const Fingerprint> fingerprints);
  static std::vector<std::uint64_t> from_lines(const std::string& lines);

 private:
  std::vector<std::pair<std::uint64_t, std::uint64_t>> parts_;  // the step it acts from, and a hash
};

/// "memory.score" for "memory.score.next", since the order in which such entries are written may
/// matter. Empty in the sections where it is known not to.
std::string ordered_entry_of(const std::string& key);
/// Whether the key only says how much is run or recorded.
bool is_about_extent(const std::string& key);

}  // namespace credence
