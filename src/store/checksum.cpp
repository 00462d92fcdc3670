#include "store/checksum.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <credence/errors.hpp>
#include <fstream>

namespace credence {
namespace {

// `place` stands for the dataset and the indices along the dimensions before `box`.
template <class T>
std::uint64_t sum_of_hashes(std::uint64_t place, std::span<const Interval> box, const T*& next) {
  const std::uint64_t start = scramble(place);
  std::uint64_t sum = 0;
  for (std::uint64_t i = box[0].first; i < box[0].last; ++i) {
    const std::uint64_t inner = start + i * golden_ratio;
    sum += box.size() > 1 ? sum_of_hashes(inner, box.subspan(1), next)
                          : scramble(inner + std::bit_cast<std::uint64_t>(double(*next++)));
  }
  return sum;
}

}  // namespace

template <class T>
std::uint64_t checksum(const std::string& path, const h5::Box& box, std::span<const T> values) {
  const T* next = values.data();
  return sum_of_hashes(crc32_z(0, reinterpret_cast<const Bytef*>(path.data()), path.size()), box,
                       next);
}

template std::uint64_t checksum(const std::string&, const h5::Box&, std::span<const double>);
template std::uint64_t checksum(const std::string&, const h5::Box&, std::span<const std::int32_t>);
template std::uint64_t checksum(const std::string&, const h5::Box&, std::span<const std::int64_t>);

std::uint64_t checksum_of_version_1(const std::string& /*path*/, const h5::Box& /*box*/,
                                    std::span<const double> values) {
  std::uint64_t sum = 0;
  for (const double value : values) {
    std::uint64_t bits = std::bit_cast<std::uint64_t>(value) + 1;
    bits = (bits ^ bits >> 32) * golden_ratio;
    sum += bits ^ bits >> 29;
  }
  return sum;
}

void StoredChecksum::add(const h5::Group& file, const std::string& path, const h5::Box& box) {
  for (const h5::Box& piece : h5::pieces_of(box, 1 << 20)) {
    if (pieces_++ % ranks_.size() != std::uint64_t(ranks_.rank())) continue;
    share_ += function_(path, piece, file.dataset(path).read<double>(piece));
  }
}

std::uint64_t crc_of(const std::filesystem::path& file, std::span<const Interval> stretches) {
  std::ifstream in(file, std::ios::binary);
  std::vector<char> buffer(1 << 16);
  uLong crc = 0;
  for (const auto& [first, last] : stretches) {
    in.seekg(std::streamoff(first));
    for (std::uint64_t at = first; at < last; at += buffer.size()) {
      const std::size_t size = std::min(buffer.size(), last - at);
      if (!in.read(buffer.data(), std::streamsize(size))) {
        throw JobError(fmt::format("cannot read {}", file.string()));
      }
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(buffer.data()), size);
    }
  }
  return crc;
}

std::string describe_contents(const std::filesystem::path& file, const Ranks& ranks) {
  struct Part {
    uLong crc = 0;
    std::uint64_t bytes = 0;
  } mine, whole;
  ranks.agree([&] {
    const Interval share = Interval::share(file_size(file), ranks);
    mine = {crc_of(file, {&share, 1}), share.size()};
  });
  for (const Part& part : ranks.all_gather(mine)) {
    whole = {crc32_combine(whole.crc, part.crc, z_off_t(part.bytes)), whole.bytes + part.bytes};
  }
  return fmt::format("crc32:{:08x} bytes:{}", whole.crc, whole.bytes);
}

}  // namespace credence
