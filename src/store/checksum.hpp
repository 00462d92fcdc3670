// Checksums of stored numbers and of input files.
#pragma once

#include <bit>
#include <filesystem>
#include <span>

#include "store/hdf5.hpp"

namespace credence {

/// The checksums of pieces add up to that of the whole, so ranks can each take any share.
template <class T>
std::uint64_t checksum(std::span<const T> values) {
  std::uint64_t sum = 0;
  for (const T value : values) {
    std::uint64_t bits = std::bit_cast<std::uint64_t>(static_cast<double>(value)) + 1;
    bits = (bits ^ bits >> 32) * 0x9E3779B97F4A7C15;
    sum += bits ^ bits >> 29;
  }
  return sum;
}

/// Reads the box in pieces of modest size, and takes those that fall to this rank. `turn` counts
/// pieces from call to call.
std::uint64_t checksum_share(const h5::Group& file, const std::string& path, const h5::Box& box,
                             const Ranks& ranks, std::uint64_t& turn);

/// The CRC-32 of some stretches of a file's bytes, end to end.
std::uint64_t crc_of(const std::filesystem::path& file, std::span<const Block> stretches);

/// Collective. "crc32:XXXXXXXX bytes:N".
std::string describe_contents(const std::filesystem::path& file, const Ranks& ranks);

}  // namespace credence
