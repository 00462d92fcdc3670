// How much two columns of a table draw on the same values, whatever the order of its rows.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace credence {

/// The different values of a column, in bounded memory. Of very many it keeps those with the
/// smallest hashes, which are a fair sample, and the same sample in every column.
class ValueSample {
 public:
  void add(std::string_view value);
  /// To be called after the last `add`.
  void compact();

  /// The values that are in both, as a share of those that are in either.
  friend double overlap(const ValueSample& a, const ValueSample& b);

 private:
  std::vector<std::uint64_t> hashes_;
  std::uint64_t largest_ = UINT64_MAX;  // greater ones are not kept
  std::vector<std::uint64_t> recent_ = std::vector<std::uint64_t>(4096);  // spares sorting repeats
};

}  // namespace credence
