// Checksums of stored numbers and of input files.
#pragma once

#include <filesystem>
#include <span>

#include "store/hdf5.hpp"

namespace credence {

inline constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;

/// One to one, and each bit of the input reaches every bit of the output.
inline std::uint64_t scramble(std::uint64_t bits) {
  bits = (bits ^ bits >> 32) * golden_ratio;
  bits = (bits ^ bits >> 29) * golden_ratio;
  return bits ^ bits >> 32;
}

/// Of the values that fill `box` in the dataset at `path`. Each value is hashed together with its
/// place, and the hashes are added. So the checksums of pieces add up to that of the whole, and
/// ranks can each take any share. T is double, int32_t or int64_t.
template <class T>
std::uint64_t checksum(const std::string& path, const h5::Box& box, std::span<const T> values);

/// What checkpoints of format version 1 hold. It ignores the places of the values.
std::uint64_t checksum_of_version_1(const std::string& path, const h5::Box& box,
                                    std::span<const double> values);

/// Adds up this rank's share of the checksum of what files hold. The ranks take turns at pieces of
/// modest size, so all must `add` the same boxes in the same order.
class StoredChecksum {
 public:
  using Function = decltype(&checksum_of_version_1);
  StoredChecksum(Function function, const Ranks& ranks) : function_(function), ranks_(ranks) {}

  void add(const h5::Group& file, const std::string& path, const h5::Box& box);
  /// Collective.
  std::uint64_t total() const { return ranks_.sum(share_); }

 private:
  Function function_;
  Ranks ranks_;
  std::uint64_t pieces_ = 0, share_ = 0;
};

/// The CRC-32 of some stretches of a file's bytes, end to end.
std::uint64_t crc_of(const std::filesystem::path& file, std::span<const Interval> stretches);

/// Collective. "crc32:XXXXXXXX bytes:N".
std::string describe_contents(const std::filesystem::path& file, const Ranks& ranks);

}  // namespace credence
